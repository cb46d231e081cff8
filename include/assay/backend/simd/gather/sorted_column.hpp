#pragma once

// Fills one column of a dense gather in the order of its sort keys. Short ranges are ranked
// (key_ranks.hpp), and long ones are sorted (key_sort.hpp).

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <assay/backend/simd/gather/dense_column.hpp>
#include <assay/backend/simd/gather/key_ranks.hpp>
#include <assay/backend/simd/gather/key_sort.hpp>
#include <assay/backend/simd/gather/moves.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Fills `row` with the elements from `start`, in the stable order of their sort keys.
template <class T>
[[gnu::noinline]] void sort_row(const array_view<const T, 1> data, const any_keys& keys,
                                const array_view<T, 1> row, std::int64_t start,
                                keyed_place* scratch) {
    for (std::int64_t i = 0;
         const keyed_place& next : sorted_places(keys, {start, row.shape[0]}, scratch)) {
        copy_bits(row(i++), data(start + next.place));
    }
}

/// Prefetches the data and the sort keys of a range, which need not be valid.
template <class T>
[[gnu::always_inline]] inline void prefetch_keyed(const T* data, const any_keys& keys,
                                                  std::int64_t start, std::size_t length) {
    const auto key_bytes = static_cast<std::uint64_t>(keys.stride());
    prefetch_range<2>(data, start, length);
    prefetch_range<3>(keys.data(),
                      static_cast<std::int64_t>(static_cast<std::uint64_t>(start) * key_bytes),
                      length * key_bytes);
}

/// The ranges of one column that have their feature's length, and the rows that they go to.
template <class T>
struct matched_rows {  // NOLINT(*-member-init): written before they are read
    std::size_t count = 0;
    std::array<std::int64_t, tuning::tile_examples + rank_group> starts;
    std::array<T*, tuning::tile_examples> rows;
    /// Where the ranges of the next feature start, which is gathered next. If `next_length` is not
    /// 0, one of them is prefetched with each row.
    std::array<std::int64_t, tuning::tile_examples> next_starts;
    std::size_t next_length = 0;
};

/// Fills the rows from `first`, up to `rank_group` of them, each in the stable order of its keys.
template <class T>
[[gnu::flatten, gnu::noinline]] void rank_rows(const array_view<const T, 1> data,
                                               const any_keys keys, const dense_feature& feature,
                                               const matched_rows<T>& matched, std::size_t first) {
    const auto length = static_cast<std::size_t>(feature.length);
    const std::size_t count = std::min(rank_group, matched.count - first);
    const std::size_t next_length = matched.next_length;
    rank_matrix<std::int32_t> places;  // NOLINT(*-member-init): filled next
    rank_ranges(keys, &matched.starts[first], length, places);
    const auto scatter = [&](std::int64_t from_stride, std::int64_t to_stride) {
        for (std::size_t r = 0; r < count; ++r) {
            if (next_length > 0) {
                prefetch_keyed(data.data, keys, matched.next_starts[first + r], next_length);
            }
            const T* const from = data.data + matched.starts[first + r] * from_stride;
            T* const to = matched.rows[first + r];
#pragma GCC unroll 4
            for (std::size_t i = 0; i < length; ++i) {
                copy_bits(to[places[i][r] * to_stride],
                          from[static_cast<std::int64_t>(i) * from_stride]);
            }
        }
    };
    if (data.strides[0] == 1 && feature.column_stride == 1) {
        scatter(1, 1);
    } else {
        scatter(data.strides[0], feature.column_stride);
    }
}

/// Fills the rows of a column in the order of their sort keys, and counts its ranges.
template <class T, class Index>
row_counts fill_column(const dense_column<T, Index, any_keys>& column, keyed_place* scratch) {
    const dense_plan<T, Index, any_keys>& plan = column.plan;
    const dense_feature& feature = column.target();
    if (feature.length > std::int64_t{tuning::most_ranked_keys}) {
        return column.copy_or_clear([&](const array_view<T, 1>& row, range from) {
            sort_row(plan.data, plan.keys, row, from.start, scratch);
        });
    }
    matched_rows<T> matched;
    std::size_t count = 0;
    const row_counts counts = column.copy_or_clear([&](const array_view<T, 1>& row, range from) {
        matched.starts[count] = from.start;
        matched.rows[count++] = row.data;
    });
    matched.count = count;
    if (const std::size_t next = column.feature + 1;
        next < plan.features.size() && plan.data.extent(0) >= tuning::least_prefetched_keys) {
        matched.next_length =
            static_cast<std::size_t>(std::min<std::int64_t>(plan.features[next].length, 32));
        for (std::size_t i = 0; i < column.examples.size(); ++i) {
            matched.next_starts[i] = plan.ranges(column.examples.begin + i, next, 0);
            if (i >= count) {  // there is no row to prefetch this one with
                prefetch_keyed(plan.data.data, plan.keys, matched.next_starts[i],
                               matched.next_length);
            }
        }
    }
    // Ranges are ranked in whole groups, so the last group is filled up with any valid range.
    for (; count % rank_group != 0; ++count) {
        matched.starts[count] = matched.starts[0];
    }
    for (std::size_t first = 0; first < matched.count; first += rank_group) {
        rank_rows(plan.data, plan.keys, feature, matched, first);
    }
    return counts;
}

}  // namespace assay::detail::inline ASSAY_TARGET
