#pragma once

// The padded gather. A short segment is written as two chunks (see moves.hpp): one of data and one
// of the fill value, of which the second overwrites the excess of the first. Its own excess spills
// into later segments, which the same thread then overwrites.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <assay/backend/simd/gather/fill_pattern.hpp>
#include <assay/backend/simd/gather/moves.hpp>
#include <assay/rules/gather/plans.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The coordinates of a range in its table.
struct range_place {
    std::uint64_t example;
    std::uint64_t feature;

    /// Moves on to the next range in row-major order.
    void advance(std::uint64_t features) {
        if (++feature == features) {
            *this = {example + 1, 0};
        }
    }
};

/// Writes one segment and its length exactly, for any width and any strides.
template <class Index>
[[gnu::noinline]] void pad_segment(const padded_plan<Index>& plan, const fill_pattern& fill,
                                   range_place place) {
    const auto [example, feature] = place;
    const range given = range_at(plan.ranges, example, feature);
    const range from = plan.kept(given);
    const auto segment = plan.segment_of(example, feature);
    place.advance(plan.ranges.extent(1));
    const range later = is_far(plan.data) && place.example < plan.ranges.extent(0)
                            ? plan.kept(range_at(plan.ranges, place.example, place.feature))
                            : range{};
    move_rows(rows_from(segment, plan.first_row_of(from), from.length), plan.data, from.start,
              later.length > 0 ? &plan.data(later.start) : nullptr);
    const auto rest =
        rows_from(segment, plan.first_row_of_fill(from), segment.shape[0] - from.length);
    const std::size_t bytes = rest.extent(0) * plan.data.row_size;
    if (bytes > 0 && rest.is_packed(plan.data.row_size) && fill.can_write(bytes)) {
        fill.write(rest.data, bytes);
    } else {
        fill_rows(rest, plan.data, plan.fill);
    }
    plan.lengths(example, feature) = static_cast<Index>(given.length);
}

/// Writes segments as chunks, from `next` up to the example `end`. It stops at the first range
/// whose chunk would cross the end of the data, and returns the place where it has stopped. The
/// loop makes no calls, so its state stays in registers.
template <std::size_t chunk, bool pad_left, class Index>
[[gnu::noinline]] range_place pad_chunks(const padded_plan<Index>& plan, const fill_pattern& fill,
                                         const lookahead& ahead, range_place next,
                                         std::uint64_t end) {
    const std::byte* const data = plan.data.data;
    const std::size_t row_size = plan.data.row_size;
    const std::uint64_t starts = chunk_starts<chunk>(plan.data.extent(0) * row_size);
    const std::int64_t width = plan.values.shape[2];
    const std::size_t segment_size = plan.values.extent(2) * row_size;
    const std::int64_t dropped_first = plan.keep_last ? -1 : 0;
    std::byte* segment = &plan.values(next.example, next.feature, 0);
    // A local copy can stay in registers, whatever the loop writes.
    alignas(64) std::array<std::byte, chunk> filler;  // NOLINT(*-member-init): filled next
    move_bytes<chunk>(filler.data(), fill.data());
    for (; next.example < end; next = {next.example + 1, 0}) {
        const std::int64_t later = ahead.distance_from(next.example);
        const Index* const first = &plan.ranges(next.example, 0, 0);
        const Index* const last = first + 2 * plan.ranges.extent(1);
        Index* length_out = &plan.lengths(next.example, next.feature);
        for (const Index* pair = first + 2 * next.feature; pair != last;
             pair += 2, segment += segment_size) {
            if (later != 0) {
                prefetch_range<2>(data, pair[later], row_size, chunk);
            }
            const Index length = pair[1];
            const std::int64_t kept = std::min<std::int64_t>(length, width);
            const std::uint64_t from =
                readable_start({pair[0] + ((length - kept) & dropped_first), length}) * row_size;
            if (from >= starts) [[unlikely]] {
                return {next.example, static_cast<std::uint64_t>(pair - first) / 2};
            }
            const std::size_t bytes = static_cast<std::size_t>(kept) * row_size;
            move_bytes<chunk>(segment, pad_left ? filler.data() : data + from);
            move_bytes<chunk>(segment + (pad_left ? segment_size - bytes : bytes),
                              pad_left ? data + from : filler.data());
            *length_out++ = length;
        }
    }
    return next;
}

/// Writes the segments and lengths of `examples`. The last examples are written exactly, so that no
/// chunk spills into another thread's segments or past the output.
template <std::size_t chunk, class Index>
void pad_examples(const padded_plan<Index>& plan, interval examples) {
    const std::uint64_t features = plan.ranges.extent(1);
    const std::uint64_t segment_size = plan.values.extent(2) * plan.data.row_size;
    const auto lie_apart = [&](std::size_t axis, std::uint64_t bytes) {
        return plan.values.strides[axis] == static_cast<std::int64_t>(bytes);
    };
    const bool packed = segment_size <= chunk && plan.data.is_packed() &&
                        has_packed_pairs(plan.ranges) && plan.lengths.strides[1] == 1 &&
                        plan.values.is_packed(plan.data.row_size) && lie_apart(1, segment_size) &&
                        lie_apart(0, features * segment_size);
    const auto pad =
        plan.pad_left ? pad_chunks<chunk, true, Index> : pad_chunks<chunk, false, Index>;
    const fill_pattern fill{plan.fill, plan.data.element_size};
    const lookahead ahead{plan.data, plan.ranges};
    const std::uint64_t spilled =
        packed ? (chunk - 1) / (features * segment_size) + 1 : examples.size();
    const std::uint64_t chunked_end = examples.end - std::min(spilled, examples.size());
    for (range_place next{examples.begin, 0}; next.example < examples.end; next.advance(features)) {
        if (next.example < chunked_end) {
            next = pad(plan, fill, ahead, next, chunked_end);
        }
        pad_segment(plan, fill, next);
    }
}

}  // namespace assay::detail::inline ASSAY_TARGET
