#pragma once

// The loops of a dense gather over the examples of one feature. They also count the ranges that are
// empty, and those that match the feature's length.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <assay/backend/simd/gather/moves.hpp>
#include <assay/rules/gather/plans.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// How many ranges were empty, and how many matched: they had the length of their feature.
struct range_counts {
    std::uint64_t empty;
    std::uint64_t matched;

    void add(std::int64_t length, std::int64_t wanted) {
        empty += length == 0 ? 1 : 0;
        matched += length == wanted ? 1 : 0;
    }
};

/// A column: one feature of some consecutive examples, at least one.
template <class Index, class Keys>
struct dense_column {
    const dense_plan<Index, Keys>& plan;
    std::size_t feature = 0;
    interval examples;

    [[nodiscard]] const dense_feature& target() const { return plan.features[feature]; }

    /// Whether the column is packed: the data, each segment and each example's (start, length)
    /// pairs are all contiguous.
    [[nodiscard]] bool is_packed() const {
        return plan.data.is_packed() && target().segment_of(0).is_packed(plan.data.row_size) &&
               has_packed_pairs(plan.ranges);
    }

    /// Calls `copy(segment, range)` for each range that matches, and zeroes the segments of the
    /// others.
    template <class Copy>
    [[nodiscard]] range_counts copy_or_clear(Copy copy) const {
        // Copies of these stay in registers, whatever `copy` writes.
        const range_table<Index> ranges = plan.ranges;
        const dense_feature own = target();
        range_counts counts{0, 0};
        for (std::uint64_t example = examples.begin, end = examples.end, f = feature; example < end;
             ++example) {
            const range from = range_at(ranges, example, f);
            counts.add(from.length, own.length);
            if (from.length == own.length) {
                copy(own.segment_of(example), from);
            } else {
                fill_rows(own.segment_of(example), plan.data);
            }
        }
        return counts;
    }

    /// Calls `write(segment, address, matches)` for each example of a packed column. `address` is
    /// where the range starts, and is meaningless unless the range matches. `known_size` is the
    /// size of a row, or 0 if that is known only at run time. With `prefetches`, it prefetches the
    /// next feature's ranges.
    template <std::size_t known_size, class Write>
    [[nodiscard, gnu::noinline, gnu::flatten]] range_counts for_each_packed_segment(
        bool prefetches, Write write) const {
        const std::int64_t length = target().length;
        const std::int64_t segment_step = target().example_stride;
        const std::int64_t pair_step = plan.ranges.strides[0];
        const std::size_t row_size = known_size > 0 ? known_size : plan.data.row_size;
        const Index* pair = &plan.ranges(examples.begin, feature, 0);
        std::byte* segment = target().first_row_of(examples.begin);
        // The next feature is copied after this one, so its ranges are the ones to prefetch.
        const bool prefetch = feature + 1 < plan.features.size() && prefetches;
        const std::size_t later_size =
            prefetch
                ? std::min<std::size_t>(
                      static_cast<std::size_t>(plan.features[feature + 1].length) * row_size, 128)
                : 0;
        const std::byte* const data = plan.data.data;
        range_counts counts{0, 0};
        for (std::uint64_t left = examples.size();; pair += pair_step, segment += segment_step) {
            if (later_size != 0) {
                prefetch_range<2>(data, pair[2], row_size, later_size);
            }
            const range from{pair[0], pair[1]};
            counts.add(from.length, length);
            write(segment,
                  std::bit_cast<std::uintptr_t>(data) +
                      static_cast<std::uint64_t>(from.start) * row_size,
                  from.length == length);
            if (--left == 0) {
                return counts;
            }
        }
    }
};

}  // namespace assay::detail::inline ASSAY_TARGET
