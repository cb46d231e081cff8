#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <assay/core/host_device.hpp>
#include <assay/core/numbers.hpp>

namespace assay::detail {

/// The sign, the exponent and the first 20 bits of the fraction. Ordered for positive doubles.
ASSAY_HOST_DEVICE inline std::int32_t high_word(double x) {
    return static_cast<std::int32_t>(bits_of(x) >> 32);
}

inline constexpr int high_word_fraction_bits = 20;

/// A monotone map from doubles to cells 0 to last_bucket(). It adds before it multiplies, so there
/// is nothing to fuse, and vector code gets the same cell as this under any flags.
struct bucket_map {
    double offset = 0;
    double scale = 1;
    std::int32_t least_word = 0;
    std::int32_t most_word = 0;
    int shift = 0;

    /// Cells 0 to `last` of equal width 1 / scale, with `origin` at the start of cell `start`.
    /// Values are moved into the binade [size, 2 * size), where the high word counts cells.
    static bucket_map uniform(double origin, double start, double scale, std::uint32_t last) {
        const int bits = 32 - std::countl_zero(last);
        const auto size = static_cast<double>(std::uint32_t{1} << bits);
        return {.offset = (size + start) / scale - origin,
                .scale = scale,
                .least_word = high_word(size),
                .most_word = high_word(size + last),
                .shift = high_word_fraction_bits - bits};
    }

    [[nodiscard]] bool is_usable() const {
        return is_finite_value(offset) && is_finite_value(scale) && scale > 0;
    }

    [[nodiscard]] std::int32_t last_bucket() const { return (most_word - least_word) >> shift; }

    [[nodiscard]] ASSAY_HOST_DEVICE std::int32_t bucket(double x) const {
        const std::int32_t word = high_word((x + offset) * scale);
        return (std::min(std::max(word, least_word), most_word) - least_word) >> shift;
    }
};

}  // namespace assay::detail
