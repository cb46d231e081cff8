#pragma once

#include <concepts>
#include <cstdint>
#include <span>

#include <assay/backend/simd/block_scan.hpp>
#include <assay/backend/simd/threads.hpp>
#include <assay/rules/census.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Hopes for ordinary values, and reads the block again, from cache, if they were not.
template <class T>
census<T> census_of_block(std::span<const T> block) {
    census<T> result = scan_block<scan_for::plain_moments>(block, false);
    if constexpr (real_element<T>) {
        if (!is_finite_value(result.spread.offset)) {
            result = scan_block<scan_for::moments>(block, false);
        }
        const double scale = moment_scale(result.range);
        if (result.zeros == result.range.finite) {
            result.spread.scale = scale;
        } else if (scale != 1) {
            result = scan_block<scan_for::moments>(block, false, scale);
        }
    }
    return result;
}

template <class T>
census<T> take_census(simd exec, const strided<T>& x) {
    return sum_over_runs<census<T>>(
        exec, x, census_block,
        [](std::span<const T> block, std::uint64_t) { return census_of_block(block); });
}

}  // namespace assay::detail::inline ASSAY_TARGET
