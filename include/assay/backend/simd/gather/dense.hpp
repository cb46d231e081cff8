#pragma once

// The dense gather, which copies one feature at a time. A feature's segments all have one length,
// so the way to copy them is chosen once, and no branch depends on a range's length.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <assay/backend/simd/gather/dense_column.hpp>
#include <assay/backend/simd/gather/moves.hpp>
#include <assay/backend/simd/gather/sorted_column.hpp>
#include <assay/rules/gather/plans.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The longest segment that `move_segments` copies.
inline constexpr std::size_t most_moved_bytes = 256;

/// Fills a packed column whose segments have `bytes` bytes, at least `half`. It doubles `half`
/// until two moves of that size cover a segment. One whose range does not match is copied from a
/// block of zeros, which avoids a branch. `known_size` is as for `for_each_packed_segment`.
template <std::size_t known_size, std::size_t half = known_size, class Index>
range_counts move_segments(const dense_column<Index, no_keys>& column, std::size_t bytes) {
    if constexpr (2 * half < most_moved_bytes) {
        if (bytes > 2 * half) {
            return move_segments<known_size, 2 * half>(column, bytes);
        }
    }
    alignas(64) static constexpr std::array<std::byte, 2 * half> zeros{};
    return column.template for_each_packed_segment<known_size>(
        is_worth_prefetching(column.plan.data),
        [more = bytes - half](std::byte* segment, std::uintptr_t own, bool matches) {
            const auto blank = std::bit_cast<std::uintptr_t>(zeros.data());
            const std::uintptr_t from = blank + ((own - blank) & -std::uintptr_t{matches});
            move_both_ends<half>(segment, std::bit_cast<const void*>(from), more);
        });
}

/// Fills a packed column whose segments are longer. Each is written one turn late, so that the next
/// range can be prefetched meanwhile.
template <class Index>
range_counts move_long_segments(const dense_column<Index, no_keys>& column, std::size_t bytes) {
    std::byte* to = nullptr;
    const std::byte* from = nullptr;
    const bool prefetches = is_far(column.plan.data);
    const auto write_waiting = [&](const std::byte* next) {
        if (from != nullptr) {
            move_before(to, from, bytes, prefetches ? next : nullptr);
        } else if (to != nullptr) {
            std::memset(to, 0, bytes);
        }
    };
    const range_counts counts = column.template for_each_packed_segment<0>(
        false, [&](std::byte* segment, std::uintptr_t own, bool matches) {
            const std::byte* const next = matches ? std::bit_cast<const std::byte*>(own) : nullptr;
            write_waiting(next);
            to = segment;
            from = next;
        });
    write_waiting(nullptr);
    return counts;
}

/// Fills the segments of a column in the order of the data, and counts its ranges.
template <class Index>
range_counts fill_column(const dense_column<Index, no_keys>& column, keyed_place* /*scratch*/) {
    const data_rows<std::byte>& data = column.plan.data;
    if (!column.is_packed()) {
        return column.copy_or_clear([&](const row_segment<std::byte>& segment, range from) {
            move_rows(segment, data, from.start);
        });
    }
    const std::size_t bytes = static_cast<std::size_t>(column.target().length) * data.row_size;
    if (bytes > most_moved_bytes) {
        return move_long_segments(column, bytes);
    }
    // The loop is so short that multiplying by the size of a row would slow it by up to a tenth.
    switch (data.row_size) {
        case 1: return move_segments<1>(column, bytes);
        case 2: return move_segments<2>(column, bytes);
        case 4: return move_segments<4>(column, bytes);
        case 8: return move_segments<8>(column, bytes);
        default: return move_segments<0, 2>(column, bytes);
    }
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
