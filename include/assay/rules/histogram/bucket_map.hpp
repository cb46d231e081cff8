#pragma once

// A cheap map from doubles to small integers, from which `exact_formula` and `search_table` start.

#include <algorithm>
#include <bit>
#include <cstdint>

#include <assay/core/host_device.hpp>
#include <assay/core/numbers.hpp>

namespace assay::detail {

/// The high 32 bits of a double: its sign, its exponent and the first 20 bits of its fraction.
/// Among positive doubles, a greater value never has a smaller high word.
ASSAY_HOST_DEVICE inline std::int32_t high_word(double x) {
    return static_cast<std::int32_t>(bits_of(x) >> 32);
}

inline constexpr int high_word_fraction_bits = 20;

/// A monotone map from doubles to the integers 0 to `last_bucket()`, which are called buckets. It
/// takes the high word of (x + offset) * scale, clamps it, and keeps the leading bits.
///
/// The addition comes before the multiplication, so the compiler cannot fuse them, and vector code
/// finds the same bucket as `bucket` does under any flags.
struct bucket_map {
    double offset = 0;
    double scale = 1;
    std::int32_t least_word = 0;
    std::int32_t most_word = 0;
    int shift = 0;

    /// Makes buckets 0 to `last`, each 1 / `scale` wide, where `origin` lies `start` buckets above
    /// the start of bucket 0. Values are mapped into [size, 2 * size) for a power of two `size`,
    /// where the leading bits of the fraction are the bucket's number.
    static bucket_map uniform(double origin, double start, double scale, std::uint32_t last) {
        const int bits = 32 - std::countl_zero(last);
        const auto size = static_cast<double>(std::uint32_t{1} << bits);
        return {.offset = (size + start) / scale - origin,
                .scale = scale,
                .least_word = high_word(size),
                .most_word = high_word(size + last),
                .shift = high_word_fraction_bits - bits};
    }

    /// False if the offset or the scale overflowed, or the scale is not positive.
    [[nodiscard]] bool is_usable() const {
        return is_finite_value(offset) && is_finite_value(scale) && scale > 0;
    }

    [[nodiscard]] std::int32_t last_bucket() const { return (most_word - least_word) >> shift; }

    [[nodiscard]] ASSAY_HOST_DEVICE std::int32_t word_of(std::int32_t number) const {
        return least_word + (number << shift);
    }

    /// Returns the bucket of `x`, or the one that has the word `limit` if that is lower.
    [[nodiscard]] ASSAY_HOST_DEVICE std::int32_t bucket(double x, std::int32_t limit) const {
        const std::int32_t word = high_word((x + offset) * scale);
        return (std::min(std::max(word, least_word), limit) - least_word) >> shift;
    }

    [[nodiscard]] ASSAY_HOST_DEVICE std::int32_t bucket(double x) const {
        return bucket(x, most_word);
    }
};

}  // namespace assay::detail
