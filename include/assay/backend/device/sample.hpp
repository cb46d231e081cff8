#pragma once

// How the device backend launches a fill. backend/kernels.hpp has the contract, and the folder
// sample/ has the code that runs on the device.

#include <algorithm>
#include <cstdint>

#include <assay/backend/device/sample/fill_block.hpp>
#include <assay/backend/device/sample/whole_packs.hpp>
#include <assay/core/writable.hpp>
#include <assay/rules/sample/permutation.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// A device tensor is always filled in one call, so `first`, the index of its first element, is 0.
template <class T, class Draw>
void fill_samples(const device& exec, const strided_output<on_device<T>>& out,
                  std::uint64_t /*first*/, const fill_plan<Draw>& plan) {
    const std::uint64_t size = out.layout.size();
    if (size == 0) {
        return;
    }
    const position_map& map = plan.positions;
    const uploaded_axes axes{exec, out.layout};
    const uploaded_positions positions{exec, map};
    fill_plan<Draw> uploaded = plan;
    uploaded.positions = positions.get();
    constexpr std::uint64_t width = fill_block<Draw>::width;
    const std::uint64_t length = std::min(map.stretch_length, size);
    using quick = whole_packs_kernel<Draw>;
    const std::uint64_t packs =
        quick::can_fill(plan, out.layout) ? size / quick::samples_per_store : 0;
    if (packs > 0) {
        launch_blocks(exec.stream,
                      quick{uploaded, out.data, packs, length / quick::samples_per_store},
                      divide_up(packs, quick::stores_per_block));
    }
    if (const std::uint64_t done = packs * quick::samples_per_store; done < size) {
        // This is the most Philox blocks that a stretch can touch, wherever in a block it starts.
        const std::uint64_t blocks = (length + 2 * (width - 1)) / width;
        for_each_item(
            exec, size / length * blocks - done / width,
            fill_block<Draw>{uploaded, out.data, axes.get(), length, blocks, done / width});
    }
}

/// Writes one entry of a permutation for each item.
template <class T>
struct write_entry {
    permutation_plan<T> plan;
    on_device<T>* out;
    device_axes axes;

    ASSAY_DEVICE void operator()(std::uint64_t item) const {
        raw(out)[axes.offset_of(item)] = plan.value_at(item);
    }
};

template <class T>
void fill_samples(const device& exec, const strided_output<on_device<T>>& out,
                  std::uint64_t /*first*/, const permutation_plan<T>& plan) {
    if (out.layout.size() > 0) {
        const uploaded_axes axes{exec, out.layout};
        for_each_item(exec, out.layout.size(), write_entry<T>{plan, out.data, axes.get()});
    }
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
