#pragma once

#include <cstdint>
#include <span>

namespace assay::detail {

/// Where one channel's values are counted, and how: by a `bin_plan` or a `cell_rule`.
template <class Plan>
struct channel_counts {
    const Plan* plan = nullptr;
    std::span<std::uint64_t> slots;
};

}  // namespace assay::detail
