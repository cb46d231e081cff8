#pragma once

// Philox on vectors, with one block in each 64-bit lane. Each word lies in the low half of its
// lane, where the widening multiplication reads it. The high halves hold meaningless leftovers.

#include <array>
#include <cstddef>
#include <cstdint>

#include <assay/backend/simd/vector/intrinsics.hpp>
#include <assay/backend/simd/vector/lanes.hpp>
#include <assay/rules/sample/philox.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// A set is `blocks_per_set` Philox blocks, one in each lane. Vector `i` holds word `i` of each.
using block_set = std::array<wide_words, 4>;
inline constexpr std::size_t blocks_per_set = wide_words::size;

/// A group is this many sets, which are encrypted together.
inline constexpr std::size_t sets_per_group = tuning::philox_sets(has_mask_registers);
using block_group = std::array<block_set, sets_per_group>;

/// The vector 0, 1, 2, ...
inline wide_words lane_numbers() {
    constexpr std::array<std::uint64_t, 8> numbers{0, 1, 2, 3, 4, 5, 6, 7};
    return load<std::uint64_t>(numbers.data());
}

/// The vector form of `philox`, with the keys of all rounds computed in advance.
class philox_lanes {
public:
    // NOLINTNEXTLINE(*-member-init): the loop sets the keys
    [[gnu::noinline]] explicit philox_lanes(const philox& stream)
        : subsequence_low_(stream.subsequence), subsequence_high_(stream.subsequence >> 32) {
        batch_pair<std::uint64_t> key{wide_words(stream.seed), wide_words(stream.seed >> 32)};
#pragma GCC unroll 10
        for (std::size_t round = 0; round < philox::rounds; ++round) {
            keys_[round] = key;
            key.first += wide_words(philox::key_step_0);
            key.second += wide_words(philox::key_step_2);
        }
    }

    /// The counters of the blocks whose numbers have these low and high words, ready to encrypt.
    [[nodiscard]] block_set counters(const wide_words& low, const wide_words& high) const {
        return {low, high, subsequence_low_, subsequence_high_};
    }

    /// Encrypts a group in place. The rounds of one set depend on each other, so several sets go
    /// through each round together to keep the processor busy. The keys are mixed in while the
    /// multiplications are still running.
    [[gnu::always_inline]] void encrypt(block_group& sets) const {
#pragma GCC unroll 10
        for (std::size_t round = 0; round < philox::rounds; ++round) {
#pragma GCC unroll 8
            for (std::size_t i = 0; i < sets_per_group; ++i) {
                block_set& x = sets[i];
                const auto product_0 = multiply_low_halves(x[0], wide_words(philox::multiplier_0));
                const auto product_2 = multiply_low_halves(x[2], wide_words(philox::multiplier_2));
                x = {swap_halves(product_2) ^ computed_first(x[1] ^ keys_[round].first), product_2,
                     swap_halves(product_0) ^ computed_first(x[3] ^ keys_[round].second),
                     product_0};
            }
        }
    }

    /// Calls `visit(blocks)` for `groups` encrypted groups of consecutive blocks, from number
    /// `block`. The blocks' numbers must share their high word, which lets the compiler move half
    /// of the first two rounds out of the loop.
    template <class Visit>
    [[gnu::always_inline]] void for_each_group(std::uint64_t block, std::uint64_t groups,
                                               Visit visit) const {
        const wide_words high(block >> 32);
        wide_words low = wide_words(block) + for_interleaving(lane_numbers());
        for (; groups > 0; --groups) {
            block_group blocks;  // NOLINT(*-member-init): filled next
#pragma GCC unroll 8
            for (std::size_t i = 0; i < sets_per_group; ++i) {
                blocks[i] = counters(low, high);
                low += wide_words(blocks_per_set);
            }
            encrypt(blocks);
            visit(blocks);
        }
    }

    /// Does what `encrypt` does, in one copy of the code that all callers share.
    [[gnu::flatten, gnu::noinline]] void encrypt_noinline(block_group& sets) const {
        block_group own = sets;
        encrypt(own);
        sets = own;
    }

private:
    std::array<batch_pair<std::uint64_t>, philox::rounds> keys_;
    wide_words subsequence_low_;
    wide_words subsequence_high_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
