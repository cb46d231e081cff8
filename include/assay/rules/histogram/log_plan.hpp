#pragma once

// The fastest method for logarithmic bins: a polynomial for log2, evaluated in float.

#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>

#include <assay/core/numbers.hpp>
#include <assay/rules/histogram/bin_rule.hpp>
#include <assay/rules/histogram/bucket_map.hpp>
#include <assay/rules/histogram/estimate.hpp>

namespace assay::detail {

/// The coefficients, lowest power first, of the minimax polynomial for log2(1.5 + m) on [-0.5,
/// 0.5]; and a bound on its error.
inline constexpr std::array log2_polynomial{0.5849630426, 0.9618212399,  -0.3206523014,
                                            0.1417179452, -0.0703766611, 0.0439294014,
                                            -0.0256912612};
inline constexpr double log2_polynomial_error = 1.85e-6;

/// The type whose top 32 bits the estimate reads. A float is read as it is, and any other key is
/// first converted to double.
template <class Key>
using log_source_t = std::conditional_t<std::same_as<Key, float>, float, double>;

/// How many of those 32 bits belong to the fraction.
template <class Key>
inline constexpr int log_source_fraction_bits =
    std::same_as<Key, float> ? float_layout<float>::fraction_bits : high_word_fraction_bits;

/// Estimates a logarithmic slot in fixed point (see `estimate_format`) from a value's exponent
/// field and its mantissa. The estimate is (field - first_field) * per_octave + polynomial(mantissa
/// - 1.5), computed in float, clamped and truncated. Zeros, subnormals and negative values are
/// treated as less than the least normal number, so they underflow.
struct log_estimate {
    estimate_format format;
    std::int32_t first_field = 0;
    float per_octave = 0;
    std::array<float, log2_polynomial.size()> polynomial{};

    /// Returns nothing if a bound is not a normal number of `log_source_t`, or if the bins are too
    /// narrow for float arithmetic.
    template <class Key>
    static std::optional<log_estimate> fit(const bin_rule& rule) {
        using source = log_source_t<Key>;
        const double low = rule.edges.front();
        const double high = rule.edges.back();
        if (low < std::numeric_limits<source>::min() || high > std::numeric_limits<source>::max()) {
            return std::nullopt;
        }
        // The C library's log2 may differ between systems. It affects only the estimate and never a
        // slot, because the error bound allows for its rounding.
        const double octaves = std::log2(high) - std::log2(low);
        const auto bins = static_cast<double>(rule.bins());
        if (octaves < bins * 0x1p-20) {
            return std::nullopt;
        }
        const double scale = bins / octaves;
        const double error = error_bound(bins, scale, log_source_fraction_bits<Key>);
        if (error > 0.2) {
            return std::nullopt;
        }
        const int first_octave = std::ilogb(low);
        log_estimate estimate{.format = estimate_format::for_slots(rule.overflow_slot()),
                              .first_field = first_octave + float_layout<source>::exponent_bias};
        const double one = estimate.format.one();
        const double start = 1 + error + (first_octave - std::log2(low)) * scale;
        estimate.format.margin = static_cast<std::int32_t>(2 * error * one) + 1;
        estimate.per_octave = static_cast<float>(scale * one);
        for (std::size_t power = 0; power < log2_polynomial.size(); ++power) {
            const double term = log2_polynomial[power] * scale + (power == 0 ? start : 0);
            estimate.polynomial[power] = static_cast<float>(term * one);
        }
        return estimate;
    }

private:
    /// Bounds the estimate's error, in bins, whether or not operations are fused. The sources are
    /// the polynomial, the mantissa's dropped digits, and float rounding. Three roundings (of
    /// `per_octave`, its product and the last sum) are relative to the whole estimate. Those of
    /// Horner's rule add up to less than eight roundings relative to one octave.
    static double error_bound(double bins, double scale, int fraction_bits) {
        return scale * (log2_polynomial_error + std::ldexp(1.45, -fraction_bits)) +
               0x1p-24 * (3 * bins + 10 * scale + 16);
    }
};

}  // namespace assay::detail
