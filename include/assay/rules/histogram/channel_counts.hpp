#pragma once

// The destination of one channel's counts, as histogram kernels receive it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace assay::detail {

/// The counters of one channel, and the `bin_plan` or `cell_rule` that assigns values to them.
template <class Plan>
struct channel_counts {
    const Plan* plan = nullptr;
    std::span<std::uint64_t> slots;
};

/// The greatest number of slots that any of the channels has, or 0 if there are no channels.
template <class Plan>
std::size_t most_slots(std::span<const channel_counts<Plan>> targets) {
    std::size_t most = 0;
    for (const channel_counts<Plan>& target : targets) {
        most = std::max(most, target.slots.size());
    }
    return most;
}

}  // namespace assay::detail
