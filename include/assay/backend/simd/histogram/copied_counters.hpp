#pragma once

// Counting in several copies of the counters, so that the increments for equal values need not wait
// for each other.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <assay/backend/simd/histogram/counting.hpp>
#include <assay/backend/simd/vector/values.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// One thread's copies of every counter. They are narrow, to fit in the cache, and are added to the
/// 64-bit counts before any can wrap.
class copied_counters {  // NOLINT(*-member-init): `start` clears the counters that it uses
public:
    /// Whether copies save time for `count` increments, spread over this many slots.
    static bool are_worthwhile(std::uint64_t count, std::size_t slots) {
        return slots <= tuning::most_copied_slots && count >= slots * tuning::least_per_copied_slot;
    }

    /// Prepares to count about `size` elements into `slots`. It counts in pairs if there are few
    /// enough pairs of slots and enough elements.
    [[gnu::noinline]] void start(std::span<std::uint64_t> slots, std::uint64_t size) {
        target_ = {slots, counters_.data(), are_worthwhile(size / 2, slots.size() * slots.size())};
        room_ = capacity;
        clear(target_.in_pairs ? slots.size() * slots.size() : slots.size());
    }

    /// Counts `size` contiguous elements, at most `capacity`.
    void count(const any_finder& finder, const void* values, std::size_t size) {
        if (size > room_) {
            finish();
            start(target_.slots, target_.in_pairs ? std::numeric_limits<std::uint64_t>::max() : 0);
        }
        room_ -= size;
        finder.count(values, size, target_);
    }

    /// Adds the counts to the slots.
    [[gnu::noinline]] void finish() const {
        target_.in_pairs ? add_pairs_to(target_.slots) : add_to(target_.slots);
    }

    /// How many elements can be counted before a 16-bit counter could wrap.
    static constexpr std::size_t capacity =
        copy_layout::copies * std::numeric_limits<std::uint16_t>::max() / 64 * 64;

private:
    static constexpr std::size_t copies = copy_layout::copies;
    static constexpr std::size_t stride = copy_layout::stride;

    /// Zeroes `used` counters of each copy, plus one vector of padding, which `sums_at` reads.
    void clear(std::size_t used) {
        for (std::size_t copy = 0; copy < copies; ++copy) {
            std::fill_n(&counters_[copy * stride], used + lane_count, 0);
        }
    }

    /// The sums over all copies of the `lane_count` counters from `first`.
    [[nodiscard]] std::array<std::uint32_t, lane_count> sums_at(std::size_t first) const {
        words sum(0);
#pragma GCC unroll 8
        for (std::size_t copy = 0; copy < copies; ++copy) {
            sum += load_bits(&counters_[copy * stride + first]);
        }
        return to_array(as<std::uint32_t>(sum));
    }

    void add_to(std::span<std::uint64_t> slots) const {
        for (std::size_t first = 0; first < slots.size(); first += lane_count) {
            const auto sums = sums_at(first);
            if (first + lane_count <= slots.size()) {
                for (std::size_t i = 0; i < lane_count; ++i) {  // a known length is vectorised
                    slots[first + i] += sums[i];
                }
            } else {
                for (std::size_t i = 0; first + i < slots.size(); ++i) {
                    slots[first + i] += sums[i];
                }
            }
        }
    }

    /// Adds the counter of each pair of slots to both of those slots.
    void add_pairs_to(std::span<std::uint64_t> slots) const {
        for (std::size_t row = 0; row < slots.size(); ++row) {
            std::uint64_t in_row = 0;
            for (std::size_t first = 0; first < slots.size(); first += lane_count) {
                const auto sums = sums_at(row * slots.size() + first);
                for (std::size_t i = 0; i < std::min(lane_count, slots.size() - first); ++i) {
                    slots[first + i] += sums[i];
                    in_row += sums[i];
                }
            }
            slots[row] += in_row;
        }
    }

    alignas(64) std::array<copy_layout::counter, copies * stride> counters_;
    count_target target_;
    /// How many more elements can be counted before the counters must be added to the slots.
    std::size_t room_ = 0;
};

}  // namespace assay::detail::inline ASSAY_TARGET
