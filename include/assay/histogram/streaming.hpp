#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <ostream>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <assay/core/backend.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/tensor.hpp>
#include <assay/histogram/checks.hpp>
#include <assay/histogram/common.hpp>
#include <assay/histogram/histogram.hpp>
#include <assay/histogram/stream_steps.hpp>
#include <assay/rules/histogram/cells.hpp>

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
        : most_bins_{detail::checked_bins("streaming_histogram", most_bins, 2)},
          plan_{.abs = options.abs},
          rule_{.abs = options.abs},
          slots_(plan_.slot_count()) {}

    template <backend Backend, tensor X>
    streaming_histogram& add(const Backend& exec, const X& x) {
        detail::check_side<Backend, X>();
        if constexpr (detail::can_count<T, element_t<X>>()) {
            detail::stream_steps::add(*this, exec, x);
        }
        return *this;
    }

    /// Needs equal `most_bins` and `abs`.
    streaming_histogram& operator+=(const streaming_histogram& other) {
        detail::check_same_stream(most_bins_, plan_.abs, other.most_bins_, other.plan_.abs);
        detail::checked_total(total_, other.total_);
        const detail::cell_span span = detail::covering(plan_.span, other.plan_.span, most_bins_);
        if (span != plan_.span) {
            *this = detail::stream_steps::spread_over(*this, span);
        }
        take_counts_of(other);
        return *this;
    }

    /// Forgets every value, and so the bins too.
    void reset() { *this = streaming_histogram{most_bins_, {.abs = plan_.abs}}; }

    [[nodiscard]] std::size_t most_bins() const { return most_bins_; }

    /// The same edges and counts, fixed from now on. With no bins, it has one from 0 to 0.
    [[nodiscard]] histogram_type to_histogram() const {
        const std::size_t bins = rule_.bins();
        auto fixed = detail::inner::make<histogram_type>(
            bins > 0 ? rule_ : detail::bin_rule{{0.0, 0.0}, false, rule_.abs});
        std::vector<std::uint64_t>& slots = detail::inner::slots(fixed);
        std::copy_n(slots_.begin(), bins + 1, slots.begin());
        std::copy(slots_.end() - 3, slots_.end() - 1, slots.end() - 2);
        detail::inner::total(fixed) = total_;
        return fixed;
    }

    // These mean what `histogram`'s do.
    [[nodiscard]] std::size_t bins() const { return rule_.bins(); }
    [[nodiscard]] histogram_options options() const { return {rule_.include_high, rule_.abs}; }
    [[nodiscard]] std::span<const double> edges() const& { return rule_.edges; }
    [[nodiscard]] std::vector<double> edges() const&& { return rule_.edges; }
    [[nodiscard]] std::span<const std::uint64_t> counts() const& { return {&slots_[1], bins()}; }
    [[nodiscard]] std::vector<std::uint64_t> counts() const&& {
        return {&slots_[1], &slots_[rule_.overflow_slot()]};
    }
    [[nodiscard]] std::vector<std::uint64_t> counts_per_edge() const {
        return {&slots_[1], &slots_[rule_.nan_slot()]};
    }
    [[nodiscard]] std::uint64_t underflow() const { return slots_.front(); }
    [[nodiscard]] std::uint64_t overflow() const { return slots_[rule_.overflow_slot()]; }
    [[nodiscard]] std::uint64_t nan() const { return slots_[rule_.nan_slot()]; }
    [[nodiscard]] std::uint64_t total() const { return total_; }
    [[nodiscard]] double quantile(double q) const {
        return detail::in_standard_mode(
            [&] { return detail::quantile_of(rule_, {slots_.data(), rule_.slot_count()}, q); });
    }
    [[nodiscard]] std::string to_string(const print_options& options = {}) const {
        return detail::in_standard_mode(
            [&] { return detail::chart_of(rule_, {slots_.data(), rule_.slot_count()}, options); });
    }
    friend std::ostream& operator<<(std::ostream& out, const streaming_histogram& h) {
        return out << h.to_string();
    }

    friend bool operator==(const streaming_histogram& a, const streaming_histogram& b) {
        return a.most_bins_ == b.most_bins_ && a.plan_.abs == b.plan_.abs &&
               a.plan_.span == b.plan_.span && a.slots_ == b.slots_;
    }

private:
    friend detail::inner;
    friend detail::stream_steps;

    /// Below this many elements a slot, finding their range costs less than a second set of slots.
    static constexpr std::uint64_t least_per_trial_slot = 8;

    [[nodiscard]] const detail::bin_rule& rule() const { return rule_; }

    /// Once a batch has needed no new cell, the next is read only once, in the hope of the same.
    template <class Backend, class Stored>
    void count(const Backend& exec, const detail::strided<Stored>& x) {
        using steps = detail::stream_steps;
        detail::checked_total(total_, x.size());
        const bool is_long =
            detail::is_device_backend<Backend> || x.size() >= least_per_trial_slot * slots_.size();
        if (is_settled_ && is_long && count_if_covered(exec, x)) {
            return;
        }
        const detail::cell_span span =
            steps::span_with(*this, find_value_range(exec, x, plan_.filter()));
        if (span == plan_.span) {
            count_slots(exec, x, plan_, slots_);
            is_settled_ = true;
        } else {
            streaming_histogram wider = steps::spread_over(*this, span);
            count_slots(exec, x, wider.plan_, wider.slots_);
            wider.is_settled_ = plan_.span.size() == 0;
            *this = std::move(wider);
        }
        steps::close_count(*this, x.size());
    }

    template <class Backend, class Stored>
    bool count_if_covered(const Backend& exec, const detail::strided<Stored>& x) {
        std::vector<std::uint64_t> trial(slots_.size());
        count_slots(exec, x, plan_, trial);
        if (trial.back() > 0) {
            return false;
        }
        std::transform(slots_.begin(), slots_.end(), trial.begin(), slots_.begin(), std::plus{});
        total_ += x.size();
        return true;
    }

    /// This span covers the other's.
    void take_counts_of(const streaming_histogram& other) {
        const detail::cell_span& from = other.plan_.span;
        for (std::size_t i = 0; i < from.size(); ++i) {
            const std::int64_t cell =
                from.raised(from.first + static_cast<std::int64_t>(i), plan_.span.level);
            slots_[static_cast<std::size_t>(cell - plan_.span.first) + 1] += other.slots_[i + 1];
        }
        slots_.front() += other.underflow();
        slots_[plan_.overflow_slot()] += other.overflow();
        slots_[plan_.nan_slot()] += other.nan();
        total_ += other.total_;
    }

    std::size_t most_bins_;
    detail::cell_rule<Spacing> plan_;
    detail::bin_rule rule_;
    std::vector<std::uint64_t> slots_;
    std::uint64_t total_ = 0;
    /// Chooses a way of counting, never a result.
    bool is_settled_ = false;
};

namespace detail {

template <class T, class Spacing>
inline constexpr bool is_histogram<streaming_histogram<T, Spacing>> = true;

}  // namespace detail
}  // namespace assay
