#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <assay/core/float_mode.hpp>
#include <assay/core/tensor.hpp>
#include <assay/rules/histogram/bin_rule.hpp>
#include <assay/rules/histogram/cells.hpp>

namespace assay::detail {

/// Cells can reach past the doubles, and down to the zero that logarithmic bins leave out. Their
/// edges stop short of that, and a last bin that was cut short is closed.
template <streaming_spacing Spacing>
bin_rule rule_of_cells(const cell_rule<Spacing>& cells) {
    const cell_span& span = cells.span;
    bin_rule rule{.abs = cells.abs};
    if (span.size() == 0) {
        return rule;
    }
    rule.edges.resize(span.size() + 1);
    for (std::size_t i = 0; i < rule.edges.size(); ++i) {
        rule.edges[i] = cell_start<Spacing>(span.level, int128{span.first} + i);
    }
    if (!is_finite(rule.edges.front()) || (std::same_as<Spacing, logarithmic> && span.first == 0)) {
        rule.edges.front() = step_float(rule.edges.front(), 1);
    }
    rule.include_high = !is_finite(rule.edges.back());
    rule.edges.back() = step_float(rule.edges.back(), rule.include_high ? -1 : 0);
    return rule;
}

/// What other parts of the library do with a streaming histogram.
struct stream_steps {
    /// The cells that `s` needs to take in values of this range too.
    template <class Stream, class T>
    static cell_span span_with(const Stream& s, const value_range<T>& range) {
        if (range.finite == 0) {
            return s.plan_.span;
        }
        using spacing = typename Stream::spacing_type;
        const cell_span own = covering(cell_of<spacing>(round_down(range.min)),
                                       cell_of<spacing>(round_down(range.max)), s.most_bins_);
        return covering(s.plan_.span, own, s.most_bins_);
    }

    /// A copy of `s` on a span that covers its own.
    template <class Stream>
    static Stream spread_over(const Stream& s, const cell_span& span) {
        Stream wider{s.most_bins_, {.abs = s.plan_.abs}};
        wider.plan_.span = span;
        wider.rule_ = rule_of_cells(wider.plan_);
        wider.slots_.resize(wider.plan_.slot_count());
        wider.take_counts_of(s);
        return wider;
    }

    /// Ends a count over cells that were chosen for its values. Only code that was compiled to
    /// flush subnormal numbers, as with nvcc's -ftz=true, leaves strays.
    template <class Stream>
    static void close_count(Stream& s, std::uint64_t size) {
        s.slots_.front() += std::exchange(s.slots_.back(), 0);
        s.total_ += size;
    }

    /// `add` for any element type.
    template <class Stream, class Backend, class X>
    static void add(Stream& s, const Backend& exec, const X& x) {
        in_standard_mode([&] {
            if constexpr (stored_tensor<X>) {
                s.count(exec, memory_of(x).in_memory_order());
            } else {
                Stream sum = s;  // an expression may throw halfway
                for_each_piece(x, [&](const auto& piece, std::uint64_t) {
                    sum.count(exec, piece);
                    return true;
                });
                s = std::move(sum);
            }
        });
    }
};

}  // namespace assay::detail
