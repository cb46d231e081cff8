#pragma once

// Converts histogram plans to locators, the form that device kernels take. A locator is a copyable
// value with a member `slot_of`, whose tables are in device memory. Where its
// `has_quick_method<T>()` is true, `quick_slot_of` gives the same slots with fewer instructions.

#include <algorithm>
#include <cmath>
#include <concepts>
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

    template <class T>
    [[nodiscard]] ASSAY_DEVICE bool has_quick_method() const {
        return !std::same_as<T, double> && locate.has_formula();
    }

    template <class T>
    [[nodiscard]] ASSAY_DEVICE std::uint32_t quick_slot_of(const T& x) const {
        return static_cast<std::uint32_t>(locate.by_formula(widened(x)));
    }
};

/// Rounds down, and clamps the result to 32 bits. A NaN may give anything.
ASSAY_DEVICE inline std::int32_t floor_to_int(float x) {
#ifdef __CUDA_ARCH__
    return __float2int_rd(x);
#else
    return static_cast<std::int32_t>(std::floor(std::fmin(std::fmax(x, -0x1p31F), 0x1.fffffep30F)));
#endif
}

/// The locator for a `cell_rule`. Its quick method is for floats in linear cells whose numbers fit
/// in 31 bits, and whose width and its inverse are normal floats.
template <class Spacing>
struct cell_locator {
    /// What `quick_slot_of` gives for a stray, a NaN or an infinity.
    static constexpr std::uint32_t undecided_slot = 1U << 31;

    cell_rule<Spacing> rule;
    /// The inverse of the width, or 0 if there is no quick method.
    float scale = 0;

    explicit cell_locator(const cell_rule<Spacing>& given) : rule{given.span, given.abs} {
        const cell_span& span = rule.span;
        if (std::same_as<Spacing, linear> && std::abs(span.level + least_exponent) <= 126 &&
            span.first > -(1 << 30) && span.last < (1 << 30)) {
            scale = std::ldexp(1.0F, -span.level - least_exponent);
        }
    }

    template <class T>
    [[nodiscard]] ASSAY_DEVICE std::size_t slot_of(const T& x) const {
        return rule.slot_of(x);
    }

    template <class T>
    [[nodiscard]] ASSAY_DEVICE bool has_quick_method() const {
        return std::same_as<widened_t<T>, float> && scale > 0;
    }

    template <class T>
    [[nodiscard]] ASSAY_DEVICE std::uint32_t quick_slot_of([[maybe_unused]] const T& x) const {
        if constexpr (std::same_as<widened_t<T>, float> && std::same_as<Spacing, linear>) {
            const auto value = from_bits<float>(bits_of(widened(x)) &
                                                (rule.abs ? float_layout<float>::magnitude : -1));
            // The product of a tiny negative value may be -0, so a negative value's cell is limited
            // too.
            const float scaled = value * scale;
            const std::uint32_t index = static_cast<std::uint32_t>(floor_to_int(
                                            value < 0 ? std::fmin(scaled, -1.0F) : scaled)) -
                                        static_cast<std::uint32_t>(rule.span.first);
            const std::uint32_t slot =
                value == 0 ? static_cast<std::uint32_t>(rule.zero_slot()) : index + 1;
            return index >= static_cast<std::uint32_t>(rule.span.size()) || std::isnan(value)
                       ? undecided_slot
                       : slot;
        } else {
            return 0;
        }
    }

    /// Returns the slot for which `quick_slot_of` gave `found`.
    template <class T>
    [[nodiscard]] ASSAY_DEVICE_RARE std::uint32_t decided(std::uint32_t found, T x) const {
        return found == undecided_slot ? static_cast<std::uint32_t>(rule.slot_of(x)) : found;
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

template <class Spacing>
struct uploaded_plans<cell_rule<Spacing>> {
    std::vector<cell_locator<Spacing>> locators;

    uploaded_plans(const device& /*on*/,
                   std::span<const channel_counts<cell_rule<Spacing>>> targets) {
        for (const auto& one : targets) {
            locators.emplace_back(*one.plan);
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
