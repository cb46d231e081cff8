#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>
#include <vector>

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

template <class T, class Finder>
void count_found_slots(const strided<T>& x, std::size_t parts, const Finder& finder,
                       std::span<std::uint64_t> slots) {
    // Small integers come here only in small numbers, so they do without the second kernel.
    const bool copied = !small_integer<T> && slots.size() <= tuning::most_copied_slots &&
                        x.size() / parts >= slots.size() * tuning::least_per_copied_slot;
    const auto counters = copied ? make_buffer<copied_counters>(parts) : nullptr;
    count_parts_into(slots, parts, x.size(),
                     [&]([[maybe_unused]] std::size_t index, interval part, auto own) {
                         if constexpr (!small_integer<T>) {
                             if (copied) {
                                 counters[index].count(x, part, finder, own);
                                 return;
                             }
                         }
                         count_directly(x, part, finder, own);
                     });
}

template <class T, class Spacing>
void count_slots(simd exec, const strided<T>& x, const bin_plan<T, Spacing>& plan,
                 std::span<std::uint64_t> slots) {
    const std::size_t parts = count_parts(
        exec, x.size(), std::max<std::uint64_t>(tuning::least_per_thread, slots.size()));
    if constexpr (small_integer<T>) {
        const std::uint64_t entries = std::max(value_counters<T>::patterns, slots.size());
        if (x.size() / parts >= entries * tuning::least_per_value) {
            const auto counters = make_buffer<value_counters<T>>(parts);
            count_parts_into(slots, parts, x.size(),
                             [&](std::size_t index, interval part, auto own) {
                                 counters[index].count(x, part, plan.cuts, plan.rule.abs, own);
                             });
            return;
        }
    }
    std::visit(
        [&]<class Method>(const Method& method) {
            count_found_slots(x, parts, slot_finder<T, Method>{plan.rule, method, plan.cuts},
                              slots);
        },
        plan.method);
}

}  // namespace assay::detail::inline ASSAY_TARGET
