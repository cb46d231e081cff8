#pragma once

// How the dispatch backend passes counting to its table. backend/kernels.hpp has the contracts.

#include <cstdint>
#include <span>
#include <vector>

#include <assay/backend/dispatch/tag.hpp>

namespace assay::detail {

template <class T, class Plan>
void count_slots(dispatch exec, const strided<T>& x, const Plan& plan,
                 std::span<std::uint64_t> slots) {
    using kernels = histogram_kernels<table_t<T>>;
    call_kernel(exec, &kernels::count_slots, for_table(x), typename kernels::plan{plan}, slots);
}

template <class T, class Plan>
void count_slots_per_channel(dispatch exec, const channels<T>& x,
                             const std::vector<channel_counts<Plan>>& channel_targets) {
    using kernels = histogram_kernels<table_t<T>>;
    std::vector<typename kernels::plan> plans;
    std::vector<channel_counts<typename kernels::plan>> targets;
    plans.reserve(channel_targets.size());
    targets.reserve(channel_targets.size());
    for (const channel_counts<Plan>& target : channel_targets) {
        targets.push_back({&plans.emplace_back(*target.plan), target.slots});
    }
    call_kernel(exec, &kernels::count_slots_per_channel, for_table(x), targets);
}

}  // namespace assay::detail
