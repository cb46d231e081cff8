#pragma once

// The device code that fills a tensor with samples.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <assay/backend/device/runtime/elements.hpp>
#include <assay/rules/sample/fill_plan.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Writes the samples of one Philox block of one stretch (see `position_map`) for each item. A
/// block that lies wholly in the stretch, in contiguous and aligned memory, is written in one
/// store.
template <class Draw>
struct fill_block {
    using value_type = typename Draw::value_type;
    static constexpr std::uint64_t width = samples_per_block<typename Draw::bits_type>;

    struct alignas(std::min<std::size_t>(width * sizeof(value_type), 16)) samples {
        std::array<value_type, width> values;
    };

    /// The spans in `plan.positions` are empty, since they would point to the host. The next four
    /// members give their copies on the device.
    fill_plan<Draw> plan;
    const on_device<axis>* outer_axes;
    std::size_t outer_count;
    const on_device<std::int64_t>* rows;
    std::size_t row_count;
    on_device<value_type>* out;
    device_axes axes;
    std::uint64_t stretch_length;
    std::uint64_t blocks_per_stretch;
    /// The items before this one are left to `whole_blocks_kernel`.
    std::uint64_t first_item;

    ASSAY_DEVICE void operator()(std::uint64_t item) const {
        item += first_item;
        const std::uint64_t stretch = item < blocks_per_stretch ? 0 : item / blocks_per_stretch;
        const position_map positions{plan.positions.offset,
                                     plan.positions.stretch_length,
                                     {raw(outer_axes), outer_count},
                                     {raw(rows), row_count}};
        const std::uint64_t start = positions.start_of(stretch);
        const std::uint64_t skipped = (item - stretch * blocks_per_stretch) * width;
        const samples drawn = draw(start / width * width + skipped);
        // `first` is the place in the stretch of the block's first sample. If that is before the
        // stretch, the subtraction wraps, so one comparison with the length rejects both ends.
        const std::uint64_t first = skipped - start % width;
        const std::uint64_t index = stretch * stretch_length + first;
        const bool is_whole = first < stretch_length && first + width <= stretch_length;
        if (is_whole && axes.is_contiguous() &&
            std::bit_cast<std::uintptr_t>(raw(out) + index) % alignof(samples) == 0) {
            store_whole(raw(out) + index, drawn);
            return;
        }
        ASSAY_UNROLL
        for (std::size_t i = 0; i < width; ++i) {
            if (first + i < stretch_length) {
                raw(out)[axes.offset_of(index + i)] = drawn.values[i];
            }
        }
    }

    /// The samples of the block that starts at `position`, with the diagonal applied.
    [[nodiscard]] ASSAY_DEVICE samples draw(std::uint64_t position) const {
        const philox_block block = plan.stream.block(position / width);
        samples drawn;  // NOLINT(*-member-init): filled next
        for (std::size_t i = 0; i < width; ++i) {
            drawn.values[i] = plan.diagonal.holds(position + i) ? plan.diagonal.value
                                                                : plan.draw(plan.stream, block, i);
        }
        return drawn;
    }
};

/// Writes `count` whole Philox blocks of consecutive positions to contiguous, aligned memory, where
/// there is no diagonal.
template <class Draw>
struct whole_blocks_kernel {
    using samples = typename fill_block<Draw>::samples;

    philox stream;
    Draw draw;
    std::uint64_t first_block = 0;
    std::uint64_t count = 0;
    on_device<typename Draw::value_type>* out = nullptr;

    [[nodiscard]] ASSAY_HOST_DEVICE static std::size_t shared_words() { return 0; }

    template <thread_block Block>
    ASSAY_DEVICE void operator()(const Block& block) const {
        constexpr std::uint64_t width = fill_block<Draw>::width;
        const worker own = worker_of(block);
        ASSAY_NO_UNROLL
        for (std::uint64_t number = own.index; number < count; number += own.count) {
            const philox_block bits = stream.block(first_block + number);
            samples drawn;  // NOLINT(*-member-init): filled next
            ASSAY_UNROLL
            for (std::size_t i = 0; i < width; ++i) {
                drawn.values[i] = draw(stream, bits, i);
            }
            store_whole(raw(out) + number * width, drawn);
        }
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
