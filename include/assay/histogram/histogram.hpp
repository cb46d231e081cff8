#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <assay/core/backend.hpp>
#include <assay/core/element.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/tensor.hpp>
#include <assay/histogram/checks.hpp>
#include <assay/histogram/common.hpp>
#include <assay/histogram/print.hpp>
#include <assay/histogram/quantile.hpp>
#include <assay/rules/histogram/bin_plan.hpp>
#include <assay/rules/histogram/edges.hpp>
#include <assay/rules/histogram/spacing.hpp>

namespace assay {

/// Bin i counts the values with edges[i] <= x < edges[i + 1], compared exactly. Infinities are
/// underflow and overflow. A call that throws leaves the histogram as it was.
template <element T, spacing Spacing = linear>
class histogram {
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
        : histogram{{detail::in_standard_mode([&] { return detail::checked_edges(edges); }),
                     options.include_high, options.abs},
                    trusted{}} {}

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
        detail::in_standard_mode([&] { detail::check_same_rule(plan_.rule, other.plan_.rule); });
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

    [[nodiscard]] std::size_t bins() const { return rule().bins(); }

    [[nodiscard]] histogram_options options() const { return {rule().include_high, rule().abs}; }

    /// bins() + 1 long. A temporary histogram gives a copy, here and in counts().
    [[nodiscard]] std::span<const double> edges() const& { return rule().edges; }
    [[nodiscard]] std::vector<double> edges() const&& { return rule().edges; }

    /// bins() long. The span follows later additions.
    [[nodiscard]] std::span<const std::uint64_t> counts() const& { return {&slots_[1], bins()}; }
    [[nodiscard]] std::vector<std::uint64_t> counts() const&& {
        return {&slots_[1], &slots_[rule().overflow_slot()]};
    }

    /// Caffe2's layout, bins() + 1 long: counts(), then overflow().
    [[nodiscard]] std::vector<std::uint64_t> counts_per_edge() const {
        return {&slots_[1], &slots_[rule().nan_slot()]};
    }

    [[nodiscard]] std::uint64_t underflow() const { return slots_.front(); }
    [[nodiscard]] std::uint64_t overflow() const { return slots_[rule().overflow_slot()]; }
    [[nodiscard]] std::uint64_t nan() const { return slots_[rule().nan_slot()]; }

    /// Every value that was added, in a bin or not.
    [[nodiscard]] std::uint64_t total() const { return total_; }

    /// Interpolates linearly inside the bin that holds the value of rank max(1, ceil(q * n)) among
    /// the n values that are not NaN. An error if that value is in no bin.
    [[nodiscard]] double quantile(double q) const {
        return detail::in_standard_mode([&] { return detail::quantile_of(rule(), slots_, q); });
    }

    /// A chart of several lines, without a line break at its end.
    [[nodiscard]] std::string to_string(const print_options& options = {}) const {
        return detail::in_standard_mode([&] { return detail::chart_of(rule(), slots_, options); });
    }

    friend std::ostream& operator<<(std::ostream& out, const histogram& h) {
        return out << h.to_string();
    }

    friend bool operator==(const histogram& a, const histogram& b) {
        return a.plan_.rule == b.plan_.rule && a.slots_ == b.slots_;
    }

private:
    friend detail::inner;

    struct trusted {};
    using plan_type = detail::bin_plan<detail::widened_t<T>, Spacing>;

    histogram(detail::bin_rule rule, trusted /*unchecked*/)
        : plan_{detail::in_standard_mode([&] { return plan_type{std::move(rule)}; })},
          slots_(plan_.rule.slot_count()) {}

    [[nodiscard]] const detail::bin_rule& rule() const { return plan_.rule; }

    static std::vector<double> spaced_edges(integer<std::int64_t> bins, double low, double high,
                                            const Spacing& spacing) {
        const std::size_t count = detail::checked_bins("histogram", bins);
        return detail::in_standard_mode([&] {
            detail::check_bounds(low, high, std::same_as<Spacing, logarithmic>);
            return detail::make_edges(spacing, count, low, high);
        });
    }

    /// Returns the new total.
    template <class Backend, class Stored>
    [[nodiscard]] std::uint64_t count(const Backend& exec, const detail::strided<Stored>& x,
                                      std::span<std::uint64_t> slots, std::uint64_t total) const {
        const std::uint64_t new_total = detail::checked_total(total, x.size());
        detail::in_standard_mode([&] { count_slots(exec, x.in_memory_order(), plan_, slots); });
        return new_total;
    }

    plan_type plan_;
    std::vector<std::uint64_t> slots_;
    std::uint64_t total_ = 0;
};

template <class T, class Spacing>
inline constexpr bool detail::is_histogram<histogram<T, Spacing>> = true;

}  // namespace assay
