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

#include <assay/adapt/xtensor.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/element.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/integer.hpp>
#include <assay/histogram/checks.hpp>
#include <assay/histogram/common.hpp>
#include <assay/histogram/fixed_state.hpp>
#include <assay/histogram/print.hpp>
#include <assay/histogram/quantile.hpp>
#include <assay/rules/histogram/edges.hpp>
#include <assay/rules/histogram/spacing.hpp>

namespace assay {
namespace detail {

/// Returns the edges of a mapped spacing, after checking the arguments that give them.
template <mapped_spacing Spacing>
std::vector<double> spaced_edges(integer<std::int64_t> bins, double low, double high,
                                 const Spacing& spacing) {
    const std::size_t count = checked_bins("histogram", bins);
    return in_standard_mode([&] {
        check_bounds(low, high, std::same_as<Spacing, logarithmic>);
        return make_edges(spacing, count, low, high);
    });
}

}  // namespace detail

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
        : state_{detail::bin_rule{detail::spaced_edges(bins, low, high, spacing),
                                  options.include_high, options.abs}} {}

    /// Edges are finite and never decrease.
    template <edge_range Edges = std::vector<double>>
    explicit histogram(const Edges& edges, histogram_options options = {})
        requires std::same_as<Spacing, irregular>
        : state_{detail::bin_rule{
              detail::in_standard_mode([&] { return detail::checked_edges(edges); }),
              options.include_high, options.abs}} {}

    /// Wraps what another part of the library has counted or loaded. It is not for users.
    template <std::same_as<detail::fixed_state<detail::widened_t<T>, Spacing>> State>
    explicit histogram(State state) : state_{std::move(state)} {}

    template <backend Backend, tensor X>
    histogram& add(const Backend& exec, const X& x) {
        detail::check_side<Backend, X>();
        if constexpr (!detail::can_count<T, element_t<X>>()) {
            // Nothing more is compiled, so that the message stands alone.
        } else if constexpr (detail::stored_tensor<X>) {
            state_.add(exec, detail::memory_of(x));
        } else {
            state_.add_lazy(exec, x);
        }
        return *this;
    }

    /// Needs equal edges and options.
    histogram& operator+=(const histogram& other) {
        detail::in_standard_mode([&] { detail::check_same_rule(rule(), other.rule()); });
        state_.total = detail::checked_total(total(), other.total());
        detail::add_counts(state_.slots, other.state_.slots);
        return *this;
    }

    /// Forgets every value, and keeps the edges.
    void reset() {
        std::fill(state_.slots.begin(), state_.slots.end(), 0);
        state_.total = 0;
    }

    [[nodiscard]] std::size_t bins() const { return rule().bins(); }

    [[nodiscard]] histogram_options options() const { return {rule().include_high, rule().abs}; }

    /// bins() + 1 long. A temporary histogram gives a copy, here and in counts().
    [[nodiscard]] std::span<const double> edges() const& { return rule().edges; }
    [[nodiscard]] std::vector<double> edges() const&& { return rule().edges; }

    /// bins() long. The span follows later additions.
    [[nodiscard]] std::span<const std::uint64_t> counts() const& {
        return {&state_.slots[1], bins()};
    }
    [[nodiscard]] std::vector<std::uint64_t> counts() const&& {
        return {&state_.slots[1], &state_.slots[rule().overflow_slot()]};
    }

    /// Caffe2's layout, bins() + 1 long: counts(), then overflow().
    [[nodiscard]] std::vector<std::uint64_t> counts_per_edge() const {
        return {&state_.slots[1], &state_.slots[rule().nan_slot()]};
    }

    [[nodiscard]] std::uint64_t underflow() const { return state_.slots.front(); }
    [[nodiscard]] std::uint64_t overflow() const { return state_.slots[rule().overflow_slot()]; }
    [[nodiscard]] std::uint64_t nan() const { return state_.slots[rule().nan_slot()]; }

    /// Every value that was added, in a bin or not.
    [[nodiscard]] std::uint64_t total() const { return state_.total; }

    /// Interpolates linearly inside the bin that holds the value of rank max(1, ceil(q * n)) among
    /// the n values that are not NaN. An error if that value is in no bin.
    [[nodiscard]] double quantile(double q) const {
        return detail::in_standard_mode(
            [&] { return detail::quantile_of(rule(), state_.slots, q); });
    }

    /// A chart of several lines, without a line break at its end.
    [[nodiscard]] std::string to_string(const print_options& options = {}) const {
        return detail::in_standard_mode(
            [&] { return detail::chart_of(rule(), state_.slots, options); });
    }

    friend std::ostream& operator<<(std::ostream& out, const histogram& h) {
        return out << h.to_string();
    }

    friend bool operator==(const histogram& a, const histogram& b) {
        return a.rule() == b.rule() && a.state_.slots == b.state_.slots;
    }

private:
    using state_type = detail::fixed_state<detail::widened_t<T>, Spacing>;

    friend state_type& state_of(histogram& h) { return h.state_; }
    friend const state_type& state_of(const histogram& h) { return h.state_; }

    [[nodiscard]] const detail::bin_rule& rule() const { return state_.rule(); }

    state_type state_;
};

template <class T, class Spacing>
inline constexpr bool detail::is_histogram<histogram<T, Spacing>> = true;

}  // namespace assay
