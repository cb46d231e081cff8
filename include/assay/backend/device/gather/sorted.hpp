#pragma once

// Fills the long segments of a dense gather with sort keys. A block sorts as many whole segments as
// fit in its shared memory. Segments that do not fit there are sorted in global memory.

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

/// Each block sorts segments of one feature together, by the segment's number and then by the
/// distance of a key from the block's least. It is a radix sort of only the bits that those need.
template <class Index, class Key>
struct segment_sort_kernel {
    static constexpr block_shape shape = tuning::sorting_shape;
    static constexpr std::uint32_t places = tuning::sorted_per_block;

    row_copier copier;
    device_ranges<Index> ranges;
    array_view<const on_device<Key>, 1> keys;
    const on_device<placed_feature>* features = nullptr;

    static std::size_t shared_words() { return digit_words + words_for<sort_memory>; }

    template <thread_block Block>
    ASSAY_DEVICE void operator()(const Block& block) const {
        const auto f = covering_item<std::uint64_t>(
            0, ranges.extent(1), [&](std::uint64_t i) { return raw(features)[i].first_block; },
            block.index());
        const placed_feature feature = raw(features)[f];
        const std::uint64_t first =
            (block.index() - feature.first_block) * feature.ranges_per_block();
        const auto length = static_cast<std::uint32_t>(feature.length);
        const block_segments segments{*shared_as<sort_memory>(block, digit_words),
                                      static_cast<std::uint32_t>(std::min<std::uint64_t>(
                                          ranges.extent(0) - first, feature.ranges_per_block())),
                                      length, ~0U / length + 1};
        for (std::uint32_t own = block.thread(); own < segments.count; own += block.threads()) {
            const range from = range_at(raw(ranges), first + own, f);
            segments.shared.starts[own] = from.length == feature.length ? from.start : -1;
        }
        block.barrier();
        sort(block, segments);
        ASSAY_NO_UNROLL
        for (std::uint32_t done = 0; done < segments.size(); done += copier.batch_rows) {
            copier.copy(
                block, std::min(segments.size() - done, copier.batch_rows), [&](std::uint32_t row) {
                    const std::uint32_t place = done + row;
                    const std::uint32_t own = segments.segment_of(place);
                    const std::int64_t from = segments.source_of(segments.shared.order[place]);
                    return row_move{from >= 0, from,
                                    feature.first_row_of<device_byte>(first + own) +
                                        std::int64_t{place - own * length} * feature.row_stride,
                                    f};
                });
        }
    }

private:
    /// The shared memory begins with the digits that are being sorted.
    static constexpr std::size_t digit_words = (sorting_words<shape.threads, places> + 3) / 4 * 4;

    struct sort_memory {
        /// The places, in the order that the sort has reached.
        alignas(16) std::array<std::uint16_t, places> order;
        /// Where each segment's range starts, or -1 if it has the wrong length.
        std::array<std::int64_t, places / tuning::longest_ranked_range> starts;
    };

    /// The block's segments, whose rows are numbered end to end. Such a number is a place.
    struct block_segments {
        sort_memory& shared;
        std::uint32_t count;
        std::uint32_t length;
        /// 2^32 / length, rounded up, by which a multiplication divides any place exactly.
        std::uint32_t inverse;

        [[nodiscard]] ASSAY_DEVICE std::uint32_t size() const { return count * length; }
        [[nodiscard]] ASSAY_DEVICE std::uint32_t segment_of(std::uint32_t place) const {
            return static_cast<std::uint32_t>(std::uint64_t{place} * inverse >> 32);
        }

        /// Returns the index in the data, or -1 if the place has no row.
        [[nodiscard]] ASSAY_DEVICE std::int64_t source_of(std::uint32_t place) const {
            const std::uint32_t own = segment_of(place);
            const std::int64_t start = own < count ? shared.starts[own] : -1;
            return start < 0 ? -1 : start + (place - own * length);
        }
    };

    /// Calls `visit(i, has_key, key)` for the place `place_of(i)`, for each i below `places`. A
    /// thread loads several keys before it visits the first.
    template <class Block, class PlaceOf, class Visit>
    ASSAY_DEVICE void for_each_key(const Block& block, const block_segments& segments,
                                   const PlaceOf& place_of, const Visit& visit) const {
        constexpr std::uint32_t depth = 8;
        ASSAY_NO_UNROLL
        for (std::uint32_t first = block.thread(); first < places / depth;
             first += block.threads()) {
            std::array<Key, depth> loaded{};
            std::array<bool, depth> has_key{};
            ASSAY_UNROLL
            for (std::uint32_t k = 0; k < depth; ++k) {
                const std::int64_t from =
                    segments.source_of(place_of(first + k * (places / depth)));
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

    /// Sorts 32 bits at a time, from the lowest. The places after the last segment keep the
    /// greatest digit, and so stay at the end.
    template <class Block>
    ASSAY_DEVICE void sort(const Block& block, const block_segments& segments) const {
        std::uint16_t* const order = segments.shared.order.data();
        key_bounds bounds;
        for_each_key(
            block, segments, [](std::uint32_t i) { return i; },
            [&](std::uint32_t i, bool has_key, std::int64_t key) {
                order[i] = static_cast<std::uint16_t>(i);
                bounds += has_key ? key_bounds{key, key} : key_bounds{};
            });
        sum_in_block(block, bounds);
        bounds = *shared_as<key_bounds>(block);
        block.barrier();
        const int key_bits = bounds.bits();
        const int bits = key_bits == 0 ? 0 : key_bits + bits_in(segments.count - 1);
        ASSAY_NO_UNROLL
        for (int done = 0; done < bits; done += 32) {
            for_each_key(
                block, segments, [&](std::uint32_t i) { return order[i]; },
                [&](std::uint32_t i, bool has_key, std::int64_t key) {
                    const uint128 all = uint128{segments.segment_of(order[i])} << key_bits |
                                        (has_key ? bounds.distance_to(key) : 0);
                    block.shared()[i] =
                        i < segments.size() ? static_cast<std::uint32_t>(all >> done) : ~0U;
                });
            block.template sort_by_key<places>(block.shared(), order, std::min(bits - done, 32));
        }
    }
};

/// One row of a feature's long segments. Sorting these sorts every segment stably by key.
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

/// Lists the keys of one feature's long segments in `order`, with one item for each row.
template <class Index, class Key>
struct list_keys {
    device_ranges<Index> ranges;
    array_view<const on_device<Key>, 1> keys;
    std::uint64_t f = 0;
    std::int64_t length = 0;
    on_device<sort_entry>* order = nullptr;

    ASSAY_DEVICE void operator()(std::uint64_t item) const {
        const std::uint64_t example = item / static_cast<std::uint64_t>(length);
        const std::int64_t i = static_cast<std::int64_t>(item) % length;
        const range from = range_at(raw(ranges), example, f);
        raw(order)[item] = {example,
                            {from.length == length ? signed_key(raw(keys)(from.start + i)) : 0, i}};
    }
};

/// Each block copies a batch of the `count` rows of one feature, in the order that a sort has left.
template <class Index>
struct sorted_copy_kernel {
    static constexpr block_shape shape{256, 2};

    row_copier copier;
    device_ranges<Index> ranges;
    std::uint64_t f = 0;
    dense_feature feature;
    const on_device<sort_entry>* order = nullptr;
    std::uint64_t count = 0;

    static std::size_t shared_words() { return 0; }

    template <thread_block Block>
    ASSAY_DEVICE void operator()(const Block& block) const {
        const std::uint64_t first = std::uint64_t{block.index()} * copier.batch_rows;
        const auto rows =
            static_cast<std::uint32_t>(std::min<std::uint64_t>(count - first, copier.batch_rows));
        copier.copy(block, rows, [&](std::uint32_t row) {
            const sort_entry& entry = raw(order)[first + row];
            const range from = range_at(raw(ranges), entry.example, f);
            const bool matches = from.length == feature.length;
            const std::int64_t i = static_cast<std::int64_t>(first + row) -
                                   static_cast<std::int64_t>(entry.example) * feature.length;
            return row_move{
                matches, matches ? from.start + entry.keyed.place : 0,
                feature.first_row_of<device_byte>(entry.example) + i * feature.row_stride, f};
        });
    }
};

template <class Index, class Key>
using keyed_plan = dense_plan<on_device<Index>, array_view<const on_device<Key>, 1>>;

/// Fills the segments of feature `f`, by one Thrust sort of all their keys.
template <class Index, class Key>
void sort_long_segments(const device& exec, const row_copier& copier,
                        const keyed_plan<Index, Key>& plan, std::size_t f) {
    const dense_feature& feature = plan.features[f];
    const std::uint64_t count = plan.ranges.extent(0) * static_cast<std::uint64_t>(feature.length);
    const device_buffer<sort_entry> order{exec, count};
    for_each_item(exec, count,
                  list_keys<Index, Key>{plan.ranges, plan.keys, f, feature.length, order.data()});
    run_thrust(exec.stream, [&](const auto& policy) {
        thrust::sort(policy, order.begin(), order.begin() + static_cast<std::int64_t>(count));
    });
    launch_blocks(exec.stream,
                  sorted_copy_kernel<Index>{copier, plan.ranges, f, feature, order.data(), count},
                  divide_up(count, copier.batch_rows));
}

/// Fills all segments for which `needs_sorting` is true. `features` are those of the layout, and
/// the rows have bytes.
template <class Index, class Key>
void sort_segments(const device& exec, const row_copier& copier, const keyed_plan<Index, Key>& plan,
                   const dense_layout& layout, const on_device<placed_feature>* features) {
    if (layout.sorting_blocks > 0) {
        launch_blocks(exec.stream,
                      segment_sort_kernel<Index, Key>{copier, plan.ranges, plan.keys, features},
                      layout.sorting_blocks);
    }
    for (std::size_t f = 0; f < layout.features.size(); ++f) {
        if (layout.features[f].ranges_per_block() == 0) {
            sort_long_segments(exec, copier, plan, f);
        }
    }
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
