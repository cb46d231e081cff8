#pragma once

// The digest's arithmetic, which docs/formats.md fixes: stored digests depend on every constant.

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <assay/core/element.hpp>
#include <assay/core/host_device.hpp>
#include <assay/core/numbers.hpp>

namespace assay::detail {

/// A tensor is a series of 32-bit words: two for each 64-bit element, one for any other.
template <element T>
inline constexpr std::uint32_t words_per_element = sizeof(T) == 8 ? 2 : 1;

/// Keys are drawn afresh for each segment of this many words, and step evenly within it.
inline constexpr std::uint64_t digest_segment = std::uint64_t{1} << 16;

/// What ties a word to its position. `factor` is odd, so never zero.
struct digest_keys {
    static constexpr std::uint32_t mask_step = 0x9e3779b9;
    static constexpr std::uint32_t factor_step = 0x6a09e666;

    std::uint32_t mask = 0;
    std::uint32_t factor = 1;

    /// A segment starts from SplitMix64's output of that number.
    static constexpr digest_keys of_segment(std::uint64_t segment) {
        std::uint64_t z = (segment + 1) * 0x9e3779b97f4a7c15;
        z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
        z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
        z ^= z >> 31;
        return {static_cast<std::uint32_t>(z), static_cast<std::uint32_t>(z >> 32) | 1};
    }

    /// From the keys of the word's segment.
    [[nodiscard]] constexpr digest_keys stepped_to(std::uint64_t word_position) const {
        const auto index = static_cast<std::uint32_t>(word_position % digest_segment);
        return {mask + index * mask_step, factor + index * factor_step};
    }

    static constexpr digest_keys at(std::uint64_t word_position) {
        return of_segment(word_position / digest_segment).stepped_to(word_position);
    }
};

/// A bijection of 32-bit words, for one word or a vector of them.
template <class Word>
constexpr Word scramble(Word x) {
    x = (x ^ (x >> 16)) * Word(0x85ebca6bU);
    return (x ^ (x >> 13)) * Word(0xc2b2ae35U);
}

/// The element's bits, zero-extended. Every NaN becomes the positive quiet one.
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

/// Adds up the terms of elements that come in any order, though quickest near each other.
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
            const digest_keys keys = segment_keys_.stepped_to(first_word + half);
            total_ += std::uint64_t{scramble(word ^ keys.mask)} * keys.factor;
        }
    }

    [[nodiscard]] ASSAY_HOST_DEVICE std::uint64_t total() const { return total_; }

private:
    std::uint64_t total_ = 0;
    std::uint64_t segment_ = 0;
    digest_keys segment_keys_ = digest_keys::of_segment(0);
};

}  // namespace assay::detail
