#pragma once

// The device code of the flat and padded gathers, in which a group of neighbouring threads copies
// each range. A thread's index within its group is its lane.

#include <algorithm>
#include <bit>
#include <cstdint>

#include <assay/backend/device/gather/ranges.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Divides items into groups of 2^bits lanes.
struct lane_groups {
    int bits;

    /// Groups for ranges of about `length` elements: that rounded down to a power of two, but from
    /// 4 to 2^most_bits lanes.
    static lane_groups for_length(std::uint64_t length, int most_bits) {
        return {std::clamp(static_cast<int>(std::bit_width(length)) - 1, 2, most_bits)};
    }

    [[nodiscard]] ASSAY_HOST_DEVICE std::int64_t lanes() const { return std::int64_t{1} << bits; }
    [[nodiscard]] ASSAY_DEVICE std::uint64_t group(std::uint64_t item) const {
        return item >> bits;
    }
    [[nodiscard]] ASSAY_DEVICE std::int64_t lane(std::uint64_t item) const {
        return static_cast<std::int64_t>(item) & (lanes() - 1);
    }
};

template <class Index>
struct length_of_range {
    device_ranges<Index> ranges;

    ASSAY_DEVICE std::uint64_t operator()(std::uint64_t number) const {
        return static_cast<std::uint64_t>(numbered_range(ranges, number).length);
    }
};

/// Copies the `count` ranges to their `starts` in the output. So that long ranges are spread over
/// many threads, no group copies more than `tuning::elements_per_group` elements.
///
/// Each of the first `count` groups copies that many from the beginning of one range. Each later
/// group takes one tile of the output, of that size, and copies what is still missing there. Only
/// the range that covers the tile's first element can have anything missing in the tile.
template <class T, class Index>
struct copy_flat {
    array_view<const on_device<T>, 1> data;
    device_ranges<Index> ranges;
    array_view<on_device<T>, 1> values;
    const on_device<std::uint64_t>* starts;
    std::uint64_t count;
    lane_groups groups;

    ASSAY_DEVICE void operator()(std::uint64_t item) const {
        constexpr std::int64_t most = tuning::elements_per_group;
        const std::uint64_t group = groups.group(item);
        const std::uint64_t tile = (group - count) * most;
        const std::uint64_t number =
            group < count ? group : covering_item(raw(starts), count, tile);
        const range from = numbered_range(ranges, number);
        const std::uint64_t start = raw(starts)[number];
        const std::int64_t within = group < count ? 0 : static_cast<std::int64_t>(tile - start);
        const std::int64_t first = group < count ? 0 : std::max(within, most);
        const std::int64_t last = std::min(from.length, within + most);
        for (std::int64_t i = first + groups.lane(item); i < last; i += groups.lanes()) {
            copy_aligned(&raw(values)(static_cast<std::int64_t>(start) + i),
                         &raw(data)(from.start + i));
        }
    }
};

/// Writes each example's total length, from the `starts` of the ranges in the output.
template <class Length>
struct write_totals {
    array_view<on_device<Length>, 1> lengths;
    const on_device<std::uint64_t>* starts;
    std::uint64_t features;

    ASSAY_DEVICE void operator()(std::uint64_t example) const {
        raw(lengths)(example) = static_cast<Length>(raw(starts)[(example + 1) * features] -
                                                    raw(starts)[example * features]);
    }
};

/// Writes each row of a padded gather, and its length, with one group of lanes.
template <class T, class Index>
struct copy_padded {
    padded_plan<on_device<T>, on_device<Index>> plan;
    lane_groups groups;

    ASSAY_DEVICE void operator()(std::uint64_t item) const {
        const std::uint64_t example = groups.group(item) / plan.ranges.extent(1);
        const std::uint64_t feature = groups.group(item) % plan.ranges.extent(1);
        const range given = range_at(raw(plan.ranges), example, feature);
        const range from = plan.kept(given);
        const T fill = plan.fill;
        for (std::int64_t i = groups.lane(item); i < plan.values.shape[2]; i += groups.lanes()) {
            copy_aligned(&raw(plan.values)(example, feature, i),
                         i < from.length ? &raw(plan.data)(from.start + i) : &fill);
        }
        if (groups.lane(item) == 0) {
            raw(plan.lengths)(example, feature) = static_cast<Index>(given.length);
        }
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
