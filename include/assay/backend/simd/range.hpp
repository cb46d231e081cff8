#pragma once

#include <cstdint>
#include <span>

#include <assay/backend/simd/block_scan.hpp>
#include <assay/backend/simd/threads.hpp>
#include <assay/rules/value_range.hpp>

namespace assay::detail::inline ASSAY_TARGET {

template <class T>
value_range<T> find_range(simd exec, const strided<T>& x, range_filter filter) {
    return sum_over_runs<value_range<T>>(
        exec, x, tuning::range_block, [filter](std::span<const T> block, std::uint64_t) {
            return filter.positive ? scan_block<scan_for::positive_range>(block, filter.abs).range
                                   : scan_block<scan_for::range>(block, filter.abs).range;
        });
}

}  // namespace assay::detail::inline ASSAY_TARGET
