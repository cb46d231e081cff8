#pragma once

// The flat gather. A short range is copied as one chunk of fixed size (see moves.hpp), and the
// ranges after it overwrite the excess. A range is copied exactly if it is longer than a chunk, or
// if the chunk would cross the end of the data or of the thread's part of the output.

#include <cstddef>
#include <cstdint>

#include <assay/backend/simd/gather/moves.hpp>
#include <assay/rules/gather/any_lengths.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Copies the ranges from `pair` up to `last` as chunks, to row `position` of the output, and
/// advances `position`. The output has room for a chunk for each. It returns the first range that
/// is longer than a chunk, or whose chunk would not begin at one of the data's first `starts`
/// bytes, or else `last`. `later` is the distance to the range to prefetch. The loop makes no
/// calls, so its state stays in registers.
template <std::size_t chunk, class Index>
[[gnu::noinline]] const Index* append_chunks(const flat_plan<Index, any_lengths>& plan,
                                             const Index* pair, const Index* last,
                                             std::uint64_t starts, std::int64_t later,
                                             std::uint64_t& position) {
    const std::byte* const data = plan.data.data;
    const std::size_t row_size = plan.data.row_size;
    std::uint64_t next = position;
    std::byte* to = plan.values.data + next * row_size;
    for (; pair != last; pair += 2) {
        if (later != 0) {
            prefetch_range<2>(data, pair[later], row_size, chunk);
        }
        const auto length = static_cast<std::uint64_t>(pair[1]);
        const std::uint64_t from = readable_start({pair[0], pair[1]}) * row_size;
        if (length * row_size > chunk) [[unlikely]] {
            break;
        }
        if (from >= starts) [[unlikely]] {
            break;
        }
        move_bytes<chunk>(to, data + from);
        to += length * row_size;
        next += length;
    }
    position = next;
    return pair;
}

/// Whether the data, the output and each example's (start, length) pairs are all contiguous.
template <class Index>
bool is_packed(const flat_plan<Index, any_lengths>& plan) {
    return plan.data.is_packed() && plan.values.is_packed(plan.data.row_size) &&
           has_packed_pairs(plan.ranges);
}

/// Does what `append_examples` does for a packed plan, but copies every range exactly.
template <class Index>
void append_long_ranges(const flat_plan<Index, any_lengths>& plan, interval examples,
                        interval region) {
    const std::byte* const data = plan.data.data;
    const std::size_t row_size = plan.data.row_size;
    const bool prefetches = is_far(plan.data);
    std::byte* to = plan.values.data + region.begin * row_size;
    for (std::uint64_t example = examples.begin; example < examples.end; ++example) {
        const Index* pair = &plan.ranges(example, 0, 0);
        const Index* const last = pair + 2 * plan.ranges.extent(1);
        const Index* const later =
            example + 1 < examples.end ? pair + plan.ranges.strides[0] : pair;
        std::uint64_t total = 0;
        for (; pair != last; pair += 2) {
            const auto length = static_cast<std::uint64_t>(pair[1]);
            const std::byte* const from = data + readable_start({pair[0], pair[1]}) * row_size;
            const Index* const next = pair + 2 != last ? pair + 2 : later;
            move_before(
                to, from, length * row_size,
                prefetches ? data + readable_start({next[0], next[1]}) * row_size : nullptr);
            to += length * row_size;
            total += length;
        }
        plan.lengths.set(example, total);
    }
}

/// Gathers `examples` into the rows `region` of the output, which they fill exactly, and writes
/// their lengths.
template <std::size_t chunk, class Index>
void append_examples(const flat_plan<Index, any_lengths>& plan, interval examples,
                     interval region) {
    const bool packed = is_packed(plan);
    const lookahead ahead{plan.data, plan.ranges};
    const std::uint64_t features = plan.ranges.extent(1);
    const std::uint64_t starts = chunk_starts<chunk>(plan.data.extent(0) * plan.data.row_size);
    std::uint64_t position = region.begin;
    for (std::uint64_t example = examples.begin; example < examples.end; ++example) {
        const std::uint64_t before = position;
        for (std::uint64_t feature = 0; feature < features; ++feature) {
            if (packed) {
                const Index* const first = &plan.ranges(example, 0, 0);
                const std::uint64_t room = (region.end - position) * plan.data.row_size / chunk;
                const Index* const stop = append_chunks<chunk>(
                    plan, first + 2 * feature, first + 2 * std::min(features, feature + room),
                    starts, ahead.distance_from(example), position);
                feature = static_cast<std::uint64_t>(stop - first) / 2;
                if (feature == features) {
                    break;
                }
            }
            const range from = range_at(plan.ranges, example, feature);
            move_rows(rows_from(plan.values, static_cast<std::int64_t>(position), from.length),
                      plan.data, from.start);
            position += static_cast<std::uint64_t>(from.length);
        }
        plan.lengths.set(example, position - before);
    }
}

}  // namespace assay::detail::inline ASSAY_TARGET
