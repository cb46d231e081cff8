#pragma once

// The destination of one channel's counts, as histogram kernels receive it.

#include <cstdint>
#include <span>

namespace assay::detail {

/// The counters of one channel, and the `bin_plan` or `cell_rule` that assigns values to them.
template <class Plan>
struct channel_counts {
    const Plan* plan = nullptr;
    std::span<std::uint64_t> slots;
};

}  // namespace assay::detail
