#pragma once

#include <algorithm>
#include <concepts>

#include <assay/core/error.hpp>
#include <assay/core/numbers.hpp>
#include <assay/rules/histogram/wide_float.hpp>

namespace assay {

/// A monotone mapping and its inverse. Bins have equal widths after `forward`.
template <class S>
concept mapped_spacing = std::copyable<S> && requires(const S& spacing, double x) {
    { spacing.forward(x) } -> std::convertible_to<double>;
    { spacing.inverse(x) } -> std::convertible_to<double>;
};

/// Bins of equal width.
struct linear {
    static double forward(double x) { return x; }
    static double inverse(double y) { return y; }
};

/// Bins of equal ratio. The mapping is log2, with the same bits under every C library.
struct logarithmic {
    static double forward(double x) {
        if (!detail::is_finite_value(x) || x <= 0) {
            detail::fail("logarithmic::forward: x is ", x, ", but must be positive and finite");
        }
        return detail::nearest_double(detail::wide_log2(detail::wide_float::of(x)),
                                      -detail::log_fraction_bits);
    }

    static double inverse(double y) {
        if (!detail::is_finite_value(y)) {
            detail::fail("logarithmic::inverse: y is ", y, ", but must be finite");
        }
        const auto [mantissa, exponent] = detail::unpack(std::clamp(y, -2000.0, 2000.0));
        const auto fixed = detail::shift_sticky(mantissa, exponent + detail::log_fraction_bits);
        return detail::wide_exp2(fixed).rounded();
    }
};

/// Bins between edges that the caller lists.
struct irregular {};

template <class S>
concept spacing = mapped_spacing<S> || std::same_as<S, irregular>;

namespace detail {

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
