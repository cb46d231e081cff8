#pragma once

// A dense gather goes down one feature at a time. Its rows have one length, so the way to copy them
// is chosen once, and no branch has to guess a length.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <assay/backend/simd/key_order.hpp>
#include <assay/backend/simd/moves.hpp>
#include <assay/backend/simd/ranges.hpp>
#include <assay/backend/simd/threads.hpp>
#include <assay/rules/ranges.hpp>

namespace assay::detail::inline ASSAY_TARGET {

struct row_counts {
    std::uint64_t empty;
    std::uint64_t matched;
};

/// Some examples of one feature.
template <class T, class Index, class Keys>
struct dense_column {
    const dense_plan<T, Index, Keys>& plan;
    std::size_t feature;
    interval examples;

    /// Calls `write(row, start, matches)` for each example.
    template <bool prefetch, class Write>
    [[gnu::noinline, gnu::flatten]] row_counts walk(Write write) const {
        const dense_feature target = plan.features[feature];
        const std::array strides = plan.ranges.strides;
        const Index* const pairs = &plan.ranges(examples.begin, feature, 0);
        T* const rows = target.row<T>(examples.begin).data;
        const auto count = static_cast<std::int64_t>(examples.size());
        // The rows of the next feature come next.
        const std::int64_t later = feature + 1 < plan.features.size() ? strides[1] : 0;
        const std::size_t later_length = length_to_prefetch(feature + (later == 0 ? 0 : 1));
        const T* const data = plan.data.data;
        const Keys keys = plan.keys;
        row_counts counts{0, 0};
        for (std::int64_t i = 0; i < count; ++i) {
            const Index* const pair = pairs + i * strides[0];
            if constexpr (prefetch) {
                prefetch_range(data, pair[later], later_length * sizeof(T));
                if constexpr (!std::same_as<Keys, no_keys>) {
                    prefetch_range(keys.data, pair[later], later_length * sizeof(*keys.data));
                }
            }
            const std::int64_t length = pair[strides[2]];
            counts.empty += length == 0 ? 1 : 0;
            counts.matched += length == target.length ? 1 : 0;
            write(rows + i * target.row_stride, std::int64_t{pair[0]}, length == target.length);
        }
        return counts;
    }

    [[nodiscard]] std::size_t length_to_prefetch(std::size_t f) const {
        return static_cast<std::size_t>(std::min<std::int64_t>(plan.features[f].length, 32));
    }

    template <class Write>
    row_counts for_each_row(Write write) const {
        return is_worth_prefetching(plan.data) ? walk<true>(write) : walk<false>(write);
    }

    /// Calls `copy(row, start)` for the rows that match, and clears the others.
    template <class Copy>
    row_counts copy_or_clear(Copy copy) const {
        const dense_feature& target = plan.features[feature];
        return for_each_row([copy, length = target.length, stride = target.column_stride](
                                T* row, std::int64_t start, bool matches) {
            if (matches) {
                copy(row, start);
            } else if (stride == 1) {
                std::memset(static_cast<void*>(row), 0, static_cast<std::size_t>(length) * sizeof(T));
            } else {
                clear_row(grid<T, 1>{row, {length}, {stride}});
            }
        });
    }
};

inline constexpr std::size_t most_moved_bytes = 256;

/// Rows of `half` to twice as many bytes. A row of zeros is copied like any other.
template <std::size_t half, class T, class Index>
row_counts move_rows(const dense_column<T, Index, no_keys>& column, std::size_t bytes) {
    if constexpr (2 * half < most_moved_bytes) {
        if (bytes > 2 * half) {
            return move_rows<2 * half>(column, bytes);
        }
    }
    alignas(64) static constexpr std::array<std::byte, 2 * half> zeros{};
    const auto data = std::bit_cast<std::uintptr_t>(column.plan.data.data);
    return column.for_each_row([data, bytes](T* row, std::int64_t start, bool matches) {
        const auto blank = std::bit_cast<std::uintptr_t>(zeros.data());
        const std::uintptr_t own = data + static_cast<std::uintptr_t>(start) * sizeof(T);
        const std::uintptr_t from = blank + ((own - blank) & -std::uintptr_t{matches});
        move_both_ends<half>(row, std::bit_cast<const void*>(from), bytes);
    });
}

template <class T, class Index>
row_counts fill_column(const dense_column<T, Index, no_keys>& column, keyed_place* /*scratch*/) {
    const grid<const T, 1> data = column.plan.data;
    const dense_feature target = column.plan.features[column.feature];
    const std::size_t bytes = static_cast<std::size_t>(target.length) * sizeof(T);
    if constexpr (sizeof(T) < most_moved_bytes) {
        if (bytes <= most_moved_bytes && data.strides[0] == 1 && target.column_stride == 1) {
            return move_rows<std::bit_floor(sizeof(T))>(column, bytes);
        }
    }
    return column.copy_or_clear([data, target](T* row, std::int64_t start) {
        copy_elements(row, target.column_stride, &data(start), data.strides[0], target.length);
    });
}

template <class T, class Index, class Key>
row_counts fill_column(const dense_column<T, Index, grid<const Key, 1>>& column,
                       keyed_place* scratch) {
    const grid<const T, 1> data = column.plan.data;
    const std::int64_t stride = column.plan.features[column.feature].column_stride;
    const std::int64_t length = column.plan.features[column.feature].length;
    const auto size = static_cast<std::size_t>(length);
    if (size > key_ranker<Key>::most) {
        return column.copy_or_clear([&](T* row, std::int64_t start) {
            for (std::int64_t i = 0; const auto& next : sorted_places(column.plan.keys, {start, length}, scratch)) {
                copy_bits(row[i++ * stride], data(start + next.place));
            }
        });
    }
    key_ranker<Key> ranker{column.plan.keys};
    const auto rank_with = [&]<std::size_t vectors>() {
        return column.copy_or_clear([&ranker, data, stride, size](T* row, std::int64_t start) {
            const grid<const T, 1> from{&data(start), {}, data.strides};
            const grid<T, 1> to{row, {}, {stride}};
            ranker.template place_each<vectors>(
                start, size, [=](std::size_t i, std::size_t place) { copy_bits(to(place), from(i)); });
        });
    };
    if (size <= key_ranker<Key>::width) {
        return rank_with.template operator()<1>();
    }
    return size <= 2 * key_ranker<Key>::width ? rank_with.template operator()<2>()
                                              : rank_with.template operator()<4>();
}

template <class T, class Index, class Keys>
void gather_dense_part(const dense_plan<T, Index, Keys>& plan, interval part, keyed_place* scratch) {
    for (std::size_t first = 0; first < plan.features.size(); first += tuning::tile_features) {
        const std::size_t features = std::min(tuning::tile_features, plan.features.size() - first);
        std::array<row_counts, tuning::tile_features> totals{};
        for (std::uint64_t top = part.begin; top < part.end; top += tuning::tile_examples) {
            const interval tile{top, std::min(top + tuning::tile_examples, part.end)};
            for (std::size_t f = 0; f < features; ++f) {
                const row_counts counts =
                    fill_column(dense_column<T, Index, Keys>{plan, first + f, tile}, scratch);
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

template <class T, class Index, class Keys>
void gather_dense(simd exec, const dense_plan<T, Index, Keys>& plan) {
    std::uint64_t row_bytes = 0;
    std::size_t longest_sort = 0;
    for (const dense_feature& feature : plan.features) {
        const auto length = static_cast<std::uint64_t>(feature.length);
        row_bytes += length * sizeof(T);
        if (!std::same_as<Keys, no_keys> && length <= plan.data.extent(0)) {
            longest_sort = std::max(longest_sort, length);
        }
    }
    const std::uint64_t examples = plan.ranges.extent(0);
    const std::size_t parts = count_gather_parts(exec, plan.ranges, row_bytes * examples);
    plan.scratch->resize(std::max(plan.scratch->size(), parts * 2 * longest_sort));
    for_each_part(parts, examples, [&](std::size_t index, interval part) {
        gather_dense_part(plan, part, plan.scratch->data() + index * 2 * longest_sort);
    });
}

}  // namespace assay::detail::inline ASSAY_TARGET
