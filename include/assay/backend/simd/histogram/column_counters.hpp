#pragma once

// Counts interleaved channels that share their bins and fill their memory. Nothing is transposed.
// The ordinary loop reads the tensor as one run, and adds to each slot the place of its column's
// counters.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include <assay/backend/simd/histogram/counting.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// One thread's narrow counters for every column. The run is read as lines that hold whole rows and
/// whole steps of the loop, so a channel may have several columns.
class column_counters {
public:
    /// The elements in one line.
    static std::size_t columns_for(std::size_t channels) { return std::lcm(channels, count_step); }

    /// Whether the counters fit the cache, and `count` elements are enough to pay for them.
    static bool are_worthwhile(std::uint64_t count, std::size_t channels, std::size_t slots) {
        const std::size_t counters = columns_for(channels) * slots;
        return slots <= copy_layout::stride && counters <= tuning::most_column_counters &&
               count >= counters * tuning::least_per_copied_slot;
    }

    /// The loop sends column `i` to copy `i % copies`. Where a copy has no room for more columns,
    /// another set of copies follows.
    column_counters(std::size_t channels, std::size_t slots)
        : channels_{channels}, slots_{slots}, offsets_(columns_for(channels)) {
        const std::size_t per_copy = copy_layout::stride / slots;
        for (std::size_t column = 0; column < offsets_.size(); ++column) {
            const std::size_t place = column / copies;
            offsets_[column] = static_cast<std::int32_t>(
                place / per_copy * copies * copy_layout::stride + place % per_copy * slots);
        }
        counters_.resize(start_of(offsets_.size() - 1) + slots);
    }

    /// The most lines that can be counted before a counter could wrap.
    static constexpr std::uint64_t capacity = std::numeric_limits<copy_layout::counter>::max();

    /// Counts whole lines. `any_slots` must not be empty, but is not changed.
    void count(const any_finder& finder, const void* values, std::size_t lines,
               std::span<std::uint64_t> any_slots) {
        finder.count(values, lines * offsets_.size(),
                     {.slots = any_slots, .copies = counters_.data(), .offsets = offsets_});
    }

    /// Moves the counts of one channel to its slots.
    void move_to(std::size_t channel, std::uint64_t* slots) {
        for (std::size_t column = channel; column < offsets_.size(); column += channels_) {
            copy_layout::counter* const counters = &counters_[start_of(column)];
            for (std::size_t slot = 0, end = slots_; slot < end; ++slot) {
                slots[slot] += counters[slot];
            }
            std::fill_n(counters, slots_, 0);
        }
    }

private:
    static constexpr std::size_t copies = copy_layout::copies;

    [[nodiscard]] std::size_t start_of(std::size_t column) const {
        return column % copies * copy_layout::stride + static_cast<std::size_t>(offsets_[column]);
    }

    std::size_t channels_;
    std::size_t slots_;
    std::vector<std::int32_t> offsets_;
    std::vector<copy_layout::counter> counters_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
