#pragma once

// How the device backend launches histograms. backend/kernels.hpp has the contracts, and the folder
// histogram/ has the kernels and the memory that they use.

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include <assay/backend/device/histogram/plans.hpp>
#include <assay/backend/device/histogram/sources.hpp>
#include <assay/backend/device/histogram/totals.hpp>
#include <assay/core/channels.hpp>
#include <assay/rules/histogram/channel_counts.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Counts a source of `size` items in each channel, waits, and adds to `slots_of(channel)`. If no
/// count can need more than 32 bits, only those cross the bus.
template <class Source, class SlotsOf>
void count_source(const device& exec, workspace& memory, const counting_layout& layout,
                  std::uint64_t size, const Source& source, const SlotsOf& slots_of) {
    const auto count_as = [&]<class Word>(std::type_identity<Word>) {
        const std::span<const Word> totals = totals_of<Word>(
            exec, memory, std::size_t{layout.grid.channels} * layout.slots,
            [&](on_device<std::uint64_t>* to) {
                launch_blocks(exec.stream, counting_kernel<Source>{source, layout, to},
                              layout.blocks());
            });
        for (std::size_t channel = 0; channel < layout.grid.channels; ++channel) {
            add_totals(slots_of(channel), &totals[channel * layout.slots]);
        }
    };
    size >> 32 == 0 ? count_as(std::type_identity<std::uint32_t>{})
                    : count_as(std::type_identity<std::uint64_t>{});
}

template <class T, class Plan>
void count_slots(const device& exec, const strided<on_device<T>>& x, const Plan& plan,
                 std::span<std::uint64_t> slots) {
    if (x.size() == 0) {
        return;
    }
    const channel_counts<Plan> target{&plan, slots};
    const uploaded_elements<T> elements{exec, x};
    const uploaded_plans<Plan> plans{exec, {&target, 1}};
    using locator = typename uploaded_plans<Plan>::locator;
    const auto layout =
        counting_layout::of(channel_work{x.size()}, static_cast<std::uint32_t>(slots.size()));
    const auto all_slots = [&](std::size_t) { return slots; };
    workspace memory{exec};
    if constexpr (requires { plan.bounds; }) {
        const auto bounds = memory.results<value_bounds>(layout.blocks());
        const bounded_source<T, locator> source{elements.get(), plans.locators[0], bounds.address};
        count_source(exec, memory, layout, x.size(), source, all_slots);
        for (std::size_t i = 0; plan.bounds != nullptr && i < bounds.values.size(); ++i) {
            *plan.bounds += bounds.values[i];
        }
    } else {
        const value_source<T, locator> source{{}, elements.get(), plans.locators[0]};
        count_source(exec, memory, layout, x.size(), source, all_slots);
    }
}

template <class T, class Plan>
void count_slots_per_channel(const device& exec, const channels<on_device<T>>& x,
                             const std::vector<channel_counts<Plan>>& targets) {
    if (x.total() == 0) {
        return;
    }
    const uploaded_elements<T> elements{exec, x};
    const uploaded_plans<Plan> plans{exec, targets};
    using locator = typename uploaded_plans<Plan>::locator;
    const device_buffer<locator> locators{exec, plans.locators};
    const auto layout =
        counting_layout::of(work_of(x), static_cast<std::uint32_t>(most_slots<Plan>(targets)));
    workspace memory{exec};
    count_source(exec, memory, layout, x.first.size(),
                 channel_source<T, locator>{{}, elements.get(), locators.data()},
                 [&](std::size_t channel) { return targets[channel].slots; });
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
