#pragma once

// The error of quantising, from the values themselves. Shares no code with the library.

#include "common.hpp"

namespace support {

/// The mean squared error with the levels `k * scale` for k from `lowest` to `highest`.
inline double true_error(const doubles& values, double scale, double lowest, double highest) {
    double sum = 0;
    for (const double x : values) {
        if (x != 0) {
            const double level = std::nearbyint(x / scale);
            const double error = (level < lowest ? lowest : std::fmin(level, highest)) * scale - x;
            sum += error * error;
        }
    }
    return sum / static_cast<double>(values.size());
}

/// Tries 200 thresholds for signed symmetric levels, or 20 by 20 ranges for asymmetric ones.
inline double least_true_error(const doubles& all, const assay::calibration_options& options) {
    doubles values = all;
    std::erase(values, 0.0);
    const double low = std::min(std::ranges::min(values), 0.0);
    const double high = std::max(std::ranges::max(values), 0.0);
    const double steps = std::exp2(int{options.bits}) - 1;
    double least = inf<double>;
    for (int i = 1; options.symmetric && i <= 200; ++i) {
        const double top = (steps - 1) / 2;
        least =
            std::min(least, true_error(values, std::max(-low, high) * i / 200 / top, -top, top));
    }
    for (int i = 1; !options.symmetric && i <= (low < 0 ? 20 : 1); ++i) {
        for (int j = 1; j <= 20; ++j) {
            const double scale = (high * j - low * i) / 20 / steps;
            const double below = std::round(-low * i / 20 / scale);
            least = std::min(least, true_error(values, scale, -below, steps - below));
        }
    }
    return least * static_cast<double>(values.size()) / static_cast<double>(all.size());
}

/// Checks the promise of `least_error`, and returns false if the bins were too coarse for it.
template <class Histogram>
bool check_least_error(const Histogram& h, const doubles& values,
                       const assay::calibration_options& options) {
    const assay::quantization q = assay::calibrate(h, options);
    if (!q.is_coarse) {
        INFO(int{options.bits}, " bits: ", q);
        const double error =
            true_error(values, q.scale, std::round(q.low / q.scale), std::round(q.high / q.scale));
        CHECK(error <= 1.05 * least_true_error(values, options));
        CHECK(std::abs(q.error - error) <= 0.2 * error);
    }
    return !q.is_coarse;
}

}  // namespace support
