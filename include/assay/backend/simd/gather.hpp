#pragma once

// How the simd backend splits gathers among threads. backend/kernels.hpp has the contracts, and the
// folder gather/ has the vector loops.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>

#include <assay/backend/scalar/gather.hpp>
#include <assay/backend/simd/gather/dense.hpp>
#include <assay/backend/simd/gather/flat.hpp>
#include <assay/backend/simd/gather/padded.hpp>
#include <assay/backend/simd/gather/ranges.hpp>
#include <assay/backend/simd/threads.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The number of threads for a gather that writes `bytes`. Each gets at least one example, and
/// enough work to repay waking it. A range counts as one more cache line of work.
template <class Index>
std::size_t count_gather_parts(simd exec, const range_table<Index>& ranges, std::uint64_t bytes) {
    const std::uint64_t work = bytes + 64 * ranges.extent(0) * ranges.extent(1);
    return std::min(count_parts(exec, work, tuning::least_gathered_per_thread),
                    std::max<std::uint64_t>(ranges.extent(0), 1));
}

template <class Index>
range_validation validate_ranges(simd exec, const range_table<Index>& ranges,
                                 std::int64_t data_size) {
    const std::uint64_t count = ranges.extent(0) * ranges.extent(1);
    const std::size_t parts = count_parts(exec, count);
    if (parts == 1 && 2 * count <= longest_validated_run && has_packed_pairs(ranges) &&
        ranges.strides[0] == 2 * ranges.shape[1]) {
        return validate_run<Index>({ranges.data, 2 * count}, 0, data_size);
    }
    const strided<Index> table = ranges.layout();
    return sum_over_parts<range_validation>(
        parts, count, [&](interval part) { return validate_part(table, part, data_size); });
}

template <class Index>
void gather_flat(simd exec, const flat_plan<Index, any_lengths>& plan) {
    const std::uint64_t bytes = plan.total * plan.data.row_size;
    if (bytes == 0) {  // there are only lengths to write
        gather_flat(scalar{}, plan);
        return;
    }
    const std::uint64_t examples = plan.ranges.extent(0);
    const std::uint64_t features = plan.ranges.extent(1);
    const std::size_t parts = count_gather_parts(exec, plan.ranges, bytes);

    // `starts[i]` is where part i begins in the output. Only the first `parts` + 1 are used.
    std::array<std::uint64_t, most_threads + 1> starts;  // NOLINT(*-member-init): written first
    starts[0] = 0;
    starts[1] = plan.total;
    if (parts > 1) {
        const strided<Index> table = plan.ranges.layout();
        for_each_part(parts, examples, [&](std::size_t index, interval part) {
            const interval numbers{part.begin * features, part.end * features};
            starts[index + 1] =
                static_cast<std::uint64_t>(validate_part(table, numbers, range::any_size).total);
        });
        std::partial_sum(starts.begin(), starts.begin() + parts + 1, starts.begin());
    }

    // Short ranges are copied as chunks of a fixed size (see gather/flat.hpp). A chunk of about
    // twice the mean length holds most ranges.
    const std::uint64_t mean = bytes / (examples * features);
    for_each_part(parts, examples, [&](std::size_t index, interval part) {
        const interval region{starts[index], starts[index + 1]};
        if (mean > tuning::most_chunked_mean && is_packed(plan)) {
            append_long_ranges(plan, part, region);
            return;
        }
        with_chunk_for(2 * mean - mean / 8,
                       [&]<std::size_t chunk>() { append_examples<chunk>(plan, part, region); });
    });
}

template <class Index, class Length>
void gather_flat(simd exec, const flat_plan<Index, array_view<Length, 1>>& plan) {
    gather_flat(exec, flat_plan<Index, any_lengths>{plan.data, plan.ranges, plan.values,
                                                    any_lengths{plan.lengths}, plan.total});
}

template <class Index>
void gather_padded_rows(simd exec, const padded_plan<Index>& plan) {
    const std::uint64_t segment_size = plan.values.extent(2) * plan.data.row_size;
    if (segment_size == 0 || plan.ranges.extent(1) == 0) {  // there are at most lengths to write
        gather_padded_rows(scalar{}, plan);
        return;
    }
    const std::size_t parts = count_gather_parts(
        exec, plan.ranges, plan.values.extent(0) * plan.values.extent(1) * segment_size);
    for_each_part(parts, plan.ranges.extent(0), [&](std::size_t, interval part) {
        with_tight_chunk_for(segment_size,
                             [&]<std::size_t chunk>() { pad_examples<chunk>(plan, part); });
    });
}

/// `Keys` is `no_keys` or `any_keys`.
template <class Index, class Keys>
void gather_dense(simd exec, const dense_plan<Index, Keys>& plan) {
    if (plan.data.row_size == 0) {  // there are only ranges to count
        gather_dense(scalar{},
                     dense_plan<Index, no_keys>{plan.data, plan.ranges, {}, plan.features});
        return;
    }
    std::uint64_t example_size = 0;
    std::size_t longest_sort = 0;
    for (const dense_feature& feature : plan.features) {
        const auto length = static_cast<std::uint64_t>(feature.length);
        example_size += length * plan.data.row_size;
        if (!std::same_as<Keys, no_keys> && length <= plan.data.extent(0)) {
            longest_sort = std::max(longest_sort, length);
        }
    }
    const std::uint64_t examples = plan.ranges.extent(0);
    const std::size_t parts = count_gather_parts(exec, plan.ranges, example_size * examples);
    plan.scratch->resize(std::max(plan.scratch->size(), parts * 2 * longest_sort));
    for_each_part(parts, examples, [&](std::size_t index, interval part) {
        gather_dense_part(plan, part, plan.scratch->data() + index * 2 * longest_sort);
    });
}

template <class Index, class Key>
void gather_dense(simd exec, const dense_plan<Index, array_view<const Key, 1>>& plan) {
    gather_dense(exec, dense_plan<Index, any_keys>{plan.data, plan.ranges, any_keys{plan.keys},
                                                   plan.features, plan.scratch});
}

}  // namespace assay::detail::inline ASSAY_TARGET
