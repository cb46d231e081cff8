#pragma once

// How the simd backend splits counting among threads. backend/kernels.hpp has the contracts, and
// the folder histogram/ has the vector loops.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <assay/backend/simd/channels.hpp>
#include <assay/backend/simd/histogram/thread_counters.hpp>
#include <assay/backend/simd/threads.hpp>
#include <assay/rules/histogram/channel_counts.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Calls `count(index, part, slots)` on each thread with slots of its own, and adds them up. It
/// allocates first, so a failure leaves `slots` as they were.
template <class Count>
void count_parts_into(std::span<std::uint64_t> slots, std::size_t parts, std::uint64_t size,
                      const Count& count) {
    const std::size_t stride = slots.size() + 16;  // no two threads share a cache line
    std::vector<std::uint64_t> others((parts - 1) * stride);
    const auto slots_of = [&](std::size_t index) {
        return index == 0 ? slots
                          : std::span{others}.subspan((index - 1) * stride + 8, slots.size());
    };
    for_each_part(parts, size,
                  [&](std::size_t index, interval part) { count(index, part, slots_of(index)); });
    for (std::size_t index = 1; index < parts; ++index) {
        std::transform(slots.begin(), slots.end(), slots_of(index).begin(), slots.begin(),
                       [](std::uint64_t a, std::uint64_t b) { return a + b; });
    }
}

template <class T, class Plan>
void count_slots(simd exec, const strided<T>& x, const Plan& plan, std::span<std::uint64_t> slots) {
    const std::size_t parts = count_parts(
        exec, x.size(), std::max<std::uint64_t>(tuning::least_per_thread, slots.size()));
    const thread_counters<T> counters{parts, x.size() / parts, slots.size()};
    count_parts_into(slots, parts, x.size(), [&](std::size_t index, interval part, auto own) {
        counters.count(index, x, part, plan, own);
    });
}

template <class T, class Plan>
void count_slots_per_channel(simd exec, const channels<T>& x,
                             const std::vector<channel_counts<Plan>>& channel_targets) {
    std::size_t most_slots = 0;
    for (const channel_counts<Plan>& one : channel_targets) {
        most_slots = std::max(most_slots, one.slots.size());
    }
    const channel_walk<T> walk{exec, x};
    const thread_counters<T> counters{walk.parts(), walk.longest_piece(), most_slots};
    walk([&](std::size_t thread, std::size_t channel, const strided<T>& piece) {
        counters.count(thread, piece, {0, piece.size()}, *channel_targets[channel].plan,
                       channel_targets[channel].slots);
    });
}

}  // namespace assay::detail::inline ASSAY_TARGET
