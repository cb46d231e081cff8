#pragma once

// How the dispatch backend passes counting to its table. backend/kernels.hpp has the contracts.

#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include <assay/backend/dispatch/tag.hpp>

namespace assay::detail {

/// Bools keep their type here, since they have a quicker way of being counted than other bytes.
template <class T>
using counted_t = std::conditional_t<std::same_as<T, bool>, bool, table_t<T>>;

template <class T, class Plan>
void count_slots(dispatch exec, const strided<T>& x, const Plan& plan,
                 std::span<std::uint64_t> slots) {
    using kernels = histogram_kernels<counted_t<T>>;
    call_kernel(exec, &kernels::count_slots, for_table<T, counted_t<T>>(x),
                typename kernels::plan{plan}, slots);
}

template <class T, class Plan>
void count_slots_per_channel(dispatch exec, const channels<T>& x,
                             const std::vector<channel_counts<Plan>>& channel_targets) {
    using kernels = histogram_kernels<counted_t<T>>;
    std::vector<typename kernels::plan> plans;
    std::vector<channel_counts<typename kernels::plan>> targets;
    plans.reserve(channel_targets.size());
    targets.reserve(channel_targets.size());
    for (const channel_counts<Plan>& target : channel_targets) {
        targets.push_back({&plans.emplace_back(*target.plan), target.slots});
    }
    call_kernel(exec, &kernels::count_slots_per_channel, for_table<T, counted_t<T>>(x), targets);
}

}  // namespace assay::detail
