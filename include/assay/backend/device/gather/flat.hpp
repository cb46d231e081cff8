#pragma once

// The segments of the flat and padded gathers. segments.hpp has the kernel that copies them.

#include <algorithm>
#include <cstdint>

#include <assay/backend/device/gather/segments.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Adds up the lengths of a tile, which is the worker's channel.
template <class Index>
struct tile_length_share : share_of<std::uint64_t> {
    device_ranges<Index> ranges;

    ASSAY_DEVICE std::uint64_t operator()(const worker& own) const {
        const std::uint64_t first = std::uint64_t{own.channel} * tile_ranges;
        std::uint64_t total = 0;
        for_each_numbered_range(own, ranges, first,
                                std::min<std::uint64_t>(count_of(ranges) - first, tile_ranges),
                                [&](const range& given, std::uint64_t) {
                                    total += static_cast<std::uint64_t>(given.length);
                                });
        return total;
    }
};

/// Returns where each tile starts in the output of a flat gather. There is at least one range.
template <class Index>
device_buffer<std::uint64_t> starts_of_tiles(const device& exec,
                                             const device_ranges<Index>& ranges) {
    using share = tile_length_share<Index>;
    const std::uint64_t tiles = divide_up(count_of(ranges), tile_ranges);
    // With more tiles in a block, a warp would read too few neighbouring ranges.
    const std::uint32_t across =
        std::min(worker_grid::across_for({tile_ranges, tiles}, share::shape), 8U);
    const worker_grid grid{static_cast<std::uint32_t>(tiles), across,
                           static_cast<std::uint32_t>(divide_up(tiles, across))};
    return sums_before(exec, tiles, [&](on_device<std::uint64_t>* terms) {
        launch_blocks(exec.stream, reduction_kernel<share>{{{}, ranges}, grid, {}, terms},
                      grid.blocks());
    });
}

template <class Index>
struct flat_segments : plain_segments<Index> {
    array_view<device_byte, 1> values;
    const on_device<std::uint64_t>* tile_starts = nullptr;
    /// Receives where each example ends in `values`.
    on_device<std::uint64_t>* example_ends = nullptr;

    [[nodiscard]] ASSAY_DEVICE segment at(std::uint64_t number) const {
        const range from = numbered_range(this->ranges, number);
        return {from, nullptr, values.strides[0], static_cast<std::uint64_t>(from.length)};
    }

    [[nodiscard]] ASSAY_DEVICE std::uint64_t start_of_tile(std::uint64_t tile) const {
        return raw(tile_starts)[tile];
    }

    [[nodiscard]] ASSAY_DEVICE device_byte* target_of(const segment& own,
                                                      std::uint64_t start) const {
        return own.length == 0 ? nullptr : values.address_of(start);
    }

    ASSAY_DEVICE void note(std::uint64_t number, std::uint64_t end) const {
        if ((number + 1) % this->ranges.extent(1) == 0) {
            raw(example_ends)[number / this->ranges.extent(1)] = end;
        }
    }
};

/// Writes each example's total length, from where the examples end in the output.
template <class Length>
struct write_totals {
    array_view<on_device<Length>, 1> lengths;
    const on_device<std::uint64_t>* ends;

    ASSAY_DEVICE void operator()(std::uint64_t example) const {
        raw(lengths)(example) =
            static_cast<Length>(raw(ends)[example] - (example > 0 ? raw(ends)[example - 1] : 0));
    }
};

template <class Index>
struct padded_segments : plain_segments<Index> {
    static constexpr bool has_fill = true;

    padded_plan<on_device<Index>> plan;

    [[nodiscard]] ASSAY_DEVICE segment at(std::uint64_t number) const {
        const std::uint64_t features = plan.ranges.extent(1);
        const std::uint64_t width = plan.values.extent(2);
        const range from = plan.kept(numbered_range(plan.ranges, number));
        return {
            from,
            width == 0 ? nullptr : plan.values.address_of(number / features, number % features, 0),
            plan.values.strides[2], width, plan.first_row_of(from)};
    }

    [[nodiscard]] ASSAY_DEVICE std::uint64_t start_of_tile(std::uint64_t tile) const {
        return tile * tile_ranges * plan.values.extent(2);
    }

    /// Writes the range's full length.
    ASSAY_DEVICE void note(std::uint64_t number, std::uint64_t /*end*/) const {
        const std::uint64_t features = plan.ranges.extent(1);
        raw(plan.lengths)(number / features, number % features) =
            static_cast<Index>(numbered_range(plan.ranges, number).length);
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
