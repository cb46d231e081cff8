#pragma once

// The dense gather, which copies one feature at a time. A feature's segments all have one length,
// so the way to copy them is chosen once, and no branch depends on a range's length.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <assay/backend/simd/gather/dense_column.hpp>
#include <assay/backend/simd/gather/moves.hpp>
#include <assay/backend/simd/gather/sorted_column.hpp>
#include <assay/rules/gather/plans.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The longest segment that `move_segments` copies.
inline constexpr std::size_t most_moved_bytes = 256;

/// Fills a packed column whose segments have `bytes` bytes, at least `half`. It doubles `half`
/// until two moves of that size cover a segment. One whose range does not match is copied from a
/// block of zeros, which avoids a branch.
template <std::size_t half, class Index>
range_counts move_segments(const dense_column<Index, no_keys>& column, std::size_t bytes) {
    if constexpr (2 * half < most_moved_bytes) {
        if (bytes > 2 * half) {
            return move_segments<2 * half>(column, bytes);
        }
    }
    alignas(64) static constexpr std::array<std::byte, 2 * half> zeros{};
    const auto data = std::bit_cast<std::uintptr_t>(column.plan.data.data);
    return column.for_each_packed_segment([data, bytes](std::byte* segment, std::uint64_t offset,
                                                        bool matches) {
        const auto blank = std::bit_cast<std::uintptr_t>(zeros.data());
        const std::uintptr_t from = blank + ((data + offset - blank) & -std::uintptr_t{matches});
        move_both_ends<half>(segment, std::bit_cast<const void*>(from), bytes);
    });
}

/// Fills the segments of a column in the order of the data, and counts its ranges.
template <class Index>
range_counts fill_column(const dense_column<Index, no_keys>& column, keyed_place* /*scratch*/) {
    const std::size_t bytes =
        static_cast<std::size_t>(column.target().length) * column.plan.data.row_size;
    if (bytes <= most_moved_bytes && column.is_packed()) {
        return move_segments<1>(column, bytes);
    }
    return column.copy_or_clear([&](const row_segment<std::byte>& segment, range from) {
        move_rows(segment, column.plan.data, from.start);
    });
}

/// Gathers the examples `part`, a tile at a time, and adds to each feature's counts of empty and
/// mismatched ranges. The additions are atomic, so threads may run other parts meanwhile.
template <class Index, class Keys>
void gather_dense_part(const dense_plan<Index, Keys>& plan, interval part, keyed_place* scratch) {
    for (std::size_t first = 0; first < plan.features.size(); first += tuning::tile_features) {
        const std::size_t features = std::min(tuning::tile_features, plan.features.size() - first);
        std::array<range_counts, tuning::tile_features> totals{};
        for (std::uint64_t top = part.begin; top < part.end; top += tuning::tile_examples) {
            const interval tile{top, std::min(top + tuning::tile_examples, part.end)};
            for (std::size_t f = 0; f < features; ++f) {
                const range_counts counts =
                    fill_column(dense_column<Index, Keys>{plan, first + f, tile}, scratch);
                totals[f].empty += counts.empty;
                totals[f].matched += counts.matched;
            }
        }
        for (std::size_t f = 0; f < features; ++f) {
            std::atomic_ref{plan.features[first + f].empty} += totals[f].empty;
            std::atomic_ref{plan.features[first + f].mismatched} +=
                part.size() - totals[f].empty - totals[f].matched;
        }
    }
}

}  // namespace assay::detail::inline ASSAY_TARGET
