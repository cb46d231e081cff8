#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <variant>
#include <vector>

#include <assay/backend/device/histogram_kernel.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// `launch(kernel, least, most)` runs the kernel on that many blocks. `x` is not empty.
template <class T, class Spacing, class Launch>
std::vector<std::uint64_t> count_with(const device& exec, const strided<on_device<T>>& x,
                                      const bin_plan<T, Spacing>& plan, const Launch& launch) {
    using kernel = histogram_kernel<T>;
    std::vector<std::uint64_t> counts(plan.rule.slot_count());
    const auto* const table = std::get_if<search_table>(&plan.method);
    const uploaded_axes axes{exec, x};
    const device_buffer<key_for<T>> cuts{exec,
                                         std::span{plan.cuts.data(), plan.cuts.last_slot() + 1}};
    const device_buffer<std::int32_t> first_slots{
        exec, table != nullptr ? std::span{table->first_slot} : std::span<const std::int32_t>{}};
    const device_buffer<std::uint64_t> totals{exec, counts.size()};
    clear_bytes(exec.stream, totals.data(), counts.size() * sizeof(std::uint64_t));
    launch(kernel{{x.data(), axes.get()},
                  element_locator<T>{plan},
                  cuts.data(),
                  first_slots.data(),
                  totals.data(),
                  static_cast<std::uint32_t>(counts.size())},
           x.size() / kernel::most_per_block + 1,
           x.size() / (tuning::block_threads * tuning::least_per_worker) + 1);
    totals.read(exec, counts);
    return counts;
}

template <class T, class Spacing>
void count_slots(const device& exec, const strided<on_device<T>>& x,
                 const bin_plan<T, Spacing>& plan, std::span<std::uint64_t> slots) {
    if (x.size() > 0) {
        const auto counts = count_with(
            exec, x, plan, [&](const auto& kernel, std::uint64_t least, std::uint64_t most) {
                launch_blocks(exec.stream, kernel, least, most);
            });
        std::transform(slots.begin(), slots.end(), counts.begin(), slots.begin(), std::plus{});
    }
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
