#pragma once

// What `histogram` and `streaming_histogram` have in common.

#include <cstdint>
#include <utility>

#include <assay/rules/histogram/bin_rule.hpp>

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

template <class H>
inline constexpr bool is_histogram = false;

}  // namespace detail

/// A `histogram` or a `streaming_histogram`.
template <class H>
concept any_histogram = detail::is_histogram<H>;

namespace detail {

template <class H>
concept streaming = any_histogram<H> && requires(const H& h) { h.most_bins(); };

}  // namespace detail
}  // namespace assay
