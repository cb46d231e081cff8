#pragma once

// The device code of the dense gather. There is one item for each element of the output, so
// neighbouring threads write neighbouring elements whatever the rows' lengths.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include <thrust/sort.h>

#include <assay/backend/device/gather/ranges.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Whether rows of this length are too long to rank, and are filled by `sort_long_rows`.
template <class Keys>
ASSAY_HOST_DEVICE bool needs_sorting(std::int64_t length) {
    return !std::same_as<Keys, no_keys> && length > tuning::longest_ranked_row;
}

/// Copies one element per item, or zeroes it if its range has the wrong length. Items are numbered
/// as if each example's rows lay end to end, `width` elements in all.
template <class T, class Index, class Keys>
struct copy_dense {
    array_view<const on_device<T>, 1> data;
    device_ranges<Index> ranges;
    Keys keys;
    const on_device<dense_feature>* features;
    /// The prefix sums of the features' lengths: where each feature starts among an example's
    /// items.
    const on_device<std::uint64_t>* columns;
    std::uint64_t width;

    ASSAY_DEVICE void operator()(std::uint64_t item) const {
        const std::uint64_t example = item / width;
        const std::uint64_t f = covering_item(raw(columns), ranges.extent(1), item % width);
        const auto i = static_cast<std::int64_t>(item % width - raw(columns)[f]);
        const array_view<T, 1> row = raw(raw(features)[f].template row<on_device<T>>(example));
        const range from = range_at(raw(ranges), example, f);
        if (from.length != row.shape[0]) {
            alignas(T) const std::array<std::byte, sizeof(T)> zeros{};
            copy_aligned(&row(i), zeros.data());
        } else if (!needs_sorting<Keys>(from.length)) {
            copy_aligned(&row(place_of(from, i)), &raw(data)(from.start + i));
        }
    }

    /// The place in the row of element `i` of the range. With sort keys, that is the number of
    /// elements that come before it in their stable order.
    [[nodiscard]] ASSAY_DEVICE std::int64_t place_of([[maybe_unused]] range from,
                                                     std::int64_t i) const {
        if constexpr (std::same_as<Keys, no_keys>) {
            return i;
        } else {
            const auto own = raw(keys)(from.start + i);
            std::int64_t place = 0;
            for (std::int64_t j = 0; j < from.length; ++j) {
                const auto other = raw(keys)(from.start + j);
                place += other < own || (other == own && j < i) ? 1 : 0;
            }
            return place;
        }
    }
};

/// Counts each feature's empty and mismatched ranges. An item takes one feature of every
/// `slices`-th example.
template <class Index>
struct count_empty_and_mismatched {
    device_ranges<Index> ranges;
    on_device<dense_feature>* features;
    std::uint64_t slices;

    ASSAY_DEVICE void operator()(std::uint64_t item) const {
        const std::uint64_t f = item % ranges.extent(1);
        dense_feature& feature = raw(features)[f];
        std::uint64_t empty = 0;
        std::uint64_t mismatched = 0;
        for (std::uint64_t example = item / ranges.extent(1); example < ranges.extent(0);
             example += slices) {
            const std::int64_t length = range_at(raw(ranges), example, f).length;
            empty += length == 0 ? 1 : 0;
            mismatched += length != 0 && length != feature.length ? 1 : 0;
        }
        add_atomically(&feature.empty, empty);
        add_atomically(&feature.mismatched, mismatched);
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
        }
    }
};

/// Fills the matching rows of feature `f`, by one Thrust sort of all their keys.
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

}  // namespace assay::detail::inline ASSAY_SYSTEM
