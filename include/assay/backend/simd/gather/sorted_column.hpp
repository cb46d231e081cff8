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

/// Fills a segment with the rows from `start`, in the stable order of their sort keys.
template <class Byte>
[[gnu::noinline]] void sort_segment(const data_rows<Byte>& data, const any_keys& keys,
                                    const row_segment<Byte>& segment, std::int64_t start,
                                    keyed_place* scratch) {
    const keyed_place* const order = sorted_places(keys, {start, segment.shape[0]}, scratch).data();
    copy_rows_in_order(segment, data, [=](std::int64_t i) { return start + order[i].place; });
}

/// Prefetches the data and the sort keys of a range, which need not be valid.
[[gnu::always_inline]] inline void prefetch_keyed(const array_view<const std::byte, 1>& data,
                                                  const any_keys& keys, std::int64_t start,
                                                  std::size_t length) {
    const auto row_step = static_cast<std::uint64_t>(data.strides[0]);
    const auto key_step = static_cast<std::uint64_t>(keys.stride());
    prefetch_range<2>(data.data, start, row_step, length * row_step);
    prefetch_range<3>(keys.data(), start, key_step, length * key_step);
}

/// The ranges of one column that have their feature's length, and the segments that they go to.
struct matched_ranges {  // NOLINT(*-member-init): written before they are read
    std::size_t count = 0;
    std::array<std::int64_t, tuning::tile_examples + rank_group> starts;
    std::array<std::byte*, tuning::tile_examples> segments;
    /// Where the ranges of the next feature start, which is gathered next. If `next_length` is not
    /// 0, one of them is prefetched with each segment.
    std::array<std::int64_t, tuning::tile_examples> next_starts;
    std::size_t next_length = 0;
};

/// Fills the segments from `first`, up to `rank_group` of them, by copying each row to its place.
template <class Copier>
[[gnu::flatten, gnu::noinline]] void place_rows(const array_view<const std::byte, 1> data,
                                                const any_keys keys, const dense_feature& feature,
                                                const matched_ranges& matched, std::size_t first,
                                                const rank_matrix<std::int32_t>& places,
                                                const Copier copy) {
    const auto length = static_cast<std::size_t>(feature.length);
    const std::size_t count = std::min(rank_group, matched.count - first);
    const std::size_t next_length = matched.next_length;
    const auto scatter = [&](std::int64_t from_stride, std::int64_t to_stride) {
        for (std::size_t r = 0; r < count; ++r) {
            if (next_length > 0) {
                prefetch_keyed(data, keys, matched.next_starts[first + r], next_length);
            }
            const std::byte* const from = data.data + matched.starts[first + r] * from_stride;
            std::byte* const to = matched.segments[first + r];
#pragma GCC unroll 4
            for (std::size_t i = 0; i < length; ++i) {
                copy(to + places[i][r] * to_stride,
                     from + static_cast<std::int64_t>(i) * from_stride);
            }
        }
    };
    if constexpr (requires { Copier::fixed_size; }) {
        if (constexpr std::int64_t size = Copier::fixed_size;
            data.strides[0] == size && feature.row_stride == size) {
            scatter(size, size);
            return;
        }
    }
    scatter(data.strides[0], feature.row_stride);
}

/// Fills the segments of all matched ranges, each in the stable order of its keys. The elements of
/// a row are contiguous on both sides.
template <class Byte>
[[gnu::flatten, gnu::noinline]] void rank_segments(const data_rows<Byte>& data,
                                                   const any_keys& keys,
                                                   const dense_feature& feature,
                                                   const matched_ranges& matched) {
    for (std::size_t first = 0; first < matched.count; first += rank_group) {
        rank_matrix<std::int32_t> places;  // NOLINT(*-member-init): filled next
        rank_ranges(keys, &matched.starts[first], static_cast<std::size_t>(feature.length), places);
        with_copier(data.row_size, [&](auto copy) {
            place_rows(data, keys, feature, matched, first, places, copy);
        });
    }
}

/// Fills the segments of a column in the order of their sort keys, and counts its ranges.
template <class Index>
range_counts fill_column(const dense_column<Index, any_keys>& column, keyed_place* scratch) {
    const dense_plan<Index, any_keys>& plan = column.plan;
    const dense_feature& feature = column.target();
    if (feature.length > std::int64_t{tuning::most_ranked_keys} || feature.layout != nullptr ||
        plan.data.layout != nullptr) {
        return column.copy_or_clear([&](const row_segment<std::byte>& segment, range from) {
            sort_segment(plan.data, plan.keys, segment, from.start, scratch);
        });
    }
    matched_ranges matched;
    std::size_t count = 0;
    const range_counts counts =
        column.copy_or_clear([&](const row_segment<std::byte>& segment, range from) {
            matched.starts[count] = from.start;
            matched.segments[count++] = segment.data;
        });
    matched.count = count;
    if (const std::size_t next = column.feature + 1;
        next < plan.features.size() && plan.data.extent(0) >= tuning::least_prefetched_keys) {
        matched.next_length =
            static_cast<std::size_t>(std::min<std::int64_t>(plan.features[next].length, 32));
        for (std::size_t i = 0; i < column.examples.size(); ++i) {
            matched.next_starts[i] = plan.ranges(column.examples.begin + i, next, 0);
            if (i >= count) {  // there is no segment to prefetch this one with
                prefetch_keyed(plan.data, plan.keys, matched.next_starts[i], matched.next_length);
            }
        }
    }
    // Ranges are ranked in whole groups, so the last group is filled up with any valid range.
    for (; count % rank_group != 0; ++count) {
        matched.starts[count] = matched.starts[0];
    }
    rank_segments(plan.data, plan.keys, feature, matched);
    return counts;
}

}  // namespace assay::detail::inline ASSAY_TARGET
