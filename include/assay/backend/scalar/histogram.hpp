#pragma once

// The histogram kernels as plain loops. backend/kernels.hpp has their contracts.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <assay/backend/scalar/tag.hpp>
#include <assay/core/channels.hpp>
#include <assay/core/runs.hpp>
#include <assay/rules/histogram/channel_counts.hpp>
#include <assay/rules/summary/value_bounds.hpp>

namespace assay::detail {

template <class T, class Plan>
void count_slots(scalar /*exec*/, const strided<T>& x, const Plan& plan,
                 std::span<std::uint64_t> slots) {
    [[maybe_unused]] value_bounds seen;
    constexpr bool has_bounds = requires { plan.bounds; };
    for_each_element(x, [&](const T& value) {
        ++slots[plan.slot_of(value)];
        if constexpr (has_bounds) {
            seen.add(value);
        }
    });
    if constexpr (has_bounds) {
        if (plan.bounds != nullptr) {
            *plan.bounds += seen;
        }
    }
}

template <class T, class Plan>
void count_slots_per_channel(scalar exec, const channels<T>& x,
                             const std::vector<channel_counts<Plan>>& channel_targets) {
    for (std::size_t channel = 0; channel < x.count; ++channel) {
        count_slots(exec, x[channel], *channel_targets[channel].plan,
                    channel_targets[channel].slots);
    }
}

}  // namespace assay::detail
