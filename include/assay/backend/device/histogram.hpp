#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <assay/backend/device/histogram/kernel.hpp>
#include <assay/backend/device/histogram/plans.hpp>
#include <assay/core/channels.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Counts on the device, and once that has succeeded adds to the tallies.
class device_totals {
public:
    device_totals(const device& on, std::size_t channels, std::size_t slots)
        : counts_(channels * slots), slots_{slots}, memory_{on, counts_.size()} {
        clear_bytes(on.stream, memory_.data(), counts_.size() * sizeof(std::uint64_t));
    }

    [[nodiscard]] on_device<std::uint64_t>* data() const { return memory_.data(); }

    template <class Plan>
    void add_to(const device& on, std::span<const channel_counts<Plan>> channel_targets) {
        memory_.read(on, counts_);
        for (std::size_t channel = 0; channel < channel_targets.size(); ++channel) {
            const std::span<std::uint64_t> to = channel_targets[channel].slots;
            std::transform(to.begin(), to.end(), &counts_[channel * slots_], to.begin(),
                           std::plus{});
        }
    }

private:
    std::vector<std::uint64_t> counts_;
    std::size_t slots_;
    device_buffer<std::uint64_t> memory_;
};

/// `launch(kernel, least, most)` runs the kernel on that many blocks. `x` is not empty.
template <class T, class Plan, class Launch>
void count_with(const device& exec, const strided<on_device<T>>& x,
                const channel_counts<Plan>& into, const Launch& launch) {
    const std::span<const channel_counts<Plan>> channel_targets{&into, 1};
    const auto slots = static_cast<std::uint32_t>(into.slots.size());
    const uploaded_axes axes{exec, x};
    const uploaded_plans<Plan> plans{exec, channel_targets};
    device_totals totals{exec, 1, slots};
    using locator = typename decltype(plans.locators)::value_type;
    launch(histogram_kernel<T, locator>{{x.data(), axes.get()},
                                        plans.locators.front(),
                                        totals.data(),
                                        slots,
                                        count_copies(slots, 1)},
           x.size() / most_per_block + 1,
           x.size() / (tuning::block_threads * tuning::least_per_worker) + 1);
    totals.add_to(exec, channel_targets);
}

/// The same for each channel, in one launch. `launch` must use exactly `least` blocks.
template <class T, class Plan, class Launch>
void count_with(const device& exec, const channels<on_device<T>>& x,
                std::span<const channel_counts<Plan>> channel_targets, const Launch& launch) {
    std::uint32_t slots = 0;
    for (const channel_counts<Plan>& one : channel_targets) {
        slots = std::max(slots, static_cast<std::uint32_t>(one.slots.size()));
    }
    std::uint32_t group = 1;
    while (x.are_interleaved() && group < std::min(x.count, tuning::most_grouped_channels) &&
           (2 * group * slots <= tuning::most_shared_counts || count_copies(slots, 1) == 0)) {
        group *= 2;
    }
    const std::uint64_t groups = (x.count + group - 1) / group;
    const std::uint64_t shares =
        std::max(
            x.first.size() / most_per_block,
            std::min(x.first.size() * group / (tuning::block_threads * tuning::least_per_worker),
                     tuning::channel_blocks / groups)) +
        1;
    const uploaded_axes axes{exec, x.first};
    const uploaded_plans<Plan> plans{exec, channel_targets};
    using locator = typename decltype(plans.locators)::value_type;
    const device_buffer<locator> locators{exec, plans.locators};
    device_totals totals{exec, x.count, slots};
    launch(channel_kernel<T, locator>{{x.first.data(), axes.get()},
                                      x.stride,
                                      static_cast<std::uint32_t>(x.count),
                                      group,
                                      locators.data(),
                                      totals.data(),
                                      slots,
                                      count_copies(slots, group)},
           groups * shares, groups * shares);
    totals.add_to(exec, channel_targets);
}

struct launch_on {
    const device& exec;

    template <class Kernel>
    void operator()(const Kernel& kernel, std::uint64_t least, std::uint64_t most) const {
        launch_blocks(exec.stream, kernel, least, most);
    }
};

template <class T, class Plan>
void count_slots(const device& exec, const strided<on_device<T>>& x, const Plan& plan,
                 std::span<std::uint64_t> slots) {
    if (x.size() > 0) {
        count_with(exec, x, channel_counts<Plan>{&plan, slots}, launch_on{exec});
    }
}

template <class T, class Plan>
void count_slots_per_channel(const device& exec, const channels<on_device<T>>& x,
                             const std::vector<channel_counts<Plan>>& channel_targets) {
    if (x.total() > 0) {
        count_with(exec, x, std::span{channel_targets}, launch_on{exec});
    }
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
