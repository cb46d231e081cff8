#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <assay/backend/simd/cell_finders.hpp>
#include <assay/backend/simd/copied_counters.hpp>
#include <assay/backend/simd/count_by_value.hpp>
#include <assay/backend/simd/counting.hpp>
#include <assay/backend/simd/locators.hpp>
#include <assay/backend/simd/threads.hpp>
#include <assay/core/buffer.hpp>
#include <assay/rules/bin_plan.hpp>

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

/// The counters that each of `parts` threads needs for `size` elements at a time. With them made,
/// counting cannot fail.
template <class T>
class thread_counters {
public:
    thread_counters(std::size_t parts, std::uint64_t size, [[maybe_unused]] std::size_t slots) {
        if constexpr (few_valued<T>) {
            if (size >= value_counters<T>::least_that_pays) {
                by_value_ = make_buffer<value_counters<T>>(parts);
                return;
            }
        }
        if (has_copies && copied_counters::pay(size, slots)) {
            copied_ = make_buffer<copied_counters>(parts);
        }
    }

    /// `plan` is a `bin_plan` or a `cell_rule`, with no more slots than the constructor was told.
    template <class Plan>
    void count(std::size_t thread, const strided<T>& x, interval part, const Plan& plan,
               std::span<std::uint64_t> slots) const {
        with_finder<T>(plan, [&](const auto& finder) {
            const direct_counter<T> direct{finder, slots.size()};
            if constexpr (few_valued<T>) {
                if (by_value_) {
                    by_value_[thread].count(x, part, finder, slots);
                    return;
                }
            }
            if constexpr (has_copies) {
                if (copied_) {
                    count_in_copies(copied_[thread], x, part, {finder, slots.size()},
                                    {finder, slots.size()}, direct, slots);
                    return;
                }
            }
            count_directly(x, part, direct, slots);
        });
    }

private:
    /// Bytes are counted by value long before copies would pay.
    static constexpr bool has_copies = sizeof(T) > 1;

    static void count_in_copies(copied_counters& counters, const strided<T>& x, interval part,
                                const copied_counters::counter_of<T, 1>& singly,
                                const copied_counters::counter_of<T, 2>& in_pairs,
                                const direct_counter<T>& rest, std::span<std::uint64_t> slots) {
        if (copied_counters::pay(part.size() / 2, slots.size() * slots.size())) {
            counters.count<2>(x, part, in_pairs, rest, slots);
        } else {
            counters.count<1>(x, part, singly, rest, slots);
        }
    }

    buffer<value_counters<std::conditional_t<few_valued<T>, T, bool>>> by_value_;
    buffer<copied_counters> copied_;
};

template <class T, class Plan>
void count_slots(simd exec, const strided<T>& x, const Plan& plan, std::span<std::uint64_t> slots) {
    const std::size_t parts = count_parts(
        exec, x.size(), std::max<std::uint64_t>(tuning::least_per_thread, slots.size()));
    const thread_counters<T> counters{parts, x.size() / parts, slots.size()};
    count_parts_into(slots, parts, x.size(), [&](std::size_t index, interval part, auto own) {
        counters.count(index, x, part, plan, own);
    });
}

}  // namespace assay::detail::inline ASSAY_TARGET
