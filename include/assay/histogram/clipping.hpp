#pragma once

// Chooses, from a histogram, the threshold at which to clip magnitudes before quantising them.
// Every function here assumes that values are spread evenly within each bin.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <assay/core/error.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/numbers.hpp>
#include <assay/histogram/magnitudes.hpp>
#include <assay/histogram/quantile.hpp>

namespace assay {

/// Describes the levels to which values are rounded. They are evenly spaced, one of them is zero,
/// and the greatest is the clipping threshold.
struct quantizer {
    /// The number of bits in a quantised value, from 2 to 32.
    integer<int> bits = 8;
    /// If true, there are 2^(bits - 1) - 1 levels on each side of zero. If false, there are 2^bits
    /// - 1 levels above zero, and a negative value becomes zero.
    bool is_signed = true;
    /// Promises that no counted value was negative, as after a ReLU. Unsigned levels need this only
    /// for a histogram with `abs` that was loaded from a file or merged with one that was, since a
    /// file does not record the signs.
    bool no_negatives = false;
};

namespace detail {

/// Computes the mean squared error of quantising a histogram's values. Thresholds are measured in
/// multiples of `unit()` and errors in multiples of its square, so that no square overflows.
class error_model {
public:
    template <any_histogram Histogram>
    error_model(std::string_view call, const Histogram& h, const quantizer& levels)
        : positive_levels_{std::ldexp(1.0, levels.bits.within(call, "bits", 2, 32) -
                                               (levels.is_signed ? 1 : 0)) -
                           1},
          is_signed_{levels.is_signed},
          values_{call, h} {
        if (values_.outside > 0) {
            fail(call, ": the error of the ", counted(values_.outside, "value"),
                 " in the underflow and overflow is not known");
        }
        if (!is_signed_ && !levels.no_negatives && h.options().abs && state_of(h).has_negatives &&
            unit() > 0) {
            fail(
                call,
                ": is_signed is false, so negative values would become zero, but a histogram with "
                "abs does not know which values were negative; count them without abs, or, for one "
                "that was loaded from a file, set no_negatives if none was");
        }
    }

    /// The greatest magnitude that a bin with any values reaches.
    [[nodiscard]] double unit() const { return values_.largest; }

    /// The error of clipping at `threshold` units. If `rounding` is false, only the bands that are
    /// clipped entirely are counted, which gives a lower bound.
    [[nodiscard]] double at(double threshold, bool rounding = true) const {
        double sum = 0;
        for (const magnitude_band& band : values_.bands) {
            const double low = band.low / unit();
            const double high = band.high / unit();
            const double clip = band.is_negative && !is_signed_ ? 0 : threshold;
            if (low >= clip) {
                sum += band.count * mean_square(low - clip, high - clip);
            } else if (rounding) {
                sum += band.count * rounding_error(low, high, clip / positive_levels_);
            }
        }
        return sum / values_.binned;
    }

private:
    /// The mean square of numbers that are spread evenly from `a` to `b`.
    static double mean_square(double a, double b) { return (a * a + a * b + b * b) / 3; }

    /// The mean squared distance from the values in [low, high] to their nearest levels, which are
    /// `step` apart. It is a mean, weighted by length, over three parts: the head rounds to the
    /// first level, the tail rounds to the last, and the body is the whole steps between them.
    [[nodiscard]] double rounding_error(double low, double high, double step) const {
        const double first = std::min(std::round(low / step), positive_levels_);
        const double last = std::min(std::round(high / step), positive_levels_);
        const double from = low - first * step;
        const double to = high - last * step;
        const double head = std::max(step / 2 - from, 0.0);
        const double body = (last - first - 1) * step;
        const double tail = std::max(to + step / 2, 0.0);
        if (first == last || head + body + tail == 0) {
            return mean_square(from, to);
        }
        return (head * mean_square(from, step / 2) + body * step * step / 12 +
                tail * mean_square(-step / 2, to)) /
               (head + body + tail);
    }

    /// The number of levels above zero.
    double positive_levels_;
    bool is_signed_;
    magnitudes values_;
};

/// Finds the percentile by a binary search over the doubles.
inline double percentile_of(const magnitudes& values, double percent) {
    const double wanted =
        rank_at(percent / 100, values.binned + static_cast<double>(values.outside));
    // The search runs on bits, since positive doubles are ordered as their bits are. It is skipped
    // for 100 %, because its sums would round away a lone outlier among more than 2^53 values.
    std::int64_t enough = bits_of(without_negative_zero(values.largest));
    std::int64_t below = percent == 100 ? enough : -1;
    while (enough - 1 > below) {
        const std::int64_t middle = below + (enough - below) / 2;
        (values.up_to(from_bits<double>(middle)) >= wanted ? enough : below) = middle;
    }
    const auto threshold = from_bits<double>(enough);
    if (values.outside > 0 &&
        (percent == 100 || wanted > values.binned || threshold > values.outside_from)) {
        fail("percentile_threshold: percent is ", percent, ", and the answer depends on the ",
             counted(values.outside, "value"), " in the underflow and overflow");
    }
    return threshold;
}

/// Tries thresholds from `unit()` downwards, 128 in each of 32 halvings, and returns the best.
inline double least_error_of(const error_model& error) {
    if (error.unit() == 0) {
        return 0;
    }
    double best = 1;
    double least = error.at(best);
    // The error from clipping only grows as the threshold falls, so the search ends once that alone
    // reaches the least error so far.
    for (int trial = 1; trial < 128 * 32; ++trial) {
        const double threshold = std::ldexp(256 - trial % 128, -8 - trial / 128);
        if (trial % 16 == 0 && error.at(threshold, false) >= least) {
            break;
        }
        if (const double found = error.at(threshold); found < least) {
            best = threshold;
            least = found;
        }
    }
    return best * error.unit();
}

}  // namespace detail

/// Returns the least threshold that `percent` of the magnitudes do not exceed. NaN is left out, and
/// values are assumed to be spread evenly within each bin.
///
/// Throws `assay::error` if `percent` is not in (0, 100], if no value lies in a bin, or if the
/// answer depends on values in the underflow or overflow.
template <any_histogram Histogram>
[[nodiscard]] double percentile_threshold(const Histogram& h, double percent) {
    return detail::in_standard_mode([&] {
        constexpr std::string_view call = "percentile_threshold";
        if (!detail::is_finite_value(percent) || percent <= 0 || percent > 100) {
            detail::fail(call, ": percent is ", percent, ", but must be above 0 and at most 100");
        }
        return detail::percentile_of({call, h}, percent);
    });
}

/// Returns the mean squared error of quantising the values with this threshold, from rounding and
/// clipping together. NaN is left out, and values are assumed to be spread evenly within each bin.
///
/// Throws `assay::error` if `threshold` is negative or not finite, if `levels` breaks a rule of
/// `quantizer`, if no value lies in a bin, or if any is overflow or underflow. With `abs`,
/// underflow is allowed, since it lies between 0 and the first edge.
template <any_histogram Histogram>
[[nodiscard]] double quantization_error(const Histogram& h, double threshold,
                                        const quantizer& levels = {}) {
    return detail::in_standard_mode([&] {
        if (!detail::is_finite_value(threshold) || threshold < 0) {
            detail::fail("quantization_error: threshold is ", threshold,
                         ", but must be finite and at least 0");
        }
        const detail::error_model error{"quantization_error", h, levels};
        const double unit = error.unit();
        // At 2^34 units every value rounds to zero, even with 32 bits, so a greater threshold gives
        // the same error.
        return unit == 0 ? 0 : error.at(std::min(threshold / unit, 0x1p34)) * unit * unit;
    });
}

/// Returns the threshold with the least `quantization_error`. The candidates start at the greatest
/// magnitude that a bin with any values reaches, and there are 128 in each halving from there.
/// Throws `assay::error` for the same histograms and levels as `quantization_error` does.
template <any_histogram Histogram>
[[nodiscard]] double least_error_threshold(const Histogram& h, const quantizer& levels = {}) {
    return detail::in_standard_mode(
        [&] { return detail::least_error_of({"least_error_threshold", h, levels}); });
}

}  // namespace assay
