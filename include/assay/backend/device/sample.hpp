#pragma once

// How the device backend launches a fill. backend/kernels.hpp has the contract, and the folder
// sample/ has the code that runs on the device.

#include <algorithm>
#include <bit>
#include <cstdint>

#include <assay/backend/device/sample/fill_block.hpp>
#include <assay/core/writable.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// A device tensor is always filled in one call, so `first`, the index of its first element, is 0.
template <class T, class Draw>
void fill_samples(const device& exec, const output<on_device<T>>& out, std::uint64_t /*first*/,
                  const fill_plan<Draw>& plan) {
    const std::uint64_t size = out.layout.size();
    if (size == 0) {
        return;
    }
    const position_map& map = plan.positions;
    const uploaded_axes axes{exec, out.layout};
    const device_buffer<axis> outer_axes = upload(exec, map.outer_axes);
    const device_buffer<std::int64_t> rows = upload(exec, map.rows);
    constexpr std::uint64_t width = fill_block<Draw>::width;
    const std::uint64_t length = std::min(map.stretch_length, size);
    // This is the most Philox blocks that a stretch can touch, wherever in a block it starts.
    const std::uint64_t blocks = (length + 2 * (width - 1)) / width;
    const bool is_plain =
        length == size && map.rows.empty() && plan.diagonal.count == 0 &&
        out.layout.is_contiguous() && map.offset % width == 0 &&
        std::bit_cast<std::uintptr_t>(out.data) % alignof(typename fill_block<Draw>::samples) == 0;
    const std::uint64_t whole = is_plain ? size / width : 0;
    if (whole > 0) {
        launch_blocks(
            exec.stream,
            whole_blocks_kernel<Draw>{plan.stream, plan.draw, map.offset / width, whole, out.data},
            1, whole / tuning::block_threads + 1);
    }
    fill_block<Draw> fill{plan,
                          outer_axes.data(),
                          map.outer_axes.size(),
                          rows.data(),
                          map.rows.size(),
                          out.data,
                          axes.get(),
                          length,
                          blocks,
                          whole};
    fill.plan.positions = {map.offset, map.stretch_length, {}, {}};
    for_each_item(exec, whole * width == size ? 0 : size / length * blocks - whole, fill);
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
