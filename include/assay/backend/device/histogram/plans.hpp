#pragma once

// Converts histogram plans to locators, the form that device kernels take. A locator is a copyable
// value with a member `slot_of`, whose tables are in device memory.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <assay/backend/device/runtime/memory.hpp>
#include <assay/rules/histogram/cells.hpp>
#include <assay/rules/histogram/channel_counts.hpp>
#include <assay/rules/histogram/locate.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// The locator for a `bin_plan`.
template <class Number>
struct plan_locator {
    element_locator<Number> locate;
    const on_device<key_for<Number>>* cuts;
    const on_device<std::int32_t>* first_slots;

    template <class T>
    [[nodiscard]] ASSAY_DEVICE std::int32_t slot_of(const T& x) const {
        return locate(widened(x), raw(cuts), raw(first_slots));
    }
};

/// Copies `parts` end to end into one buffer on the device, in one transfer. Several parts are
/// joined on the host first; a single one is uploaded from where it lies.
template <class T>
device_buffer<T> upload_end_to_end(const device& on, const std::vector<std::span<const T>>& parts) {
    if (parts.size() == 1) {
        return {on, parts.front()};
    }
    std::vector<T> all;
    for (const std::span<const T> part : parts) {
        all.insert(all.end(), part.begin(), part.end());
    }
    return {on, all};
}

/// Makes `locators`, one for each channel, and owns the device memory that they point to. It must
/// live until the kernel that uses them has been launched.
template <class Plan>
struct uploaded_plans;

/// A `cell_rule` has no tables, so it is its own locator.
template <class Spacing>
struct uploaded_plans<cell_rule<Spacing>> {
    std::vector<cell_rule<Spacing>> locators;

    uploaded_plans(const device& /*on*/,
                   std::span<const channel_counts<cell_rule<Spacing>>> targets) {
        for (const auto& one : targets) {
            locators.push_back(*one.plan);
        }
    }
};

template <class Number, class Spacing>
struct uploaded_plans<bin_plan<Number, Spacing>> {
    device_buffer<key_for<Number>> cuts;
    device_buffer<std::int32_t> first_slots;
    std::vector<plan_locator<Number>> locators;

    uploaded_plans(const device& on,
                   std::span<const channel_counts<bin_plan<Number, Spacing>>> targets) {
        std::vector<std::span<const key_for<Number>>> cut_lists;
        std::vector<std::span<const std::int32_t>> tables;
        for (const auto& one : targets) {
            cut_lists.emplace_back(one.plan->cuts.data(), one.plan->cuts.last_slot() + 1);
            const auto* const search = one.plan->method.template get_if<search_table>();
            tables.push_back(search == nullptr ? std::span<const std::int32_t>{}
                                               : std::span{search->first_slot});
        }
        cuts = upload_end_to_end(on, cut_lists);
        first_slots = upload_end_to_end(on, tables);

        const on_device<key_for<Number>>* next_cuts = cuts.data();
        const on_device<std::int32_t>* next_table = first_slots.data();
        for (std::size_t i = 0; i < targets.size(); ++i) {
            locators.push_back({element_locator<Number>{*targets[i].plan}, next_cuts, next_table});
            next_cuts += cut_lists[i].size();
            next_table += tables[i].size();
        }
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
