#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <assay/histogram/print.hpp>
#include <assay/histogram/quantile.hpp>
#include <assay/rules/bin_rule.hpp>

namespace assay {

struct histogram_options {
    /// Closes the last bin, as numpy does, so that it holds the upper bound too.
    bool include_high = false;
    /// Bins magnitudes.
    bool abs = false;

    friend bool operator==(const histogram_options&, const histogram_options&) = default;
};

namespace detail {

/// How the rest of the library reaches what a histogram of either kind keeps private.
struct inner {
    template <class Histogram>
    static const bin_rule& rule(const Histogram& h) {
        return h.rule();
    }

    /// What kernels count by.
    template <class Histogram>
    static const auto& plan(const Histogram& h) {
        return h.plan_;
    }

    template <class Histogram>
    static auto& slots(Histogram& h) {
        return h.slots_;
    }

    template <class Histogram>
    static std::uint64_t& total(Histogram& h) {
        return h.total_;
    }

    /// An empty histogram with edges that the caller vouches for.
    template <class Histogram>
    static Histogram make(bin_rule rule) {
        return {std::move(rule), typename Histogram::trusted{}};
    }
};

}  // namespace detail

/// What `histogram` and `streaming_histogram` both show.
template <class Histogram>
class binned_counts {
public:
    [[nodiscard]] std::size_t bins() const { return own_rule().bins(); }

    [[nodiscard]] histogram_options options() const {
        return {own_rule().include_high, own_rule().abs};
    }

    /// bins() + 1 long. A temporary histogram gives a copy, here and in counts().
    [[nodiscard]] std::span<const double> edges() const& { return own_rule().edges; }
    [[nodiscard]] std::vector<double> edges() const&& { return own_rule().edges; }

    /// bins() long.
    [[nodiscard]] std::span<const std::uint64_t> counts() const& { return {&slots_[1], bins()}; }
    [[nodiscard]] std::vector<std::uint64_t> counts() const&& {
        return {&slots_[1], &slots_[own_rule().overflow_slot()]};
    }

    /// Caffe2's layout, bins() + 1 long: counts(), then overflow().
    [[nodiscard]] std::vector<std::uint64_t> counts_per_edge() const {
        return {&slots_[1], &slots_[own_rule().nan_slot()]};
    }

    [[nodiscard]] std::uint64_t underflow() const { return slots_.front(); }
    [[nodiscard]] std::uint64_t overflow() const { return slots_[own_rule().overflow_slot()]; }
    [[nodiscard]] std::uint64_t nan() const { return slots_[own_rule().nan_slot()]; }

    /// Every value that was added, in a bin or not.
    [[nodiscard]] std::uint64_t total() const { return total_; }

    /// Interpolates linearly inside the bin that holds the value of rank max(1, ceil(q * n)) among
    /// the n values that are not NaN. An error if that value is in no bin.
    [[nodiscard]] double quantile(double q) const {
        return detail::quantile_of(own_rule(), ruled_slots(), q);
    }

    /// A chart of several lines, without a line break at its end.
    [[nodiscard]] std::string to_string(const print_options& options = {}) const {
        return detail::chart_of(own_rule(), ruled_slots(), options);
    }

    friend std::ostream& operator<<(std::ostream& out, const Histogram& h) {
        return out << h.to_string();
    }

private:
    friend Histogram;
    friend detail::inner;

    binned_counts() = default;

    [[nodiscard]] const detail::bin_rule& own_rule() const {
        return detail::inner::rule(static_cast<const Histogram&>(*this));
    }

    [[nodiscard]] std::span<const std::uint64_t> ruled_slots() const {
        return {slots_.data(), own_rule().slot_count()};
    }

    /// Those of the rule, and perhaps more after them.
    std::vector<std::uint64_t> slots_;
    std::uint64_t total_ = 0;
};

/// A `histogram` or a `streaming_histogram`.
template <class H>
concept any_histogram = std::derived_from<H, binned_counts<H>>;

}  // namespace assay
