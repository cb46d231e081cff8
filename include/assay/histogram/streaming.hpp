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

struct streaming_options {
    /// Bins magnitudes.
    bool abs = false;
};

/// A histogram that needs no range: its bins are the finest cells of a fixed grid in which the
/// values so far fit. Cells only ever merge, so the result is exact and depends on the values
/// alone, not on their order or batching. `add` and `+=` end the life of spans from `edges` and
/// `counts`.
template <element T, streaming_spacing Spacing = linear>
class streaming_histogram {
public:
    using value_type = T;
    using spacing_type = Spacing;

    /// Logarithmic cells widen at each power of two instead of evenly, so they are listed edges.
    using histogram_type =
        histogram<T, std::conditional_t<std::same_as<Spacing, linear>, linear, irregular>>;

    explicit streaming_histogram(integer<std::int64_t> most_bins, streaming_options options = {})
        : state_{detail::checked_bins("streaming_histogram", most_bins, 2), options.abs} {}

    template <backend Backend, tensor X>
    streaming_histogram& add(const Backend& exec, const X& x) {
        detail::check_side<Backend, X>();
        if constexpr (detail::can_count<T, element_t<X>>()) {
            state_.add(exec, x);
        }
        return *this;
    }

    /// Needs equal `most_bins` and `abs`.
    streaming_histogram& operator+=(const streaming_histogram& other) {
        const state_type& theirs = other.state_;
        detail::check_same_stream(most_bins(), state_.plan.abs, theirs.most_bins, theirs.plan.abs);
        detail::checked_total(total(), theirs.total);
        const detail::cell_span span =
            detail::covering(state_.plan.span, theirs.plan.span, most_bins());
        if (span != state_.plan.span) {
            state_ = state_.widened_to(span);
        }
        state_.add_counts_of(theirs);
        return *this;
    }

    /// Forgets every value, and so the bins too.
    void reset() { state_ = {most_bins(), state_.plan.abs}; }

    [[nodiscard]] std::size_t most_bins() const { return state_.most_bins; }

    /// The same edges and counts, fixed from now on. With no bins, it has one from 0 to 0.
    [[nodiscard]] histogram_type to_histogram() const {
        detail::fixed_state<detail::widened_t<T>, typename histogram_type::spacing_type> fixed{
            bins() > 0 ? rule() : detail::bin_rule{{0.0, 0.0}, false, rule().abs}};
        std::copy_n(state_.slots.data(), bins() + 1, fixed.slots.data());
        fixed.slots[fixed.rule().overflow_slot()] = overflow();
        fixed.slots[fixed.rule().nan_slot()] = nan();
        fixed.total = total();
        return histogram_type{std::move(fixed)};
    }

    // These mean what `histogram`'s do.
    [[nodiscard]] std::size_t bins() const { return rule().bins(); }
    [[nodiscard]] histogram_options options() const { return {rule().include_high, rule().abs}; }
    [[nodiscard]] std::span<const double> edges() const& { return rule().edges; }
    [[nodiscard]] std::vector<double> edges() const&& { return rule().edges; }
    [[nodiscard]] std::span<const std::uint64_t> counts() const& {
        return {&state_.slots[1], bins()};
    }
    [[nodiscard]] std::vector<std::uint64_t> counts() const&& {
        return {&state_.slots[1], &state_.slots[rule().overflow_slot()]};
    }
    [[nodiscard]] std::vector<std::uint64_t> counts_per_edge() const {
        return {&state_.slots[1], &state_.slots[rule().nan_slot()]};
    }
    [[nodiscard]] std::uint64_t underflow() const { return state_.slots.front(); }
    [[nodiscard]] std::uint64_t overflow() const { return state_.slots[rule().overflow_slot()]; }
    [[nodiscard]] std::uint64_t nan() const { return state_.slots[rule().nan_slot()]; }
    [[nodiscard]] std::uint64_t total() const { return state_.total; }
    [[nodiscard]] double quantile(double q) const {
        return detail::in_standard_mode([&] {
            return detail::quantile_of(rule(), {state_.slots.data(), rule().slot_count()}, q);
        });
    }
    [[nodiscard]] std::string to_string(const print_options& options = {}) const {
        return detail::in_standard_mode([&] {
            return detail::chart_of(rule(), {state_.slots.data(), rule().slot_count()}, options);
        });
    }
    friend std::ostream& operator<<(std::ostream& out, const streaming_histogram& h) {
        return out << h.to_string();
    }

    friend bool operator==(const streaming_histogram& a, const streaming_histogram& b) {
        return a.state_.most_bins == b.state_.most_bins && a.state_.plan.abs == b.state_.plan.abs &&
               a.state_.plan.span == b.state_.plan.span && a.state_.slots == b.state_.slots;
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
