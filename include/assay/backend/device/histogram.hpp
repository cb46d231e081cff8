#pragma once

// How the device backend sizes and launches its two histogram kernels. backend/kernels.hpp has the
// contracts, and the folder histogram/ has the kernels and the memory that they use.

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <assay/backend/device/histogram/kernel.hpp>
#include <assay/backend/device/histogram/plans.hpp>
#include <assay/backend/device/histogram/totals.hpp>
#include <assay/backend/device/runtime/launch.hpp>
#include <assay/backend/device/summary.hpp>
#include <assay/core/channels.hpp>
#include <assay/rules/histogram/channel_counts.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Adds the counts of `x`, which must not be empty, to `into`. `launch(kernel, least, most)` must
/// run the kernel on `least` to `most` blocks; it is a parameter so that a test can supply host
/// threads.
template <class T, class Plan, class Launch>
void count_with(const device& exec, const strided<on_device<T>>& x,
                const channel_counts<Plan>& into, const Launch& launch) {
    const std::span<const channel_counts<Plan>> targets{&into, 1};
    const auto slots = static_cast<std::uint32_t>(into.slots.size());
    const uploaded_axes axes{exec, x};
    const uploaded_plans<Plan> plans{exec, targets};
    device_totals totals{exec, 1, slots};
    using locator = typename decltype(plans.locators)::value_type;
    launch(histogram_kernel<T, locator>{axes.elements(x.data()), plans.locators.front(),
                                        totals.data(), slots, count_copies(slots, 1)},
           x.size() / most_per_block + 1,
           x.size() / (tuning::block_threads * tuning::least_per_worker) + 1);
    totals.add_to(exec, targets);
}

/// Adds the counts of each channel of `x`, which must not be empty, to its target, in one launch.
/// `launch` is called with `least` equal to `most`, and must use exactly that many blocks.
template <class T, class Plan, class Launch>
void count_with(const device& exec, const channels<on_device<T>>& x,
                std::span<const channel_counts<Plan>> targets, const Launch& launch) {
    const auto slots = static_cast<std::uint32_t>(most_slots(targets));
    // A block takes as many interleaved channels as fit in shared memory. If not even one fits, the
    // counts go to global memory, which sets no limit.
    std::uint32_t group = 1;
    while (x.are_interleaved() && group < std::min(x.count, tuning::most_grouped_channels) &&
           (2 * group * slots <= tuning::most_shared_counts || count_copies(slots, 1) == 0)) {
        group *= 2;
    }
    const std::uint64_t groups = (x.count + group - 1) / group;
    const std::uint64_t blocks_per_group =
        std::max(
            x.first.size() / most_per_block,
            std::min(x.first.size() * group / (tuning::block_threads * tuning::least_per_worker),
                     tuning::channel_blocks / groups)) +
        1;
    const uploaded_axes axes{exec, x.first};
    const uploaded_plans<Plan> plans{exec, targets};
    using locator = typename decltype(plans.locators)::value_type;
    const device_buffer<locator> locators{exec, plans.locators};
    device_totals totals{exec, x.count, slots};
    launch(channel_kernel<T, locator>{axes.elements(x.first.data()), x.stride,
                                      static_cast<std::uint32_t>(x.count), group, locators.data(),
                                      totals.data(), slots, count_copies(slots, group)},
           groups * blocks_per_group, groups * blocks_per_group);
    totals.add_to(exec, targets);
}

template <class T, class Plan>
void count_slots(const device& exec, const strided<on_device<T>>& x, const Plan& plan,
                 std::span<std::uint64_t> slots) {
    if constexpr (requires { plan.bounds; }) {
        if (plan.bounds != nullptr) {  // the counting kernel does not find these itself
            *plan.bounds += find_value_range(exec, x, {}).bounds;
        }
    }
    if (x.size() > 0) {
        count_with(exec, x, channel_counts<Plan>{&plan, slots}, launch_on{exec});
    }
}

template <class T, class Plan>
void count_slots_per_channel(const device& exec, const channels<on_device<T>>& x,
                             const std::vector<channel_counts<Plan>>& targets) {
    if (x.total() > 0) {
        count_with(exec, x, std::span{targets}, launch_on{exec});
    }
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
