#pragma once

// The device code that fills any tensor with samples. whole_packs.hpp is quicker where it applies.

#include <cstddef>
#include <cstdint>

#include <assay/backend/device/runtime/axes.hpp>
#include <assay/backend/device/sample/block_samples.hpp>
#include <assay/rules/sample/fill_plan.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Writes the samples of one Philox block of one stretch (see `position_map`) for each item. A
/// block that lies wholly in the stretch, in contiguous and aligned memory, is written in one
/// store.
template <class Draw>
struct fill_block {
    using value_type = typename Draw::value_type;
    static constexpr std::uint64_t width = samples_per_block<typename Draw::bits_type>;

    using samples = aligned_array<value_type, width>;

    /// The spans in `plan.positions` point to device memory.
    fill_plan<Draw> plan;
    on_device<value_type>* out;
    device_axes axes;
    std::uint64_t stretch_length;
    std::uint64_t blocks_per_stretch;
    /// The items before this one are left to `whole_packs_kernel`.
    std::uint64_t first_item;

    ASSAY_DEVICE void operator()(std::uint64_t item) const {
        item += first_item;
        const std::uint64_t stretch = item < blocks_per_stretch ? 0 : item / blocks_per_stretch;
        const std::uint64_t start = plan.positions.start_of(stretch);
        const std::uint64_t skipped = (item - stretch * blocks_per_stretch) * width;
        const samples drawn = draw(start / width * width + skipped);
        // `first` is the place in the stretch of the block's first sample. If that is before the
        // stretch, the subtraction wraps, so one comparison with the length rejects both ends.
        const std::uint64_t first = skipped - start % width;
        const std::uint64_t index = stretch * stretch_length + first;
        const bool is_whole = first < stretch_length && first + width <= stretch_length;
        if (is_whole && axes.is_contiguous() && is_aligned_for<samples>(raw(out) + index)) {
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
        samples drawn{samples_of(plan.draw, plan.stream, plan.stream.block(position / width))};
        for (std::size_t i = 0; i < width; ++i) {
            drawn.values[i] =
                plan.diagonal.holds(position + i) ? plan.diagonal.value : drawn.values[i];
        }
        return drawn;
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
