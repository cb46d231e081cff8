#pragma once

// The spacings, which say how a histogram's edges are placed between its bounds.

#include <algorithm>
#include <concepts>

#include <assay/core/error.hpp>
#include <assay/core/numbers.hpp>
#include <assay/rules/histogram/wide_float.hpp>

namespace assay {

/// A spacing defined by a monotone function `forward` and its `inverse`, both from double to
/// double. Bins have equal widths after `forward`, which may increase or decrease.
///
/// Write such a type to get a spacing of your own. A histogram's constructor throws `assay::error`
/// if `forward` of a bound is not finite, or if `inverse` gives edges that are not finite or not in
/// order.
template <class S>
concept mapped_spacing = std::copyable<S> && requires(const S& spacing, double x) {
    { spacing.forward(x) } -> std::convertible_to<double>;
    { spacing.inverse(x) } -> std::convertible_to<double>;
};

/// The spacing for bins of equal width. Each edge is the double nearest its exact value.
struct linear {
    /// Returns `x`.
    static double forward(double x) { return x; }
    /// Returns `y`.
    static double inverse(double y) { return y; }
};

/// The spacing for bins whose upper and lower edges have equal ratios. The bounds must be positive.
/// It is computed in integers, so edges have the same bits with every C library.
struct logarithmic {
    /// Returns log2(x). Throws `assay::error` unless `x` is positive and finite.
    static double forward(double x) {
        if (!detail::is_finite_value(x) || x <= 0) {
            detail::fail("logarithmic::forward: x is ", x, ", but must be positive and finite");
        }
        return detail::nearest_double(detail::wide_log2(detail::wide_float::of(x)),
                                      -detail::log_fraction_bits);
    }

    /// Returns 2^y, which is infinity on overflow and 0 on underflow. Throws `assay::error` unless
    /// `y` is finite.
    static double inverse(double y) {
        if (!detail::is_finite_value(y)) {
            detail::fail("logarithmic::inverse: y is ", y, ", but must be finite");
        }
        const auto [mantissa, exponent] = detail::unpack(std::clamp(y, -2000.0, 2000.0));
        const auto fixed = detail::shift_sticky(mantissa, exponent + detail::log_fraction_bits);
        return detail::wide_exp2(fixed).rounded();
    }
};

/// The spacing of a histogram that is constructed from a list of edges.
struct irregular {};

/// Any spacing that a histogram accepts: a `mapped_spacing`, or `irregular`.
template <class S>
concept spacing = mapped_spacing<S> || std::same_as<S, irregular>;

namespace detail {

/// The name of a spacing in messages and in histogram files.
template <spacing S>
const char* spacing_name() {
    if constexpr (std::same_as<S, linear>) {
        return "linear";
    } else if constexpr (std::same_as<S, logarithmic>) {
        return "logarithmic";
    } else {
        return std::same_as<S, irregular> ? "irregular" : "custom";
    }
}

}  // namespace detail

}  // namespace assay
