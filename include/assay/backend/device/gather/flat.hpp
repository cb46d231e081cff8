#pragma once

// Flat and padded gathers: a group of neighbouring lanes copies each range.

#include <algorithm>
#include <bit>
#include <cstdint>

#include <assay/backend/device/gather/ranges.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Splits items into groups of 2^bits lanes.
struct lane_groups {
    int bits;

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

/// The first `count` groups each copy a range's first span. Each later one takes a span of the
/// output, and copies what is left there of the range at its start: no other can have anything left
/// there.
template <class T, class Index>
struct copy_flat {
    array_view<const on_device<T>, 1> data;
    device_ranges<Index> ranges;
    array_view<on_device<T>, 1> values;
    const on_device<std::uint64_t>* starts;
    std::uint64_t count;
    lane_groups groups;

    ASSAY_DEVICE void operator()(std::uint64_t item) const {
        constexpr std::int64_t span = tuning::group_span;
        const std::uint64_t group = groups.group(item);
        const std::uint64_t tile = (group - count) * span;
        const std::uint64_t number = group < count ? group : holder_of(raw(starts), count, tile);
        const range from = numbered_range(ranges, number);
        const std::uint64_t start = raw(starts)[number];
        const std::int64_t within = group < count ? 0 : static_cast<std::int64_t>(tile - start);
        const std::int64_t first = group < count ? 0 : std::max(within, span);
        const std::int64_t last = std::min(from.length, within + span);
        for (std::int64_t i = first + groups.lane(item); i < last; i += groups.lanes()) {
            copy_aligned(&raw(values)(static_cast<std::int64_t>(start) + i),
                         &raw(data)(from.start + i));
        }
    }
};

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
