#pragma once

// Makes the locators of histogram plans, and copies their tables to the device.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <assay/backend/device/histogram/locators.hpp>
#include <assay/rules/histogram/channel_counts.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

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

template <class Spacing>
struct uploaded_plans<cell_rule<Spacing>> {
    using locator = cell_locator<Spacing>;

    std::vector<locator> locators;

    uploaded_plans(const device& /*on*/,
                   std::span<const channel_counts<cell_rule<Spacing>>> targets) {
        locators.reserve(targets.size());
        for (const auto& one : targets) {
            locators.emplace_back(*one.plan);
        }
    }
};

template <class Number, class Spacing>
struct uploaded_plans<bin_plan<Number, Spacing>> {
    using quick_method = typename decltype(bin_plan<Number, Spacing>::method)::first;
    using locator = plan_locator<Number, quick_method>;

    device_buffer<key_for<Number>> cuts;
    device_buffer<std::int32_t> first_slots;
    std::vector<locator> locators;

    uploaded_plans(const device& on,
                   std::span<const channel_counts<bin_plan<Number, Spacing>>> targets) {
        const auto is_quick = [](const channel_counts<bin_plan<Number, Spacing>>& one) {
            return one.plan->method.template get_if<quick_method>() != nullptr;
        };
        std::vector<std::span<const key_for<Number>>> cut_lists;
        std::vector<std::span<const std::int32_t>> tables;
        for (const auto& one : targets) {
            const bool needs_cuts = !std::same_as<quick_method, exact_formula> || !is_quick(one);
            cut_lists.emplace_back(one.plan->cuts.data(),
                                   needs_cuts ? one.plan->cuts.last_slot() + 1 : 0);
            const auto* const search = one.plan->method.template get_if<search_table>();
            tables.push_back(search == nullptr ? std::span<const std::int32_t>{}
                                               : std::span{search->first_slot});
        }
        cuts = upload_end_to_end(on, cut_lists);
        first_slots = upload_end_to_end(on, tables);

        const on_device<key_for<Number>>* next_cuts = cuts.data();
        const on_device<std::int32_t>* next_table = first_slots.data();
        locators.reserve(targets.size());
        for (std::size_t i = 0; i < targets.size(); ++i) {
            locators.push_back({element_locator<Number>{*targets[i].plan}, is_quick(targets[i]),
                                next_cuts, next_table});
            next_cuts += cut_lists[i].size();
            next_table += tables[i].size();
        }
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
