#pragma once

// The histogram's inner loop: vector code finds slots while scalar code increments earlier ones.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <span>

#include <assay/backend/simd/lanes.hpp>
#include <assay/backend/simd/tuning.hpp>
#include <assay/backend/simd/values.hpp>
#include <assay/core/runs.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Elements per turn of the loop: one cache line of floats, whatever the vector width.
inline constexpr std::size_t count_step = 16;

/// Slot j of a step increments counters[slot + j % copies * stride].
template <std::size_t copies, std::size_t stride, class Counter>
void count_step_of(const std::int32_t* slots, Counter* counters) {
    // Loading slots in pairs, ahead of the increments, leaves the load ports to the counters.
#pragma GCC unroll 2
    for (std::size_t j = 0; j < count_step; j += 8) {
        std::array<std::uint64_t, 4> pairs{};
#pragma GCC unroll 4
        for (std::size_t k = 0; k < 4; ++k) {
            std::memcpy(&pairs[k], slots + j + 2 * k, sizeof pairs[k]);
        }
#pragma GCC unroll 4
        for (std::size_t k = 0; k < 4; ++k) {
            ++(counters + (j + 2 * k) % copies * stride)[pairs[k] & 0xffffffffU];
            ++(counters + (j + 2 * k + 1) % copies * stride)[pairs[k] >> 32];
        }
    }
}

/// Finds the slots of `size` elements, a multiple of the step, while it counts the first `pending`
/// slots of `earlier`, which are no more than that and a multiple of the step too.
template <std::size_t copies, std::size_t stride, class T, class Finder, class Counter>
[[gnu::flatten, gnu::noinline]] void find_and_count(const T* values, std::size_t size,
                                                    const Finder& shared_finder,
                                                    std::int32_t* found,
                                                    const std::int32_t* earlier,
                                                    std::size_t pending, Counter* counters) {
    const Finder find_slots = shared_finder;  // a copy can stay in registers
    for (std::size_t i = 0; i < size; i += count_step) {
        prefetch_ahead<count_step>(values + i);
#pragma GCC unroll 4
        for (std::size_t j = 0; j < count_step; j += lane_count) {
            find_slots(values + i + j).store_aligned(found + i + j);
        }
        if (i < pending) {
            count_step_of<copies, stride>(earlier + i, counters);
        }
    }
}

template <std::size_t copies, std::size_t stride, class T, class Finder, class Counter>
void count_run(std::span<const T> run, const Finder& finder, Counter* counters) {
    constexpr std::size_t block = tuning::count_block;
    alignas(64) std::array<std::int32_t, 2 * block> halves;  // NOLINT(*-member-init): written first
    std::int32_t* found = halves.data();
    std::int32_t* earlier = found + block;
    std::size_t pending = 0;
    // The odd part goes first, so that no block is shorter than the one before it.
    const std::size_t odd = run.size() % count_step;
    if (odd > 0) {
        find_and_count<copies, stride>(padded<count_step>(run.first(odd), T{}).data(), count_step,
                                       finder, found, earlier, 0, counters);
        for (std::size_t j = 0; j < odd; ++j) {
            ++(counters + j % copies * stride)[found[j]];
        }
    }
    for (std::size_t done = odd; done < run.size(); done += pending) {
        const std::size_t size = (run.size() - done - 1) % block + 1;
        find_and_count<copies, stride>(&run[done], size, finder, found, earlier, pending, counters);
        std::swap(found, earlier);
        pending = size;
    }
    for (std::size_t i = 0; i < pending; i += count_step) {
        count_step_of<copies, stride>(earlier + i, counters);
    }
}

template <class T, class Finder>
void count_directly(const strided<T>& x, interval part, const Finder& finder,
                    std::span<std::uint64_t> slots) {
    for_each_run(x, part, x.size(), [&](std::span<const T> run, std::uint64_t) {
        count_run<1, 0>(run, finder, slots.data());
    });
}

/// Several narrow copies of every counter. They are moved to the 64-bit counts before any can wrap.
class copied_counters {
public:
    template <class T, class Finder>
    void count(const strided<T>& x, interval part, const Finder& finder,
               std::span<std::uint64_t> slots) {
        clear(slots.size());
        std::size_t room = capacity;
        for_each_run(x, part, longest_run, [&](std::span<const T> run, std::uint64_t) {
            const std::size_t per_copy = (run.size() + copies - 1) / copies;
            if (per_copy > room) {
                add_to(slots);
                clear(slots.size());
                room = capacity;
            }
            room -= per_copy;
            count_run<copies, stride>(run, finder, counters_.data());
        });
        add_to(slots);
    }

private:
    using counter = tuning::copied_counter<has_mask_registers>;
    static constexpr std::size_t copies = tuning::copied_bytes_per_slot / sizeof(counter);
    /// An odd multiple of 256 counters, which spreads the copies evenly over the cache's sets.
    static constexpr std::size_t stride = (tuning::most_copied_slots + 255) / 512 * 512 + 256;
    static constexpr std::size_t capacity = std::numeric_limits<std::uint16_t>::max();
    static constexpr std::size_t longest_run = capacity * copies / 64 * 64;

    /// Whole vectors, since `add_to` reads them.
    void clear(std::size_t slots) {
        for (std::size_t copy = 0; copy < copies; ++copy) {
            std::fill_n(&counters_[copy * stride], slots + lane_count, 0);
        }
    }

    void add_to(std::span<std::uint64_t> slots) const {
        for (std::size_t first = 0; first < slots.size(); first += lane_count) {
            words sum(0);
#pragma GCC unroll 8
            for (std::size_t copy = 0; copy < copies; ++copy) {
                sum += load_bits(&counters_[copy * stride + first]);
            }
            const auto sums = to_array(as<std::uint32_t>(sum));
            if (first + lane_count <= slots.size()) {  // a loop of known length is vectorised
                std::transform(sums.begin(), sums.end(), &slots[first], &slots[first], std::plus{});
            } else {
                std::transform(slots.begin() + static_cast<std::ptrdiff_t>(first), slots.end(),
                               sums.begin(), &slots[first], std::plus{});
            }
        }
    }

    alignas(64) std::array<counter, copies * stride> counters_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
