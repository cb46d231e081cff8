#pragma once

// Converts histogram plans to locators, the form that device kernels take. A locator is a copyable
// value with a member `slot_of`, whose tables are in device memory.

#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>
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
        std::vector<key_for<Number>> all_cuts;
        std::vector<std::int32_t> all_slots;
        std::vector<std::pair<std::size_t, std::size_t>> starts;
        for (const auto& one : targets) {
            const cut_list<key_for<Number>>& own = one.plan->cuts;
            starts.emplace_back(all_cuts.size(), all_slots.size());
            all_cuts.insert(all_cuts.end(), own.data(), own.data() + own.last_slot() + 1);
            if (const auto* const table = std::get_if<search_table>(&one.plan->method)) {
                all_slots.insert(all_slots.end(), table->first_slot.begin(),
                                 table->first_slot.end());
            }
        }
        cuts = {on, all_cuts};
        first_slots = {on, all_slots};
        for (std::size_t i = 0; i < targets.size(); ++i) {
            locators.push_back({element_locator<Number>{*targets[i].plan},
                                cuts.data() + starts[i].first,
                                first_slots.data() + starts[i].second});
        }
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
