#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <assay/core/backend.hpp>
#include <assay/core/element.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/tensor.hpp>
#include <assay/histogram/checks.hpp>
#include <assay/histogram/counts.hpp>
#include <assay/rules/bin_plan.hpp>
#include <assay/rules/edges.hpp>
#include <assay/rules/spacing.hpp>

namespace assay {

/// Bin i counts the values with edges[i] <= x < edges[i + 1], compared exactly. Infinities are
/// underflow and overflow. A call that throws leaves the histogram as it was.
template <element T, spacing Spacing = linear>
class histogram : public binned_counts<histogram<T, Spacing>> {
public:
    using value_type = T;
    using spacing_type = Spacing;

    histogram(integer<std::int64_t> bins, double low, double high, histogram_options options = {},
              const Spacing& spacing = {})
        requires mapped_spacing<Spacing>
        : histogram{{spaced_edges(bins, low, high, spacing), options.include_high, options.abs},
                    trusted{}} {}

    /// Edges are finite and never decrease.
    template <edge_range Edges = std::vector<double>>
    explicit histogram(const Edges& edges, histogram_options options = {})
        requires std::same_as<Spacing, irregular>
        : histogram{{detail::checked_edges(edges), options.include_high, options.abs}, trusted{}} {}

    template <backend Backend, tensor X>
    histogram& add(const Backend& exec, const X& x) {
        detail::check_side<Backend, X>();
        if constexpr (!detail::can_count<T, element_t<X>>()) {
            // Nothing more is compiled, so that the message stands alone.
        } else if constexpr (detail::stored_tensor<X>) {
            total_ = count(exec, detail::memory_of(x), slots_, total_);
        } else {
            // An expression may throw halfway.
            std::vector<std::uint64_t> slots = slots_;
            std::uint64_t total = total_;
            detail::for_each_piece(x, [&](const auto& piece, std::uint64_t) {
                total = count(exec, piece, slots, total);
                return true;
            });
            std::copy(slots.begin(), slots.end(), slots_.begin());
            total_ = total;
        }
        return *this;
    }

    /// Needs equal edges and options.
    histogram& operator+=(const histogram& other) {
        detail::check_same_rule(plan_.rule, other.plan_.rule);
        total_ = detail::checked_total(total_, other.total_);
        for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
            slots_[slot] += other.slots_[slot];
        }
        return *this;
    }

    /// Forgets every value, and keeps the edges.
    void reset() {
        std::fill(slots_.begin(), slots_.end(), 0);
        total_ = 0;
    }

    friend bool operator==(const histogram& a, const histogram& b) {
        return a.plan_.rule == b.plan_.rule && a.slots_ == b.slots_;
    }

private:
    friend detail::inner;
    using binned_counts<histogram>::slots_;
    using binned_counts<histogram>::total_;

    struct trusted {};

    histogram(detail::bin_rule rule, trusted /*unchecked*/) : plan_{std::move(rule)} {
        slots_.resize(plan_.rule.slot_count());
    }

    [[nodiscard]] const detail::bin_rule& rule() const { return plan_.rule; }

    static std::vector<double> spaced_edges(integer<std::int64_t> bins, double low, double high,
                                            const Spacing& spacing) {
        const std::size_t count = detail::checked_bins("histogram", bins);
        detail::check_bounds(low, high, std::same_as<Spacing, logarithmic>);
        return detail::make_edges(spacing, count, low, high);
    }

    /// Returns the new total.
    template <class Backend, class Stored>
    [[nodiscard]] std::uint64_t count(const Backend& exec, const detail::strided<Stored>& x,
                                      std::span<std::uint64_t> slots, std::uint64_t total) const {
        const std::uint64_t new_total = detail::checked_total(total, x.size());
        count_slots(exec, x.in_memory_order(), plan_, slots);
        return new_total;
    }

    detail::bin_plan<detail::widened_t<T>, Spacing> plan_;
};

}  // namespace assay
