#pragma once

// The segments of the dense gather, and the count of its faulty ranges. segments.hpp has the kernel
// that copies them, and sorted.hpp fills those that are too long to be ordered there.

#include <concepts>
#include <cstdint>
#include <vector>

#include <assay/backend/device/gather/segments.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Whether ranges of this length are too long to rank, and are filled by `sort_segments`.
template <class Keys>
ASSAY_HOST_DEVICE bool needs_sorting(std::int64_t length) {
    return !std::same_as<Keys, no_keys> && length > tuning::longest_ranked_range;
}

/// A feature, and how much work the features before it have.
struct placed_feature : dense_feature {
    /// The rows that their segments have in one example.
    std::uint64_t first_column;
    /// The blocks that sort their ranges in shared memory.
    std::uint64_t first_block;

    /// The ranges that one such block takes, or 0 if not even one fits.
    [[nodiscard]] ASSAY_HOST_DEVICE std::uint32_t ranges_per_block() const {
        return static_cast<std::uint32_t>(tuning::sorted_per_block / length);
    }
};

struct dense_layout {
    std::vector<placed_feature> features;
    output_survey outputs;
    /// The `first_column` and the `first_block` after the last feature.
    std::uint64_t width = 0;
    std::uint64_t sorting_blocks = 0;

    template <class Index, class Keys>
    explicit dense_layout(const dense_plan<Index, Keys>& plan) {
        features.reserve(plan.features.size());
        for (const dense_feature& given : plan.features) {
            features.push_back({given, width, sorting_blocks});
            outputs.add(row_array<device_byte, 2>{{static_cast<device_byte*>(given.rows),
                                                   {plan.ranges.shape[0], given.length},
                                                   {given.example_stride, given.row_stride}},
                                                  given.layout});
            if (!needs_sorting<Keys>(given.length)) {
                width += static_cast<std::uint64_t>(given.length);
            } else if (const std::uint32_t each = features.back().ranges_per_block(); each > 0) {
                sorting_blocks += divide_up(plan.ranges.extent(0), each);
            }
        }
    }
};

/// A range of the wrong length gives a segment of zeros. One that `needs_sorting` has no rows
/// here.
template <class Index, class Keys>
struct dense_segments : plain_segments<Index> {
    static constexpr bool has_fill = true;

    Keys keys{};
    const on_device<placed_feature>* features = nullptr;
    std::uint64_t width = 0;

    [[nodiscard]] ASSAY_DEVICE segment at(std::uint64_t number) const {
        const std::uint64_t example = number / this->ranges.extent(1);
        const std::uint64_t f = number % this->ranges.extent(1);
        const range from = range_at(raw(this->ranges), example, f);
        const placed_feature& feature = raw(features)[f];
        return {
            from.length == feature.length ? from : range{},
            feature.first_row_of<device_byte>(example), feature.row_stride,
            needs_sorting<Keys>(feature.length) ? 0 : static_cast<std::uint64_t>(feature.length)};
    }

    [[nodiscard]] ASSAY_DEVICE std::uint64_t output_of(std::uint64_t number) const {
        return number % this->ranges.extent(1);
    }

    [[nodiscard]] ASSAY_DEVICE std::uint64_t start_of_tile(std::uint64_t tile) const {
        const std::uint64_t number = tile * tile_ranges;
        return number / this->ranges.extent(1) * width +
               raw(features)[number % this->ranges.extent(1)].first_column;
    }

    /// With sort keys, a row's place is the number of those that come before it in their
    /// stable order.
    [[nodiscard]] ASSAY_DEVICE std::int64_t place_of([[maybe_unused]] const range& from,
                                                     std::int64_t i) const {
        if constexpr (std::same_as<Keys, no_keys>) {
            return i;
        } else {
            const auto own = raw(keys)(from.start + i);
            const auto index = static_cast<int>(i);
            int place = 0;
            ASSAY_NO_UNROLL
            for (int j = 0; j < static_cast<int>(from.length); ++j) {
                const auto other = raw(keys)(from.start + j);
                place += other < own || (other == own && j < index) ? 1 : 0;
            }
            return place;
        }
    }
};

struct fault_counts {
    std::uint64_t empty = 0;
    std::uint64_t mismatched = 0;

    ASSAY_HOST_DEVICE fault_counts& operator+=(const fault_counts& other) {
        empty += other.empty;
        mismatched += other.mismatched;
        return *this;
    }
};

/// Counts the empty and the mismatched ranges of a feature, which is the worker's channel.
template <class Index>
struct fault_share : share_of<fault_counts> {
    device_ranges<Index> ranges;
    const on_device<placed_feature>* features;

    ASSAY_DEVICE fault_counts operator()(const worker& own) const {
        const std::int64_t wanted = raw(features)[own.channel].length;
        fault_counts found;
        for_each_range(
            own, ranges.extent(0),
            [&](std::uint64_t example) { return range_at(raw(ranges), example, own.channel); },
            [&](const range& given, std::uint64_t) {
                found.empty += given.length == 0 ? 1U : 0U;
                found.mismatched += given.length != 0 && given.length != wanted ? 1U : 0U;
            });
        return found;
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
