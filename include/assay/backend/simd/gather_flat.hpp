#pragma once

// The gathers that write one range after another: flat and padded.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>

#include <assay/backend/simd/moves.hpp>
#include <assay/backend/simd/ranges.hpp>
#include <assay/backend/simd/threads.hpp>
#include <assay/rules/ranges.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// How many examples ahead of `example` to prefetch from: none near the end.
template <class Index>
std::uint64_t examples_ahead(const range_table<Index>& ranges, std::uint64_t example) {
    const std::uint64_t ahead = tuning::ranges_ahead / (ranges.extent(1) + 1) + 1;
    return example + ahead < ranges.extent(0) ? ahead : 0;
}

/// The plan is a copy, so that no store can change it and its fields stay in registers.
template <std::size_t chunk, bool prefetch, class T, class Index, class Length>
[[gnu::noinline]] void append_examples(const flat_plan<T, Index, Length> plan, interval examples,
                                       interval region) {
    appender<T, chunk> out{plan.values, region, plan.data.strides[0] == 1};
    const std::uint64_t features = plan.ranges.extent(1);
    for (std::uint64_t example = examples.begin; example < examples.end; ++example) {
        const std::int64_t before = out.position();
        const std::uint64_t later = prefetch ? example + examples_ahead(plan.ranges, example) : 0;
        for (std::uint64_t feature = 0; feature < features; ++feature) {
            if constexpr (prefetch) {
                prefetch_range(plan.data.data, plan.ranges(later, feature, 0), chunk);
            }
            out.append(plan.data, range_at(plan.ranges, example, feature));
        }
        plan.lengths(example) = static_cast<Length>(out.position() - before);
    }
}

template <class T, class Index, class Length>
void gather_flat(simd exec, const flat_plan<T, Index, Length>& plan) {
    const std::uint64_t examples = plan.ranges.extent(0);
    const std::uint64_t features = plan.ranges.extent(1);
    const std::size_t parts = count_gather_parts(exec, plan.ranges, plan.total * sizeof(T));

    std::array<std::uint64_t, most_threads + 1> starts;  // NOLINT(*-member-init): only `parts` + 1
    starts[0] = 0;
    starts[1] = plan.total;
    if (parts > 1) {
        const strided<Index> table = plan.ranges.layout();
        for_each_part(parts, examples, [&](std::size_t index, interval part) {
            const interval numbers{part.begin * features, part.end * features};
            starts[index + 1] =
                static_cast<std::uint64_t>(survey_part(table, numbers, range::any_size).total);
        });
        std::partial_sum(starts.begin(), starts.begin() + parts + 1, starts.begin());
    }

    // A chunk of twice the mean length holds most ranges.
    const std::uint64_t mean = plan.total * sizeof(T) / std::max<std::uint64_t>(examples * features, 1);
    for_each_part(parts, examples, [&](std::size_t index, interval part) {
        const interval region{starts[index], starts[index + 1]};
        with_chunk_for(2 * mean - mean / 8, [&]<std::size_t chunk>() {
            if (is_worth_prefetching(plan.data)) {
                append_examples<chunk, true>(plan, part, region);
            } else {
                append_examples<chunk, false>(plan, part, region);
            }
        });
    });
}

template <std::size_t chunk, class T, class Index>
[[gnu::noinline]] void pad_examples(const padded_plan<T, Index> plan, interval examples) {
    using writer = appender<T, chunk>;
    alignas(T) std::array<std::byte, writer::reach * sizeof(T)> fill_bytes{};
    for (std::size_t i = 0; i < fill_bytes.size(); i += sizeof(T)) {
        std::memcpy(&fill_bytes[i], &plan.fill, sizeof(T));
    }
    // With a stride of 0 it is as long as any padding, and a chunk of it is still in memory.
    const grid<const T, 1> fills{std::bit_cast<const T*>(fill_bytes.data()), {writer::reach}, {0}};

    const std::uint64_t features = plan.ranges.extent(1);
    const std::uint64_t width = plan.values.extent(2);
    // Where rows adjoin, a chunk may run on into those that this thread has still to write.
    const bool rows_adjoin = plan.values.layout().is_contiguous();
    std::uint64_t left = examples.size() * features * width;
    const bool prefetch = is_worth_prefetching(plan.data);
    for (std::uint64_t example = examples.begin; example < examples.end; ++example) {
        const std::uint64_t later = example + examples_ahead(plan.ranges, example);
        for (std::uint64_t feature = 0; feature < features; ++feature) {
            if (prefetch) {
                prefetch_range(plan.data.data, plan.ranges(later, feature, 0), chunk);
            }
            const range given = range_at(plan.ranges, example, feature);
            const range from = plan.kept(given);
            writer out{{&plan.values(example, feature, 0), {}, {plan.values.strides[2]}},
                       {0, rows_adjoin ? left : width},
                       plan.data.strides[0] == 1};
            out.append(plan.data, from);
            out.append(fills, {0, plan.values.shape[2] - from.length});
            left -= width;
            plan.lengths(example, feature) = static_cast<Index>(given.length);
        }
    }
}

template <class T, class Index>
void gather_padded_rows(simd exec, const padded_plan<T, Index>& plan) {
    const std::size_t parts =
        count_gather_parts(exec, plan.ranges, plan.values.layout().size() * sizeof(T));
    for_each_part(parts, plan.ranges.extent(0), [&](std::size_t, interval part) {
        with_chunk_for(plan.values.extent(2) * sizeof(T),
                       [&]<std::size_t chunk>() { pad_examples<chunk>(plan, part); });
    });
}

}  // namespace assay::detail::inline ASSAY_TARGET
