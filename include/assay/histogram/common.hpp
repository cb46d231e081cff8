#pragma once

// What `histogram` and `streaming_histogram` have in common.

#include <utility>

namespace assay {

struct histogram_options {
    /// Closes the last bin, as numpy does, so that it holds the upper bound too.
    bool include_high = false;
    /// Bins magnitudes.
    bool abs = false;

    friend bool operator==(const histogram_options&, const histogram_options&) = default;
};

namespace detail {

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
