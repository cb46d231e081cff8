#pragma once

// The kernels that give a result for each channel.

#include <cstddef>
#include <vector>

#include <assay/backend/scalar/census.hpp>
#include <assay/backend/scalar/histogram.hpp>
#include <assay/backend/scalar/range.hpp>
#include <assay/core/channels.hpp>
#include <assay/rules/tally.hpp>

namespace assay::detail {

template <class T>
std::vector<value_range<T>> find_range(scalar exec, const channels<T>& x, range_filter filter) {
    std::vector<value_range<T>> ranges(x.count);
    for (std::size_t channel = 0; channel < x.count; ++channel) {
        ranges[channel] = find_range(exec, x[channel], filter);
    }
    return ranges;
}

template <class T>
std::vector<census<T>> take_census(scalar exec, const channels<T>& x) {
    std::vector<census<T>> totals(x.count);
    for (std::size_t channel = 0; channel < x.count; ++channel) {
        totals[channel] = take_census(exec, x[channel]);
    }
    return totals;
}

template <class T, class Plan>
void count_slots(scalar exec, const channels<T>& x, const std::vector<tally<Plan>>& tallies) {
    for (std::size_t channel = 0; channel < x.count; ++channel) {
        count_slots(exec, x[channel], *tallies[channel].plan, tallies[channel].slots);
    }
}

}  // namespace assay::detail
