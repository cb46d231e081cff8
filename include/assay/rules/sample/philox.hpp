#pragma once

// The random number generator Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), with the key and
// the counter laid out as in cuRAND's device API.

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <assay/core/host_device.hpp>

namespace assay::detail {

/// The 128 bits that Philox encrypts at once: a counter before, and random words after.
using philox_block = std::array<std::uint32_t, 4>;

constexpr std::uint32_t low_half(std::uint64_t x) { return static_cast<std::uint32_t>(x); }
constexpr std::uint32_t high_half(std::uint64_t x) { return low_half(x >> 32); }

#ifdef __CUDA_ARCH__
/// nvcc would multiply by a constant in 64 bits, and then add a zero to each high half.
ASSAY_DEVICE inline std::uint64_t wide_product_on_gpu(std::uint32_t a, std::uint32_t b) {
    std::uint64_t product;
    asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
    return product;
}
#endif

/// Returns `a * b`, where `a` fits 32 bits.
ASSAY_HOST_DEVICE constexpr std::uint64_t wide_product(std::uint64_t a, std::uint32_t b) {
#ifdef __CUDA_ARCH__
    if (!std::is_constant_evaluated()) {
        return wide_product_on_gpu(low_half(a), b);
    }
#endif
    return a * b;
}

/// One stream of random blocks, any of which can be computed without those before it.
struct philox {
    static constexpr std::size_t rounds = 10;
    static constexpr std::uint64_t multiplier_0 = 0xd2511f53;
    static constexpr std::uint64_t multiplier_2 = 0xcd9e8d57;
    static constexpr std::uint64_t key_step_0 = 0x9e3779b9;
    static constexpr std::uint64_t key_step_2 = 0xbb67ae85;

    std::uint64_t seed = 0;
    std::uint64_t subsequence = 0;

    /// The two keys of a round.
    [[nodiscard]] constexpr std::array<std::uint32_t, 2> keys_of(std::size_t round) const {
        return {low_half(seed + round * key_step_0), low_half((seed >> 32) + round * key_step_2)};
    }

    [[nodiscard]] ASSAY_HOST_DEVICE static constexpr philox_block after_round(
        const philox_block& x, const std::array<std::uint32_t, 2>& keys) {
        const std::uint64_t product_0 = wide_product(multiplier_0, x[0]);
        const std::uint64_t product_2 = wide_product(multiplier_2, x[2]);
        return {high_half(product_2) ^ x[1] ^ keys[0], low_half(product_2),
                high_half(product_0) ^ x[3] ^ keys[1], low_half(product_0)};
    }

    [[nodiscard]] constexpr philox_block encrypt(philox_block x) const {
        for (std::size_t round = 0; round < rounds; ++round) {
            x = after_round(x, keys_of(round));
        }
        return x;
    }

    /// The block with this number before it is encrypted.
    [[nodiscard]] constexpr philox_block counter(std::uint64_t number) const {
        return {low_half(number), high_half(number), low_half(subsequence), high_half(subsequence)};
    }

    [[nodiscard]] constexpr philox_block block(std::uint64_t number) const {
        return encrypt(counter(number));
    }
};

/// The type of the random bits that one sample consumes: one 32-bit word, or two.
template <class Bits>
concept sample_bits = std::same_as<Bits, std::uint32_t> || std::same_as<Bits, std::uint64_t>;

template <sample_bits Bits>
inline constexpr std::size_t samples_per_block = sizeof(philox_block) / sizeof(Bits);

/// The part of a block that belongs to the sample at `position`.
template <sample_bits Bits>
constexpr Bits bits_at(const philox_block& block, std::uint64_t position) {
    const std::size_t index = position % samples_per_block<Bits>;
    if constexpr (sizeof(Bits) == 4) {
        return block[index];
    } else {
        return block[2 * index] | std::uint64_t{block[2 * index + 1]} << 32;
    }
}

}  // namespace assay::detail
