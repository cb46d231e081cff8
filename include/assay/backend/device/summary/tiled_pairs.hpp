#pragma once

// Compares floats whose tensors lie in memory in different orders, as when one is transposed. A
// block loads a square tile of each into shared memory, in the direction that suits that tensor.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include <assay/backend/device/summary/differences.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// An axis that two tensors share, and its stride in each.
struct shared_axis {
    position_digit digit;
    std::array<std::int64_t, 2> strides;
};

/// Returns the axes of two tensors of one shape. Each tensor has merged the axes that it could, so
/// an axis of the result begins wherever one of either tensor does.
template <class Byte>
std::vector<shared_axis> shared_axes(const std::array<const strided<Byte>*, 2>& tensors) {
    std::set<std::uint64_t> spacings{tensors[0]->size()};
    for (const strided<Byte>* x : tensors) {
        for (std::size_t i = 0; i < x->rank(); ++i) {
            spacings.insert(position_digit::of(*x, i).spacing);
        }
    }
    const auto stride_at = [](const strided<Byte>& x, std::uint64_t spacing) {
        std::size_t i = 0;
        while (position_digit::of(x, i).spacing > spacing) {
            ++i;
        }
        return x[i].stride * static_cast<std::int64_t>(spacing / position_digit::of(x, i).spacing);
    };
    std::vector<shared_axis> axes;
    for (auto own = spacings.begin(); std::next(own) != spacings.end(); ++own) {
        axes.push_back({{*std::next(own) / *own, *own},
                        {stride_at(*tensors[0], *own), stride_at(*tensors[1], *own)}});
    }
    return axes;
}

/// Returns the two axes that tiles should span: for each tensor, the one along which its neighbours
/// are nearest in memory. Returns nothing unless two axes are long enough to fill much of a tile.
template <class Byte>
std::optional<std::array<shared_axis, 2>> tile_axes(const strided<Byte>& expected,
                                                    const strided<Byte>& got) {
    std::vector<shared_axis> axes = shared_axes<Byte>({&expected, &got});
    std::erase_if(axes, [](const shared_axis& each) {
        return each.digit.extent < tuning::compared_tile_side / 4;
    });
    if (axes.size() < 2) {
        return std::nullopt;
    }
    std::array<shared_axis, 2> chosen{};
    for (std::size_t i = 0; i < 2; ++i) {
        const auto nearest = std::ranges::min_element(
            axes, {}, [i](const shared_axis& each) { return nearness_rank(each.strides[i]); });
        chosen[i] = *nearest;
        axes.erase(nearest);
    }
    return chosen;
}

/// A tile's columns run along `across`, and its rows along `down`. Each team takes whole tiles.
struct tiled_pairs_share : share_of<differences> {
    static constexpr block_shape shape{256, 4};
    static constexpr std::uint32_t side = tuning::compared_tile_side;
    /// Rows are one word apart from a multiple of 32, so that a column lies in different banks.
    static constexpr std::uint32_t pitch = side + 1;
    static constexpr std::size_t shared_words = std::size_t{2} * side * pitch;

    device_numbers expected{};
    device_numbers got{};
    shared_axis across;
    shared_axis down;

    template <thread_block Block>
    ASSAY_DEVICE differences operator()(const worker& own, const Block& block) const {
        const std::uint64_t tiles_across = divide_up(across.digit.extent, side);
        const std::uint64_t tiles_down = divide_up(down.digit.extent, side);
        const std::uint64_t tiles =
            got.axes.size / (across.digit.extent * down.digit.extent) * tiles_across * tiles_down;
        auto* const first = shared_as<float>(block);
        auto* const second = shared_as<float>(block, shared_words / 2);
        float_pair_meter meter;
        ASSAY_NO_UNROLL
        for (std::uint64_t number = own.team; number < tiles; number += own.teams) {
            const std::uint64_t left = number % tiles_across * side;
            const std::uint64_t top = number / tiles_across % tiles_down * side;
            const tile here{
                start_of_plane(number / tiles_across / tiles_down, across.digit, down.digit) +
                    left * across.digit.spacing + top * down.digit.spacing,
                static_cast<std::uint32_t>(
                    std::min<std::uint64_t>(across.digit.extent - left, side)),
                static_cast<std::uint32_t>(std::min<std::uint64_t>(down.digit.extent - top, side))};
            stage(block, expected, across.strides[0], down.strides[0], here, first);
            stage(block, got, across.strides[1], down.strides[1], here, second);
            block.barrier();
            for (std::uint32_t i = block.thread(); i < side * here.rows; i += block.threads()) {
                const std::uint32_t column = i % side;
                const std::uint32_t row = i / side;
                if (column < here.columns) {
                    meter.add(
                        first[row * pitch + column], second[row * pitch + column],
                        here.start + column * across.digit.spacing + row * down.digit.spacing);
                }
            }
            block.barrier();
        }
        return meter.result();
    }

private:
    struct tile {
        /// The row-major position of the first element.
        std::uint64_t start;
        std::uint32_t columns;
        std::uint32_t rows;
    };

    /// Copies a tile of `x` to `to` as floats. Neighbouring threads go in the direction in which
    /// the elements are nearer.
    template <class Block>
    ASSAY_DEVICE static void stage(const Block& block, const device_numbers& x,
                                   std::int64_t across_stride, std::int64_t down_stride,
                                   const tile& here, float* to) {
        constexpr std::uint32_t together = 16;
        const bool goes_down = nearness_rank(down_stride) < nearness_rank(across_stride);
        const std::int64_t near_stride = goes_down ? down_stride : across_stride;
        const std::int64_t far_stride = goes_down ? across_stride : down_stride;
        const std::uint32_t near_count = goes_down ? here.rows : here.columns;
        const std::uint32_t far_count = goes_down ? here.columns : here.rows;
        const std::int64_t start = x.axes.offset_of(here.start);
        x.with_float_type([&]<class T>(std::type_identity<T>) {
            ASSAY_NO_UNROLL
            for (std::uint32_t i = block.thread(); i < side * side / together;
                 i += block.threads()) {
                const std::uint32_t near = i % side;
                const std::uint32_t far = i / side * together;
                // Past the end of the tile its last elements are loaded again, and never used.
                const T* from = x.as<T>() + start + std::min(near, near_count - 1) * near_stride +
                                std::min(far, far_count - 1) * far_stride;
                std::array<T, together> loaded;  // NOLINT(*-member-init): filled next
                ASSAY_UNROLL
                for (std::uint32_t k = 0; k < together; ++k) {
                    loaded[k] = *from;
                    if (far + k + 1 < far_count) {
                        from += far_stride;
                    }
                }
                float* const first = to + (goes_down ? near * pitch + far : far * pitch + near);
                ASSAY_UNROLL
                for (std::uint32_t k = 0; k < together; ++k) {
                    const std::uint32_t distance = k * (goes_down ? 1 : pitch);
                    first[distance] = widened(loaded[k]);
                }
            }
        });
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
