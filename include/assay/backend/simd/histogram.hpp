#pragma once

// How the simd backend splits counting among threads. backend/kernels.hpp has the contracts, and
// the folder histogram/ has the vector loops.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <assay/backend/simd/channels.hpp>
#include <assay/backend/simd/histogram/finders.hpp>
#include <assay/backend/simd/histogram/interleaved.hpp>
#include <assay/backend/simd/histogram/thread_counters.hpp>
#include <assay/backend/simd/threads.hpp>
#include <assay/rules/histogram/channel_counts.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Zeroed slots for each thread but the first. No two threads share a cache line.
class other_threads_slots {
public:
    other_threads_slots(std::size_t threads, std::size_t size)
        : threads_{threads}, size_{size}, counts_((threads - 1) * (size + 2 * padding)) {}

    [[nodiscard]] std::span<std::uint64_t> of(std::size_t thread) {
        return {&counts_[(thread - 1) * (size_ + 2 * padding) + padding], size_};
    }

    void add_to(std::span<std::uint64_t> slots) {
        for (std::size_t thread = 1; thread < threads_; ++thread) {
            std::transform(slots.data(), slots.data() + size_, of(thread).data(), slots.data(),
                           std::plus{});
        }
    }

private:
    static constexpr std::size_t padding = 64 / sizeof(std::uint64_t);

    std::size_t threads_;
    std::size_t size_;
    std::vector<std::uint64_t> counts_;
};

/// The first thread counts in `slots`, and each other one in slots of its own, which are added at
/// the end. All memory is allocated first, so a failure leaves `slots` as they were.
template <std::size_t size>
[[gnu::noinline]] void count_in_parts(std::size_t parts, const strided_bytes<size>& x,
                                      bulk_counting bulk, const any_finder& finder,
                                      std::span<std::uint64_t> slots) {
    const thread_counters<size> counters{bulk, parts, x.size() / parts, slots.size()};
    other_threads_slots others{parts, slots.size()};
    for_each_part(parts, x.size(), [&](std::size_t thread, interval part) {
        counters.count(thread, x, part, finder, thread == 0 ? slots : others.of(thread));
    });
    others.add_to(slots);
}

template <class T, class Plan>
void count_slots(simd exec, const strided<T>& x, const Plan& plan, std::span<std::uint64_t> slots) {
    constexpr bulk_counting bulk = bulk_counting_of<T>();
    const std::size_t parts = count_parts(
        exec, x.size(), std::max<std::uint64_t>(tuning::least_per_thread, slots.size()));
    const any_finder finder = finder_for<T>(plan);
    if (parts == 1 && x.is_contiguous() &&
        thread_counters<sizeof(T)>::counts_directly(bulk, x.size(), slots.size())) {
        finder.count(x.data(), x.size(), {slots});
    } else {
        count_in_parts(parts, as_bytes(x), bulk, finder, slots);
    }
}

/// Counts every channel of `x`. `finder_of` chooses the finder for a channel's plan.
template <std::size_t size, class Plan>
[[gnu::noinline]] void count_each_channel(simd exec, const channels<element_bytes<size>>& x,
                                          bulk_counting bulk,
                                          std::span<const channel_counts<Plan>> targets,
                                          any_finder (*finder_of)(const Plan&)) {
    const std::size_t parts = count_channel_parts(exec, x);
    const std::size_t slots = most_slots(targets);
    if (x.are_interleaved()) {
        const auto counters = make_buffer<interleaved_counter<size>>(parts);
        for_each_part(parts, x.count, [&](std::size_t thread, interval part) {
            counters[thread].count(x, part, slots, [&](std::size_t channel, channel_counter& own) {
                own = {finder_of(*targets[channel].plan), targets[channel].slots.data()};
            });
        });
        return;
    }
    const thread_counters<size> counters{bulk, parts, x.first.size(), slots};
    for_each_part(parts, x.count, [&](std::size_t thread, interval part) {
        for (std::size_t channel = part.begin; channel < part.end; ++channel) {
            counters.count(thread, x[channel], {0, x.first.size()},
                           finder_of(*targets[channel].plan), targets[channel].slots);
        }
    });
}

template <class T, class Plan>
void count_slots_per_channel(simd exec, const channels<T>& x,
                             const std::vector<channel_counts<Plan>>& channel_targets) {
    count_each_channel<sizeof(T), Plan>(exec, {as_bytes(x.first), x.count, x.stride},
                                        bulk_counting_of<T>(), channel_targets, finder_for<T>);
}

}  // namespace assay::detail::inline ASSAY_TARGET
