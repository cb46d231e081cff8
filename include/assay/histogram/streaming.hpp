#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <assay/adapt/xtensor.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/integer.hpp>
#include <assay/histogram/checks.hpp>
#include <assay/histogram/common.hpp>
#include <assay/histogram/histogram.hpp>
#include <assay/histogram/streaming_state.hpp>

namespace assay {

/// The options of a `streaming_histogram`.
struct streaming_options {
    /// Whether the magnitude of each value is counted in place of the value.
    bool abs = false;
};

/// A histogram that needs no range in advance, because its bins widen as values arrive. The bins
/// are the finest cells of a fixed grid that hold the values so far in at most `most_bins()` cells.
/// Cells only ever merge, so the counts are exact, and depend on neither the order nor the batching
/// of the values.
///
/// `add`, `+=` and `reset` invalidate the spans from `edges` and `counts`. A call that throws
/// leaves the histogram as it was.
template <element T, streaming_spacing Spacing = linear>
class streaming_histogram {
public:
    /// The element type of the tensors that it counts.
    using value_type = T;
    /// The spacing of the grid: `linear` or `logarithmic`.
    using spacing_type = Spacing;

    /// The type that `to_histogram` returns. Logarithmic cells have equal widths within each power
    /// of two, not equal ratios, so a fixed histogram of them is `irregular`.
    using histogram_type =
        histogram<T, std::conditional_t<std::same_as<Spacing, linear>, linear, irregular>>;

    /// Makes an empty histogram, which has no bins yet. Throws `assay::error` unless `most_bins` is
    /// from 2 to `max_bins`.
    explicit streaming_histogram(integer<std::int64_t> most_bins, streaming_options options = {})
        : state_{detail::checked_bins("streaming_histogram", most_bins, 2), options.abs} {}

    /// Counts the values of `x`, and widens the bins if they need it. `x` must have the histogram's
    /// element type and be in memory that the backend can read. Throws `assay::error` if the total
    /// would exceed 2^64 - 1.
    template <backend Backend, tensor X>
    streaming_histogram& add(const Backend& exec, const X& x) {
        detail::check_side<Backend, X>();
        if constexpr (detail::can_count<T, element_t<X>>()) {
            state_.add(exec, x);
        }
        return *this;
    }

    /// Merges `other`, with the same result as adding its values. Throws `assay::error` if it
    /// differs in `most_bins` or `abs`, or if the total would exceed 2^64 - 1.
    streaming_histogram& operator+=(const streaming_histogram& other) {
        const state_type& theirs = other.state_;
        detail::check_same_streaming_options(most_bins(), state_.plan().abs, theirs.most_bins,
                                             theirs.plan().abs);
        detail::checked_total(total(), theirs.total);
        const detail::cell_span span =
            detail::covering(state_.plan().span, theirs.plan().span, most_bins());
        if (span != state_.plan().span) {
            state_ = detail::in_standard_mode([&] { return state_.widened_to(span); });
        }
        detail::in_standard_mode([&] { state_.add_counts_of(theirs); });
        return *this;
    }

    /// Forgets every value, and so the bins too.
    void reset() { state_ = {most_bins(), state_.plan().abs}; }

    /// Returns the limit on the number of bins.
    [[nodiscard]] std::size_t most_bins() const { return state_.most_bins; }

    /// Returns a fixed histogram with the same edges and counts. If there are no bins yet, the
    /// result has one empty bin from 0 to 0.
    [[nodiscard]] histogram_type to_histogram() const {
        detail::fixed_state<detail::widened_t<T>, typename histogram_type::spacing_type> fixed{
            bins() > 0 ? rule() : detail::bin_rule{{0.0, 0.0}, false, rule().abs}};
        std::copy_n(state_.slots.data(), bins() + 1, fixed.slots.data());
        fixed.slots[fixed.rule().overflow_slot()] = overflow();
        fixed.slots[fixed.rule().nan_slot()] = nan();
        fixed.total = total();
        fixed.facts = state_.facts;
        return histogram_type{std::move(fixed)};
    }

    /// Returns the number of bins in use, which is 0 until some value belongs in a bin.
    [[nodiscard]] std::size_t bins() const { return state_.plan().span.size(); }
    /// Returns the options of `to_histogram()`. `include_high` is set only if the last bin ends at
    /// the greatest double.
    [[nodiscard]] histogram_options options() const { return {rule().include_high, rule().abs}; }
    /// Returns the `bins() + 1` edges as a span into the histogram, or none if there are no bins.
    [[nodiscard]] std::span<const double> edges() const& { return rule().edges; }
    /// Returns a copy of a temporary histogram's edges, since a span would dangle.
    [[nodiscard]] std::vector<double> edges() const&& { return rule().edges; }
    /// Returns the count of each bin, as a span into the histogram.
    [[nodiscard]] std::span<const std::uint64_t> counts() const& {
        return {&state_.slots[1], bins()};
    }
    /// Returns a copy of a temporary histogram's counts, since a span would dangle.
    [[nodiscard]] std::vector<std::uint64_t> counts() const&& {
        return {&state_.slots[1], &state_.slots[bins() + 1]};
    }
    /// Returns `counts()` followed by `overflow()`, which is Caffe2's layout.
    [[nodiscard]] std::vector<std::uint64_t> counts_per_edge() const {
        return {&state_.slots[1], &state_.slots[bins() + 2]};
    }
    /// Returns the number of negative infinities, and under logarithmic spacing also of zeros and
    /// negative values. With `abs`, no value is negative.
    [[nodiscard]] std::uint64_t underflow() const { return state_.slots.front(); }
    /// Returns the number of positive infinities, or with `abs` of all infinities.
    [[nodiscard]] std::uint64_t overflow() const { return state_.slots[bins() + 1]; }
    /// Returns the number of NaNs.
    [[nodiscard]] std::uint64_t nan() const { return state_.slots[bins() + 2]; }
    /// Returns the number of values that were added, whether or not they lie in a bin.
    [[nodiscard]] std::uint64_t total() const { return state_.total; }
    /// Returns the least finite value before `abs`, or NaN if there is none. A 64-bit integer is
    /// rounded to nearest. Unless `knows_values()`, it is the lower edge of the first bin that
    /// holds a value, or under `abs` the opposite of `max()` if a value may be negative.
    [[nodiscard]] double min() const {
        return detail::in_standard_mode([&] { return detail::min_and_max(state_).first; });
    }
    /// Returns the greatest finite value in the same way, or else the upper edge of the last bin
    /// that holds a value.
    [[nodiscard]] double max() const {
        return detail::in_standard_mode([&] { return detail::min_and_max(state_).second; });
    }
    /// Returns the number of zeros of either sign, or 0 unless `knows_values()`.
    [[nodiscard]] std::uint64_t zeros() const { return state_.facts.zeros; }
    /// Returns whether `min`, `max` and `zeros` are exact. They are unless some of the counts come
    /// from a file of release 0.2.
    [[nodiscard]] bool knows_values() const { return state_.facts.is_exact; }
    /// Estimates the `q`-quantile, with the rule and the errors of `histogram::quantile`.
    [[nodiscard]] double quantile(double q) const {
        return detail::in_standard_mode([&] {
            return detail::quantile_of(rule(), {state_.slots.data(), rule().slot_count()}, q);
        });
    }
    /// Returns a bar chart of several lines, without a line break at its end. Throws `assay::error`
    /// if an option is out of range.
    [[nodiscard]] std::string to_string(const print_options& options = {}) const {
        return detail::in_standard_mode([&] {
            return detail::chart_of(rule(), {state_.slots.data(), rule().slot_count()}, options);
        });
    }
    /// Writes the chart that `to_string()` returns.
    friend std::ostream& operator<<(std::ostream& out, const streaming_histogram& h) {
        return out << h.to_string();
    }

    /// Whether `most_bins`, `abs`, the bins and all counts are equal.
    friend bool operator==(const streaming_histogram& a, const streaming_histogram& b) {
        return a.state_.most_bins == b.state_.most_bins &&
               a.state_.plan().abs == b.state_.plan().abs &&
               a.state_.plan().span == b.state_.plan().span && a.state_.slots == b.state_.slots;
    }

private:
    using state_type = detail::streaming_state<Spacing>;

    friend state_type& state_of(streaming_histogram& h) { return h.state_; }
    friend const state_type& state_of(const streaming_histogram& h) { return h.state_; }

    [[nodiscard]] const detail::bin_rule& rule() const { return state_.rule(); }

    state_type state_;
};

namespace detail {

template <class T, class Spacing>
inline constexpr bool is_histogram<streaming_histogram<T, Spacing>> = true;

}  // namespace detail
}  // namespace assay
