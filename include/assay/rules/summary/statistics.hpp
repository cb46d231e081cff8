#pragma once

// The partial result of `summarize`. Kernels take one per block of values and add them up.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include <assay/core/element.hpp>
#include <assay/core/exact_value.hpp>
#include <assay/core/host_device.hpp>
#include <assay/rules/summary/value_range.hpp>

namespace assay::detail {

/// A block sums deviations from its first finite value, which costs at most log2 of this in bits.
inline constexpr std::size_t statistics_block = 4096;

/// The power of two by which values are multiplied so that their squares neither overflow nor
/// vanish. Only doubles need one.
template <element T>
ASSAY_HOST_DEVICE double moment_scale(const value_range<T>& range) {
    if constexpr (std::same_as<T, double>) {
        const double largest = std::max(std::abs(range.min), std::abs(range.max));
        if (largest > 0x1p450) {
            return 0x1p-600;
        }
        if (largest < 0x1p-450) {
            return 0x1p600;
        }
    }
    return 1;
}

/// The sums of d and of d * d over a block, where d = (x - origin) * scale.
struct deviation_sums {
    double sum = 0;
    double squares = 0;

    /// `x` is finite. Integers need no scale.
    template <element T>
    ASSAY_HOST_DEVICE void add(T x, exact_t<T> origin, [[maybe_unused]] double scale) {
        double deviation = 0;
        if constexpr (real_element<T>) {
            deviation = widened(x) * scale - origin * scale;
        } else {
            deviation = static_cast<double>(exact_value(x) - origin);
        }
        sum += deviation;
        squares += deviation * deviation;
    }
};

/// The mean and spread of finite values, all multiplied by `scale`. The mean is origin + offset,
/// kept apart so that values far from zero, such as timestamps, keep their spread.
struct moments {
    double count = 0;
    double scale = 1;
    double origin = 0;
    double offset = 0;
    /// The sum of squared distances from the mean.
    double squares = 0;

    template <class Exact>
    ASSAY_HOST_DEVICE static moments of_block(std::uint64_t finite, Exact origin, double scale,
                                              deviation_sums sums) {
        const auto count = static_cast<double>(finite);
        const double rounded = to_double(origin);
        const auto lost = static_cast<double>(origin - static_cast<Exact>(rounded));
        const double offset = sums.sum / count;
        return {count, scale, rounded * scale, lost + offset,
                std::max(sums.squares - sums.sum * offset, 0.0)};
    }

    [[nodiscard]] double mean() const { return (origin + offset) / scale; }
    [[nodiscard]] double stddev() const { return std::sqrt(squares / count) / scale; }

    /// The pairwise update of Chan, Golub and LeVeque.
    ASSAY_HOST_DEVICE moments& operator+=(moments other) {
        if (count == 0 || other.count == 0) {
            return *this = count == 0 ? other : *this;
        }
        shrink_to(other.scale);
        other.shrink_to(scale);
        const double distance = (other.origin - origin) + (other.offset - offset);
        const double share = other.count / (count + other.count);
        squares += other.squares + distance * distance * count * share;
        offset += distance * share;
        count += other.count;
        // Moving the origin to the mean keeps the offset, and so its rounding, small.
        const double centre = origin + offset;
        offset -= centre - origin;
        origin = centre;
        return *this;
    }

private:
    ASSAY_HOST_DEVICE void shrink_to(double smaller) {
        if (smaller < scale) {
            const double factor = smaller / scale;
            origin *= factor;
            offset *= factor;
            squares = squares * factor * factor;
            scale = smaller;
        }
    }
};

template <element T>
struct statistics {
    value_range<T> range;
    std::uint64_t zeros = 0;
    moments spread;

    ASSAY_HOST_DEVICE statistics& operator+=(const statistics& other) {
        range += other.range;
        zeros += other.zeros;
        spread += other.spread;
        return *this;
    }
};

}  // namespace assay::detail
