#pragma once

// A lane for each value of the output, so that the lanes of a row adjoin whatever its length.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include <thrust/sort.h>

#include <assay/backend/device/gather/ranges.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// The rows that `sort_long_rows` fills instead.
template <class Keys>
ASSAY_HOST_DEVICE bool needs_sorting(std::int64_t length) {
    return !std::same_as<Keys, no_keys> && length > tuning::longest_counted_row;
}

template <class T, class Index, class Keys>
struct copy_dense {
    array_view<const on_device<T>, 1> data;
    device_ranges<Index> ranges;
    Keys keys;
    const on_device<dense_feature>* features;
    /// The sums of the features' lengths before each, and of all.
    const on_device<std::uint64_t>* columns;
    std::uint64_t width;

    ASSAY_DEVICE void operator()(std::uint64_t item) const {
        const std::uint64_t example = item / width;
        const std::uint64_t f = holder_of(raw(columns), ranges.extent(1), item % width);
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

    /// With keys, the number of those that come before it.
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

/// An item is one feature in one of `slices` shares of the examples.
template <class Index>
struct count_odd_ranges {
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

struct sorted_value {
    std::uint64_t example;
    keyed_place keyed;

    ASSAY_HOST_DEVICE friend bool operator<(const sorted_value& a, const sorted_value& b) {
        if (a.example != b.example) {
            return a.example < b.example;
        }
        return a.keyed.key != b.keyed.key ? a.keyed.key < b.keyed.key
                                          : a.keyed.place < b.keyed.place;
    }
};

/// Lists the keys of one feature; or, once they are sorted, copies the values in their order.
template <class T, class Index, class Key>
struct long_row_step {
    array_view<const on_device<T>, 1> data;
    device_ranges<Index> ranges;
    array_view<const on_device<Key>, 1> keys;
    std::uint64_t f = 0;
    dense_feature feature;
    on_device<sorted_value>* order = nullptr;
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

template <class T, class Index, class Key>
void sort_long_rows(
    const device& exec,
    const dense_plan<on_device<T>, on_device<Index>, array_view<const on_device<Key>, 1>>& plan,
    std::size_t f) {
    const std::int64_t size = plan.ranges.shape[0] * plan.features[f].length;
    const device_buffer<sorted_value> order{exec, static_cast<std::size_t>(size)};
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
