#pragma once

// Counting in several copies of the counters, so that the increments for equal values need not wait
// for each other.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>

#include <assay/backend/simd/histogram/counting.hpp>
#include <assay/backend/simd/vector/values.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// One thread's copies of every counter. They are narrow, to fit in the cache, and are added to the
/// 64-bit counts before any can wrap.
class copied_counters {
    using counter = tuning::copied_counter<has_mask_registers>;
    static constexpr std::size_t copies = tuning::copied_bytes_per_slot / sizeof(counter);
    /// The distance between copies. It is an odd multiple of 256 counters, which spreads the copies
    /// evenly over the cache's sets.
    static constexpr std::size_t stride = (tuning::most_copied_slots + 255) / 512 * 512 + 256;

public:
    /// The `run_counter` that increments these copies. With a `width` of 2 there is a counter for
    /// each pair of slots, so one increment counts two elements.
    template <class T, std::size_t width>
    using counter_of = run_counter<counter_layout<counter, copies, stride, width>, T>;

    /// Whether copies save time for this many increments, spread over this many counters.
    static bool are_worthwhile(std::uint64_t increments, std::size_t counters) {
        return counters <= tuning::most_copied_slots &&
               increments >= counters * tuning::least_per_copied_slot;
    }

    /// Adds the counts of the elements `part` of `x` to `slots`. `count_run` takes whole steps, and
    /// `rest` counts what is left at the end of each run directly.
    template <std::size_t width, class T>
    void count(const strided<T>& x, interval part, const counter_of<T, width>& count_run,
               const direct_counter<T>& rest, std::span<std::uint64_t> slots) {
        const std::size_t used = width == 1 ? slots.size() : slots.size() * slots.size();
        const auto flush = [&] { width == 1 ? add_to(slots) : add_pairs_to(slots); };
        clear(used);
        std::size_t room = capacity;
        for_each_run(x, part, width * capacity * copies / 64 * 64,
                     [&](std::span<const T> run, std::uint64_t) {
                         const std::size_t whole =
                             run.size() / (width * count_step) * (width * count_step);
                         const std::size_t per_copy = whole / width / copies;
                         if (per_copy > room) {
                             flush();
                             clear(used);
                             room = capacity;
                         }
                         room -= per_copy;
                         count_run(run.first(whole), counters_.data());
                         rest(run.subspan(whole), slots.data());
                     });
        flush();
    }

private:
    /// How many increments each copy may take before it must be added to the 64-bit counts.
    static constexpr std::size_t capacity = std::numeric_limits<std::uint16_t>::max();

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
            if (first + lane_count <= slots.size()) {  // a loop of known length is vectorised
                std::transform(sums.begin(), sums.end(), &slots[first], &slots[first], std::plus{});
            } else {
                std::transform(slots.begin() + static_cast<std::ptrdiff_t>(first), slots.end(),
                               sums.begin(), &slots[first], std::plus{});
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

    alignas(64) std::array<counter, copies * stride> counters_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
