#pragma once

#include <cstdint>
#include <span>

#include <assay/backend/scalar/tag.hpp>
#include <assay/core/runs.hpp>
#include <assay/rules/bin_plan.hpp>

namespace assay::detail {

template <class T, class Spacing>
void count_slots(scalar /*exec*/, const strided<T>& x, const bin_plan<T, Spacing>& plan,
                 std::span<std::uint64_t> slots) {
    for_each_element(x, [&](const T& value) { ++slots[plan.rule.slot_of(value)]; });
}

}  // namespace assay::detail
