#pragma once

// The arithmetic of the digest, as docs/formats.md defines it. Changing any constant here would
// invalidate stored digests.

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <assay/core/element.hpp>
#include <assay/core/host_device.hpp>
#include <assay/core/numbers.hpp>

namespace assay::detail {

/// The digest reads a tensor as 32-bit words: two for a 64-bit element, and one for any other.
template <element T>
inline constexpr std::uint32_t words_per_element = sizeof(T) == 8 ? 2 : 1;

/// Words are grouped into segments of this length. The `digest_keys` are hashed anew for each
/// segment, and grow by a constant step from word to word within it.
inline constexpr std::uint64_t digest_segment = std::uint64_t{1} << 16;

inline constexpr std::uint32_t first_scramble_factor = 0x85ebca6b;
inline constexpr std::uint32_t second_scramble_factor = 0xc2b2ae35;

/// Mixes the bits of a word, such that no two words give the same result.
constexpr std::uint32_t scramble(std::uint32_t x) {
    x = (x ^ (x >> 16)) * first_scramble_factor;
    return (x ^ (x >> 13)) * second_scramble_factor;
}

/// The two numbers that make a word's term depend on its position. `factor` is odd, so it is never
/// zero.
struct digest_keys {
    static constexpr std::uint32_t mask_step = 0x9e3779b9;
    static constexpr std::uint32_t factor_step = 0x6a09e666;

    std::uint32_t mask = 0;
    std::uint32_t factor = 1;

    /// The keys of a segment's first word, taken from SplitMix64's output for the segment's number.
    static constexpr digest_keys of_segment(std::uint64_t segment) {
        std::uint64_t z = (segment + 1) * 0x9e3779b97f4a7c15;
        z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
        z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
        z ^= z >> 31;
        return {static_cast<std::uint32_t>(z), static_cast<std::uint32_t>(z >> 32) | 1};
    }

    /// The keys of the word at `word_position`. `*this` must be the keys of its segment.
    [[nodiscard]] constexpr digest_keys stepped_to(std::uint64_t word_position) const {
        return stepped_by(static_cast<std::uint32_t>(word_position % digest_segment));
    }

    /// The keys of the word that lies `words` further on in the same segment.
    [[nodiscard]] constexpr digest_keys stepped_by(std::uint32_t words) const {
        return {mask + words * mask_step, factor + words * factor_step};
    }

    [[nodiscard]] constexpr std::uint64_t term(std::uint32_t word) const {
        return std::uint64_t{scramble(word ^ mask)} * factor;
    }

    static constexpr digest_keys at(std::uint64_t word_position) {
        return of_segment(word_position / digest_segment).stepped_to(word_position);
    }
};

/// The element's bits, zero-extended. Every NaN is replaced by the positive quiet NaN.
template <element T>
ASSAY_HOST_DEVICE std::uint64_t digest_bits(const T& x) {
    if constexpr (real_element<T>) {
        const word_t<T> bits = is_nan(x) ? float_layout<T>::quiet_nan : bits_of(x);
        return static_cast<std::make_unsigned_t<stored_word_t<T>>>(bits);
    } else if constexpr (std::same_as<T, bool>) {
        return x ? 1 : 0;
    } else {
        return static_cast<std::make_unsigned_t<T>>(x);
    }
}

/// Adds up the digest's terms. Elements may come in any order, but it is fastest when successive
/// ones lie in the same segment.
class digest_sum {
public:
    template <element T>
    ASSAY_HOST_DEVICE void add(const T& x, std::uint64_t position) {
        const std::uint64_t first_word = position * words_per_element<T>;
        if (first_word / digest_segment != segment_) {
            segment_ = first_word / digest_segment;
            segment_keys_ = digest_keys::of_segment(segment_);
        }
        for (std::uint32_t half = 0; half < words_per_element<T>; ++half) {
            const auto word = static_cast<std::uint32_t>(digest_bits(x) >> (32 * half));
            total_ += segment_keys_.stepped_to(first_word + half).term(word);
        }
    }

    [[nodiscard]] ASSAY_HOST_DEVICE std::uint64_t total() const { return total_; }

private:
    std::uint64_t total_ = 0;
    std::uint64_t segment_ = 0;
    digest_keys segment_keys_ = digest_keys::of_segment(0);
};

}  // namespace assay::detail
