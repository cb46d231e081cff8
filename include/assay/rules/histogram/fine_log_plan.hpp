#pragma once

// The method for logarithmic bins that are too narrow for the float arithmetic of `log_estimate`,
// and for `even_log_bins`.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <optional>

#include <assay/core/host_device.hpp>
#include <assay/core/numbers.hpp>
#include <assay/rules/histogram/bucket_map.hpp>
#include <assay/rules/histogram/estimate.hpp>

namespace assay::detail {

/// Estimates a logarithmic slot in double precision. A value is split into m * 2^octave, with m
/// roughly between sqrt(1/2) and sqrt(2). Then ln(m) is the series 2 * (s + s^3 / 3 + ...), where s
/// = (m - 1) / (m + 1), of which seven terms are used.
struct fine_log_estimate {
    /// The high word of the least m, which is about sqrt(1/2). For every m, |s| < 0.1716.
    static constexpr std::int32_t root_half = 0x3fe6a09e;

    estimate_format format;
    double start = 0;
    double per_octave = 0;
    /// The estimate is start + octave * per_octave + scale * (s + s^3 / 3 + ...).
    double scale = 0;

    /// Returns nothing if a bound is near or beyond the limits of the normal doubles, or if the
    /// bins are too narrow even for this method.
    static std::optional<fine_log_estimate> fit(std::size_t bins, double low, double high) {
        if (low < 0x1p-1020 || high > 0x1p1020 || high < low * 1.000001) {
            return std::nullopt;
        }
        // Measured in octaves, cutting off the series costs 7e-13. Each of a dozen roundings,
        // including the C library's, costs at most 3e-13, even 1020 octaves away from 1.
        const double bins_per_octave =
            static_cast<double>(bins) / (std::log2(high) - std::log2(low));
        const double error = 1e-11 * bins_per_octave;
        if (error > 0.05) {
            return std::nullopt;
        }
        fine_log_estimate estimate{.format = estimate_format::for_slots(bins + 1)};
        const double one = estimate.format.one();
        estimate.format.margin = static_cast<std::int32_t>(2 * error * one) + 1;
        estimate.per_octave = bins_per_octave * one;
        estimate.start = (1 + error) * one - std::log2(low) * estimate.per_octave;
        estimate.scale = 2 * std::numbers::log2e * estimate.per_octave;
        return estimate;
    }

    /// The series divided by s, as a polynomial in s^2.
    static constexpr double coefficient(int power) { return 1.0 / (2 * power + 1); }
    static constexpr int degree = 6;

    /// The estimate for m * 2^octave, before clamping.
    [[nodiscard]] ASSAY_HOST_DEVICE double place(double m, double octave) const {
        const double s = (m - 1) / (m + 1);
        double sum = coefficient(degree);
        for (int power = degree - 1; power >= 0; --power) {
            sum = sum * (s * s) + coefficient(power);
        }
        return octave * per_octave + start + s * scale * sum;
    }

    /// The clamped estimate for `x`. Zeros and negative values are treated as less than the least
    /// normal double, so they underflow.
    [[nodiscard]] ASSAY_HOST_DEVICE std::int32_t at(double x) const {
        const std::int64_t bits = std::max<std::int64_t>(bits_of(x), 0);
        const std::int64_t octave = (bits - (std::int64_t{root_half} << 32)) >> 52;
        const auto m = from_bits<double>(bits - (octave << 52));
        return static_cast<std::int32_t>(
            std::clamp<double>(place(m, static_cast<double>(octave)), format.least, format.most));
    }
};

}  // namespace assay::detail
