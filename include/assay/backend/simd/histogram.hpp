#pragma once

// How the simd backend splits counting among threads. backend/kernels.hpp has the contracts, and
// the folder histogram/ has the vector loops.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <assay/backend/simd/channels.hpp>
#include <assay/backend/simd/histogram/column_counters.hpp>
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

/// Returns the counter of a channel in its second argument.
using counter_source = function_ref<void(std::size_t, channel_counter&)>;

/// If `column_counters` suit the channels, counts all their rows but a few at the end, and returns
/// how many it took. Threads share the rows.
template <std::size_t size>
[[gnu::noinline]] std::uint64_t count_in_columns(simd exec, const channels<element_bytes<size>>& x,
                                                 std::size_t slots, counter_source prepare) {
    const std::size_t parts = count_parts(exec, x.total());
    if (x.stride != 1 || x.first.rank() != 1 ||
        x.first[0].stride != static_cast<std::int64_t>(x.count) ||
        !column_counters::are_worthwhile(x.total() / parts, x.count, slots)) {
        return 0;
    }
    std::vector<channel_counter> own(x.count);
    for (std::size_t channel = 0; channel < x.count; ++channel) {
        prepare(channel, own[channel]);
        if (!own[channel].finder.is_same_as(own[0].finder)) {
            return 0;
        }
    }
    std::vector<column_counters> tables;
    tables.reserve(parts);
    while (tables.size() < parts) {
        tables.emplace_back(x.count, slots);
    }
    const std::size_t columns = column_counters::columns_for(x.count);
    const std::uint64_t lines = x.total() / columns;
    // `for_each_part` may give a thread up to 64 more than its share.
    for_each_block({0, lines}, parts * (column_counters::capacity - 64), [&](interval block) {
        for_each_part(parts, block.size(), [&](std::size_t thread, interval part) {
            tables[thread].count(own[0].finder,
                                 x.first.data() + (block.begin + part.begin) * columns, part.size(),
                                 {own[0].slots, slots});
        });
        for_each_part(parts, x.count, [&](std::size_t, interval part) {
            for (std::size_t channel = part.begin; channel < part.end; ++channel) {
                for (column_counters& table : tables) {
                    table.move_to(channel, own[channel].slots);
                }
            }
        });
    });
    return lines * columns / x.count;
}

/// Counts interleaved channels that have at most `slots` slots each.
template <std::size_t size>
[[gnu::noinline]] void count_interleaved(simd exec, channels<element_bytes<size>> x,
                                         std::size_t slots, counter_source prepare) {
    const std::size_t parts = count_channel_parts(exec, x);
    const auto counters = make_buffer<interleaved_counter<size>>(parts);
    if (const std::uint64_t done = count_in_columns(exec, x, slots, prepare); done > 0) {
        if (done == x.first.size()) {
            return;
        }
        x.first = {x.first.data() + done * x.count, std::array{x.first.size() - done},
                   std::array{x.count}};
    }
    for_each_part(parts, x.count, [&](std::size_t thread, interval part) {
        counters[thread].count(x, part, slots, prepare);
    });
}

/// Counts every channel of `x`. `finder_of` chooses the finder for a channel's plan.
template <std::size_t size, class Plan>
[[gnu::noinline]] void count_each_channel(simd exec, const channels<element_bytes<size>>& x,
                                          bulk_counting bulk,
                                          std::span<const channel_counts<Plan>> targets,
                                          any_finder (*finder_of)(const Plan&)) {
    const std::size_t slots = most_slots(targets);
    if (x.are_interleaved()) {
        count_interleaved(exec, x, slots, [&](std::size_t channel, channel_counter& own) {
            own = {finder_of(*targets[channel].plan), targets[channel].slots.data()};
        });
        return;
    }
    const std::size_t parts = count_channel_parts(exec, x);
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
