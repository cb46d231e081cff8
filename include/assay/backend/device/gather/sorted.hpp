#pragma once

// Fills the long rows of a dense gather with sort keys. A block sorts as many whole rows as fit in
// its shared memory. Rows that do not fit there are sorted in global memory.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include <thrust/sort.h>

#include <assay/backend/device/gather/dense.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// The least and the greatest of some keys, as `signed_key` gives them.
struct key_bounds {
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    std::int64_t greatest = std::numeric_limits<std::int64_t>::min();

    ASSAY_HOST_DEVICE key_bounds& operator+=(const key_bounds& other) {
        least = std::min(least, other.least);
        greatest = std::max(greatest, other.greatest);
        return *this;
    }

    [[nodiscard]] ASSAY_DEVICE std::uint64_t distance_to(std::int64_t key) const {
        return static_cast<std::uint64_t>(key) - static_cast<std::uint64_t>(least);
    }

    /// The bits that the distance to any of the keys needs.
    [[nodiscard]] ASSAY_DEVICE int bits() const {
        return least < greatest ? bits_in(distance_to(greatest)) : 0;
    }
};

/// Each block sorts rows of one feature together, by the row's number and then by the distance of a
/// key from the block's least. It is a radix sort of only the bits that those need.
template <class T, class Index, class Key>
struct row_sort_kernel {
    static constexpr block_shape shape = tuning::sorting_shape;
    static constexpr std::uint32_t places = tuning::sorted_per_block;

    array_view<const on_device<T>, 1> data;
    device_ranges<Index> ranges;
    array_view<const on_device<Key>, 1> keys;
    const on_device<placed_feature>* features;

    static std::size_t shared_words() { return digit_words + words_for<row_memory>; }

    template <thread_block Block>
    ASSAY_DEVICE void operator()(const Block& block) const {
        const auto f = covering_item<std::uint64_t>(
            0, ranges.extent(1), [&](std::uint64_t i) { return raw(features)[i].first_block; },
            block.index());
        const placed_feature feature = raw(features)[f];
        const std::uint64_t first =
            (block.index() - feature.first_block) * feature.rows_per_block();
        const auto length = static_cast<std::uint32_t>(feature.length);
        const block_rows rows{*shared_as<row_memory>(block, digit_words),
                              static_cast<std::uint32_t>(std::min<std::uint64_t>(
                                  ranges.extent(0) - first, feature.rows_per_block())),
                              length, ~0U / length + 1};
        for (std::uint32_t row = block.thread(); row < rows.count; row += block.threads()) {
            const range from = range_at(raw(ranges), first + row, f);
            rows.shared.starts[row] = from.length == feature.length ? from.start : -1;
        }
        block.barrier();
        sort(block, rows);
        copy_elements<T>(block, rows.size(), [&](std::uint32_t place, bits_for<T>& value) {
            const std::uint32_t row = rows.row_of(place);
            if (const std::int64_t from = rows.source_of(rows.shared.order[place]); from >= 0) {
                copy_aligned(&value, &raw(data)(from));
            } else {
                value = {};
            }
            return &raw(feature.row<on_device<T>>(first + row))(place - row * length);
        });
    }

private:
    /// The shared memory begins with the digits that are being sorted.
    static constexpr std::size_t digit_words = (sorting_words<shape.threads, places> + 3) / 4 * 4;

    struct row_memory {
        /// The places, in the order that the sort has reached.
        alignas(16) std::array<std::uint16_t, places> order;
        /// Where each row's range starts, or -1 if it has the wrong length.
        std::array<std::int64_t, places / tuning::longest_ranked_row> starts;
    };

    /// The block's rows, whose elements are numbered end to end. Such a number is a place.
    struct block_rows {
        row_memory& shared;
        std::uint32_t count;
        std::uint32_t length;
        /// 2^32 / length, rounded up, by which a multiplication divides any place exactly.
        std::uint32_t inverse;

        [[nodiscard]] ASSAY_DEVICE std::uint32_t size() const { return count * length; }
        [[nodiscard]] ASSAY_DEVICE std::uint32_t row_of(std::uint32_t place) const {
            return static_cast<std::uint32_t>(std::uint64_t{place} * inverse >> 32);
        }

        /// Returns the index in the data, or -1 if the place has no element.
        [[nodiscard]] ASSAY_DEVICE std::int64_t source_of(std::uint32_t place) const {
            const std::uint32_t row = row_of(place);
            const std::int64_t start = row < count ? shared.starts[row] : -1;
            return start < 0 ? -1 : start + (place - row * length);
        }
    };

    /// Calls `visit(i, has_key, key)` for the place `place_of(i)`, for each i below `places`. A
    /// thread loads several keys before it visits the first.
    template <class Block, class PlaceOf, class Visit>
    ASSAY_DEVICE void for_each_key(const Block& block, const block_rows& rows,
                                   const PlaceOf& place_of, const Visit& visit) const {
        constexpr std::uint32_t depth = 8;
        ASSAY_NO_UNROLL
        for (std::uint32_t first = block.thread(); first < places / depth;
             first += block.threads()) {
            std::array<Key, depth> loaded{};
            std::array<bool, depth> has_key{};
            ASSAY_UNROLL
            for (std::uint32_t k = 0; k < depth; ++k) {
                const std::int64_t from = rows.source_of(place_of(first + k * (places / depth)));
                has_key[k] = from >= 0;
                loaded[k] = has_key[k] ? raw(keys)(from) : 0;
            }
            ASSAY_UNROLL
            for (std::uint32_t k = 0; k < depth; ++k) {
                visit(first + k * (places / depth), has_key[k],
                      std::int64_t{signed_key(loaded[k])});
            }
        }
    }

    /// Sorts 32 bits at a time, from the lowest. The places after the last row keep the greatest
    /// digit, and so stay at the end.
    template <class Block>
    ASSAY_DEVICE void sort(const Block& block, const block_rows& rows) const {
        std::uint16_t* const order = rows.shared.order.data();
        key_bounds bounds;
        for_each_key(
            block, rows, [](std::uint32_t i) { return i; },
            [&](std::uint32_t i, bool has_key, std::int64_t key) {
                order[i] = static_cast<std::uint16_t>(i);
                bounds += has_key ? key_bounds{key, key} : key_bounds{};
            });
        sum_in_block(block, bounds);
        bounds = *shared_as<key_bounds>(block);
        block.barrier();
        const int key_bits = bounds.bits();
        const int bits = key_bits == 0 ? 0 : key_bits + bits_in(rows.count - 1);
        ASSAY_NO_UNROLL
        for (int done = 0; done < bits; done += 32) {
            for_each_key(
                block, rows, [&](std::uint32_t i) { return order[i]; },
                [&](std::uint32_t i, bool has_key, std::int64_t key) {
                    const uint128 all = uint128{rows.row_of(order[i])} << key_bits |
                                        (has_key ? bounds.distance_to(key) : 0);
                    block.shared()[i] =
                        i < rows.size() ? static_cast<std::uint32_t>(all >> done) : ~0U;
                });
            block.template sort_by_key<places>(block.shared(), order, std::min(bits - done, 32));
        }
    }
};

/// One element of a feature's long rows. Sorting these sorts every row stably by key.
struct sort_entry {
    std::uint64_t example;
    keyed_place keyed;

    ASSAY_HOST_DEVICE friend bool operator<(const sort_entry& a, const sort_entry& b) {
        if (a.example != b.example) {
            return a.example < b.example;
        }
        return a.keyed.key != b.keyed.key ? a.keyed.key < b.keyed.key
                                          : a.keyed.place < b.keyed.place;
    }
};

/// The two passes of `sort_long_rows`, with one item per element. The first lists the keys in
/// `order`. The second, with `is_sorted` set, copies the values in the sorted order.
template <class T, class Index, class Key>
struct long_row_step {
    array_view<const on_device<T>, 1> data;
    device_ranges<Index> ranges;
    array_view<const on_device<Key>, 1> keys;
    std::uint64_t f = 0;
    dense_feature feature;
    on_device<sort_entry>* order = nullptr;
    bool is_sorted = false;

    ASSAY_DEVICE void operator()(std::uint64_t item) const {
        const std::uint64_t example = item / static_cast<std::uint64_t>(feature.length);
        const std::int64_t i = static_cast<std::int64_t>(item) % feature.length;
        const range from = range_at(raw(ranges), example, f);
        const bool matches = from.length == feature.length;
        if (!is_sorted) {
            raw(order)[item] = {example, {matches ? signed_key(raw(keys)(from.start + i)) : 0, i}};
        } else if (matches) {
            copy_aligned(&raw(feature.row<on_device<T>>(example))(i),
                         &raw(data)(from.start + raw(order)[item].keyed.place));
        } else {
            store_whole(&raw(feature.row<on_device<T>>(example))(i), bits_for<T>{});
        }
    }
};

/// Fills the rows of feature `f`, by one Thrust sort of all their keys.
template <class T, class Index, class Key>
void sort_long_rows(
    const device& exec,
    const dense_plan<on_device<T>, on_device<Index>, array_view<const on_device<Key>, 1>>& plan,
    std::size_t f) {
    const std::int64_t size = plan.ranges.shape[0] * plan.features[f].length;
    const device_buffer<sort_entry> order{exec, static_cast<std::size_t>(size)};
    long_row_step<T, Index, Key> step{plan.data,        plan.ranges,  plan.keys, f,
                                      plan.features[f], order.data(), false};
    for_each_item(exec, static_cast<std::uint64_t>(size), step);
    run_thrust(exec.stream, [&](const auto& policy) {
        thrust::sort(policy, order.begin(), order.begin() + size);
    });
    step.is_sorted = true;
    for_each_item(exec, static_cast<std::uint64_t>(size), step);
}

/// Fills all rows for which `needs_sorting` is true. `features` are those of the layout.
template <class T, class Index, class Key>
void sort_rows(
    const device& exec,
    const dense_plan<on_device<T>, on_device<Index>, array_view<const on_device<Key>, 1>>& plan,
    const dense_layout& layout, const on_device<placed_feature>* features) {
    if (layout.sorting_blocks > 0) {
        launch_blocks(exec.stream,
                      row_sort_kernel<T, Index, Key>{plan.data, plan.ranges, plan.keys, features},
                      layout.sorting_blocks);
    }
    for (std::size_t f = 0; f < layout.features.size(); ++f) {
        if (layout.features[f].rows_per_block() == 0) {
            sort_long_rows(exec, plan, f);
        }
    }
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
