#pragma once

#include <cstdint>
#include <span>

#include <assay/backend/scalar/tag.hpp>
#include <assay/core/runs.hpp>

namespace assay::detail {

/// `plan` is a `bin_plan` or a `cell_rule`.
template <class T, class Plan>
void count_slots(scalar /*exec*/, const strided<T>& x, const Plan& plan,
                 std::span<std::uint64_t> slots) {
    for_each_element(x, [&](const T& value) { ++slots[plan.slot_of(value)]; });
}

}  // namespace assay::detail
