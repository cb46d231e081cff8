#pragma once

// A cache in shared memory for additions to a table in global memory that is too large to be held
// there whole. Additions to one address in global memory wait for each other. The cache takes the
// addresses that come first, and a busy one is likely to be among them.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <assay/backend/device/runtime/launch.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// A key belongs to the entry with its low bits, which the first such key claims for good. An entry
/// is the key and a sum of `sum_words` words, which are added one by one since shared memory has no
/// quick addition of 64 bits. Keys are below 2^32 - 1.
template <std::uint32_t sum_words>
class cached_totals {
public:
    static constexpr std::size_t words_per_entry = 1 + sum_words;

    /// Returns the number of entries for this many keys: a power of two of at most `most`.
    static std::uint32_t entries_for(std::uint64_t keys, std::uint32_t most) {
        return static_cast<std::uint32_t>(
            std::min<std::uint64_t>({std::bit_ceil(keys), most,
                                     std::bit_floor(current_limits().shared_bytes /
                                                    (words_per_entry * sizeof(std::uint32_t)))}));
    }

    /// Makes an empty cache in the block's shared memory. All threads must do so together.
    template <thread_block Block>
    ASSAY_DEVICE cached_totals(const Block& block, std::uint32_t entries)
        : tags_{block.shared()}, entries_{entries} {
        for (std::uint32_t i = block.thread(); i < words_per_entry * entries;
             i += block.threads()) {
            tags_[i] = 0;
        }
        block.barrier();
    }

    /// Adds to the key's sum and returns true, unless another key has its entry.
    [[nodiscard]] ASSAY_DEVICE bool add(std::uint32_t key, std::uint64_t more) const {
        std::uint32_t* const tag = tags_ + (key & (entries_ - 1));
        if (const std::uint32_t owner = load_atomically(tag); owner != key + 1) {
            if (owner != 0 || claim(tag, key + 1) != key + 1) {
                return false;
            }
        }
        const auto low = static_cast<std::uint32_t>(more);
        [[maybe_unused]] const std::uint32_t before = add_atomically(tag + entries_, low);
        if constexpr (sum_words == 2) {
            add_atomically(tag + entries_ + entries_,
                           static_cast<std::uint32_t>((more + before) >> 32));  // with the carry
        }
        return true;
    }

    /// Waits for all threads, and then divides among them a call of `take(key, sum)` for each key.
    template <thread_block Block, class Take>
    ASSAY_DEVICE void drain(const Block& block, const Take& take) const {
        block.barrier();
        ASSAY_NO_UNROLL
        for (std::uint32_t i = block.thread(); i < entries_; i += block.threads()) {
            if (tags_[i] != 0) {
                const std::uint64_t high = sum_words == 2 ? tags_[2 * entries_ + i] : 0;
                take(tags_[i] - 1, high << 32 | tags_[entries_ + i]);
            }
        }
    }

private:
    /// Each entry's key plus 1, or 0 if it is free. The words of the sums follow.
    std::uint32_t* tags_;
    std::uint32_t entries_;
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
