#pragma once

// The flat gather. A short range is copied as one chunk of fixed size (see moves.hpp), and the
// ranges after it overwrite the excess. A range is copied exactly if it is longer than a chunk, or
// if the chunk would cross the end of the data or of the thread's part of the output.

#include <cstddef>
#include <cstdint>

#include <assay/backend/simd/gather/moves.hpp>
#include <assay/rules/gather/any_lengths.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Appends an example's ranges, from `feature` on, at row `position` of the output, and advances
/// `position`. It stops at the first range that cannot be copied as a chunk, and returns that
/// feature, or else the number of features. `later` is the distance to the range to prefetch. The
/// loop makes no calls, so its state stays in registers.
template <std::size_t chunk, class Index>
[[gnu::noinline]] std::uint64_t append_chunks(const flat_plan<Index, any_lengths>& plan,
                                              std::uint64_t example, std::uint64_t feature,
                                              std::uint64_t& position, std::uint64_t end,
                                              std::int64_t later) {
    const std::byte* const data = plan.data.data;
    std::byte* const values = plan.values.data;
    const std::size_t row_size = plan.data.row_size;
    const std::uint64_t starts = chunk_starts<chunk>(plan.data.extent(0) * row_size);
    const std::uint64_t positions = chunk_starts<chunk>(end * row_size);
    const Index* const first = &plan.ranges(example, 0, 0);
    const Index* const last = first + 2 * plan.ranges.extent(1);
    const Index* pair = first + 2 * feature;
    std::uint64_t next = position;
    for (; pair != last; pair += 2) {
        if (later != 0) {
            prefetch_range<2>(data, pair[later], row_size, chunk);
        }
        const auto length = static_cast<std::uint64_t>(pair[1]);
        const std::uint64_t from = readable_start({pair[0], pair[1]}) * row_size;
        const std::uint64_t to = next * row_size;
        if (length * row_size > chunk || from >= starts || to >= positions) [[unlikely]] {
            break;
        }
        move_bytes<chunk>(values + to, data + from);
        next += length;
    }
    position = next;
    return static_cast<std::uint64_t>(pair - first) / 2;
}

/// Gathers `examples` into the rows `region` of the output, which they fill exactly, and writes
/// their lengths.
template <std::size_t chunk, class Index>
void append_examples(const flat_plan<Index, any_lengths>& plan, interval examples,
                     interval region) {
    const bool packed = plan.data.is_packed() && plan.values.is_packed(plan.data.row_size) &&
                        has_packed_pairs(plan.ranges);
    const lookahead ahead{plan.data, plan.ranges};
    const std::uint64_t features = plan.ranges.extent(1);
    std::uint64_t position = region.begin;
    for (std::uint64_t example = examples.begin; example < examples.end; ++example) {
        const std::uint64_t before = position;
        for (std::uint64_t feature = 0; feature < features; ++feature) {
            if (packed) {
                feature = append_chunks<chunk>(plan, example, feature, position, region.end,
                                               ahead.distance_from(example));
            }
            if (feature == features) {
                break;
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
