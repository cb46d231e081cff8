#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <span>

#include <assay/backend/scalar/range.hpp>
#include <assay/backend/scalar/tag.hpp>
#include <assay/core/numbers.hpp>
#include <assay/core/runs.hpp>
#include <assay/rules/census.hpp>

namespace assay::detail {

template <class T>
census<T> census_of_block(scalar exec, std::span<const T> block) {
    census<T> result;
    result.range = find_range(exec, strided<T>{block.data(), block.size()}, {});
    if (result.range.finite == 0) {
        return result;
    }
    const exact_t<T> origin = exact_value(*std::find_if(block.begin(), block.end(), is_finite<T>));
    const double scale = moment_scale(result.range);
    deviation_sums sums;
    for (const T& value : block) {
        if (is_finite(value)) {
            sums.add(value, origin, scale);
            result.zeros += exact_value(value) == 0 ? 1U : 0U;
        }
    }
    result.spread = moments::of_block(result.range.finite, origin, scale, sums);
    return result;
}

template <class T>
census<T> take_census(scalar exec, const strided<T>& x) {
    census<T> total;
    for_each_run(x, {0, x.size()}, census_block, [&](std::span<const T> block, std::uint64_t) {
        total += census_of_block(exec, block);
    });
    return total;
}

}  // namespace assay::detail
