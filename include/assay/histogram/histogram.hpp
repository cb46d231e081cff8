#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <assay/adapt/xtensor.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/element.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/integer.hpp>
#include <assay/histogram/binned_values.hpp>
#include <assay/histogram/fixed_state.hpp>
#include <assay/rules/histogram/edges.hpp>
#include <assay/rules/histogram/spacing.hpp>

namespace assay {
namespace detail {

/// Returns an empty histogram with a mapped spacing, after checking the arguments that give it.
template <class Number, mapped_spacing Spacing>
fixed_state<Number, Spacing> spaced_state(integer<std::int64_t> bins, double low, double high,
                                          histogram_options options,
                                          [[maybe_unused]] const Spacing& spacing) {
    const std::size_t count = checked_bins("histogram", bins);
    return in_standard_mode([&] {
        check_bounds(low, high, std::same_as<Spacing, logarithmic>);
        if constexpr (even_spacing<Spacing>) {
            return fixed_state<Number, Spacing>{
                outline_for<Spacing>{count, low, high, options.include_high, options.abs}};
        } else {
            return fixed_state<Number, Spacing>{
                bin_rule{make_edges(spacing, count, low, high), options.include_high, options.abs}};
        }
    });
}

}  // namespace detail

/// A histogram with fixed edges, of values of type T. Bin i counts the values with `edges[i] <= x <
/// edges[i + 1]`, compared exactly. Other values, infinities included, count as underflow, overflow
/// or NaN. A call that throws leaves the histogram as it was.
template <element T, spacing Spacing = linear>
class histogram : public binned_values<detail::fixed_state<detail::widened_t<T>, Spacing>> {
public:
    /// The element type of the tensors that it counts.
    using value_type = T;
    /// The spacing that placed the edges.
    using spacing_type = Spacing;

    /// Makes an empty histogram with `bins` bins from `low` to `high`. Throws `assay::error` unless
    /// `bins` is from 1 to `max_bins` and the bounds are finite with `low < high`. Logarithmic
    /// spacing also needs a positive `low`; see `mapped_spacing` for a spacing of your own.
    histogram(integer<std::int64_t> bins, double low, double high, histogram_options options = {},
              const Spacing& spacing = {})
        requires mapped_spacing<Spacing>
        : histogram::binned_values{[&] {
              return detail::spaced_state<detail::widened_t<T>>(bins, low, high, options, spacing);
          }} {}

    /// Makes an empty histogram with the listed edges. Throws `assay::error` unless there are 2 to
    /// `max_bins + 1` of them, they are finite and never decrease, the last exceeds the first, and
    /// each is exactly a double.
    template <detail::edge_range Edges = std::vector<double>>
    explicit histogram(const Edges& edges, histogram_options options = {})
        requires std::same_as<Spacing, irregular>
        : histogram::binned_values{state_type{detail::bin_rule{
              detail::in_standard_mode([&] { return detail::checked_edges(edges); }),
              options.include_high, options.abs}}} {}

    /// Wraps what another part of the library has counted or loaded. It is not for users.
    template <std::same_as<detail::fixed_state<detail::widened_t<T>, Spacing>> State>
    explicit histogram(State state) : histogram::binned_values{std::move(state)} {}

    /// Counts the values of `x`, which must have the histogram's element type and be in memory that
    /// the backend can read. Throws `assay::error` if the total would exceed 2^64 - 1.
    template <backend Backend, tensor X>
    histogram& add(const Backend& exec, const X& x) {
        detail::check_side<Backend, X>();
        if constexpr (!detail::can_count<T, element_t<X>>()) {
            // Nothing more is compiled, so that the message stands alone.
        } else if constexpr (detail::stored_tensor<X>) {
            state_of(*this).add(exec, detail::memory_of(x));
        } else {
            state_of(*this).add_lazy(exec, x);
        }
        return *this;
    }

    /// Adds the counts of `other`. Throws `assay::error` if its edges or options differ, or if the
    /// total would exceed 2^64 - 1.
    histogram& operator+=(const histogram& other) {
        detail::merge_fixed(state_of(*this), state_of(other));
        return *this;
    }

    /// Forgets every value, and keeps the edges.
    void reset() {
        state_type& state = state_of(*this);
        std::fill(state.slots.begin(), state.slots.end(), 0);
        state.total = 0;
        state.facts = {.is_exact = state.facts.is_exact};
    }

    /// Whether the edges, options and all counts are equal.
    friend bool operator==(const histogram& a, const histogram& b) {
        return state_of(a).rule() == state_of(b).rule() && state_of(a).slots == state_of(b).slots;
    }

private:
    using state_type = detail::fixed_state<detail::widened_t<T>, Spacing>;
};

template <class T, class Spacing>
inline constexpr bool detail::is_histogram<histogram<T, Spacing>> = true;

}  // namespace assay
