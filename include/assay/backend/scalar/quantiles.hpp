#pragma once

// The kernel of exact quantiles as a plain loop. backend/kernels.hpp has its contract.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <assay/backend/scalar/tag.hpp>
#include <assay/core/runs.hpp>
#include <assay/rules/summary/brackets.hpp>

namespace assay::detail {

template <class Ordinal>
void add_candidate(candidate_list<Ordinal>& list, Ordinal ordinal,
                   const std::vector<Ordinal>& common) {
    if (const auto found = std::ranges::find(common, ordinal); found != common.end()) {
        ++list.repeats[static_cast<std::size_t>(found - common.begin())];
    } else if (++list.size <= list.room.size()) {
        list.room[list.size - 1] = ordinal;
    }
}

template <class Bits>
void count_ordinals(scalar /*exec*/, const strided<Bits>& x,
                    const ordinal_pass<ordinal_t<Bits>>& pass) {
    for (const auto& target : pass.targets) {
        *target.candidates = {target.candidates->room, 0};
    }
    for_each_element(x, [&](Bits bits) {
        const auto ordinal = pass.rule.ordinal_of(bits);
        for (const auto& [plan, first_slot, candidates] : pass.targets) {
            if (ordinal > pass.rule.greatest) {
                ++pass.slots[first_slot + plan->nan_slot()];
            } else if (ordinal < plan->low) {
                ++pass.slots[first_slot + plan->below_slot()];
            } else if (std::uint32_t bin = 0; plan->find_bin(ordinal, bin)) {
                ++pass.slots[first_slot + bin];
                add_candidate(*candidates, ordinal, plan->common);
            }
        }
    });
}

}  // namespace assay::detail
