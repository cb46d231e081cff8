#pragma once

// The kernel that fills contiguous memory with samples, 16 bytes or more at a time.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <assay/backend/device/runtime/launch.hpp>
#include <assay/rules/sample/fill_plan.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Makes `count` stores, each of the samples of one or more whole Philox blocks.
template <class Draw>
struct whole_packs_kernel {
    using value_type = typename Draw::value_type;
    static constexpr block_shape shape{256, 4};
    static constexpr std::size_t width = samples_per_block<typename Draw::bits_type>;
    static constexpr std::size_t samples_per_store = std::max(width, pack_size<value_type>);
    static constexpr std::uint32_t stores_per_block = shape.threads * tuning::stores_per_thread;
    using samples = aligned_array<value_type, samples_per_store>;

    /// The spans in `plan.positions` point to device memory.
    fill_plan<Draw> plan;
    on_device<value_type>* out;
    std::uint64_t count;
    std::uint64_t stores_per_stretch;

    /// Whether each stretch starts with a Philox block and on an aligned address, and there is no
    /// diagonal. The spans in `given.positions` point to the host's memory.
    static bool can_fill(const fill_plan<Draw>& given, const strided<on_device<value_type>>& to) {
        const position_map& map = given.positions;
        const bool is_one_stretch = map.stretch_length >= to.size() && map.rows.empty();
        return given.diagonal.count == 0 && to.is_contiguous() &&
               is_aligned_for<samples>(to.data()) && map.offset % width == 0 &&
               (is_one_stretch || map.stretch_length % samples_per_store == 0) &&
               std::ranges::all_of(map.outer_axes, [](const axis& each) {
                   return static_cast<std::uint64_t>(each.stride) % width == 0;
               });
    }

    static std::size_t shared_words() { return 0; }

    template <thread_block Block>
    ASSAY_DEVICE void operator()(const Block& block) const {
        const std::uint64_t first = std::uint64_t{block.index()} * stores_per_block;
        const auto stores =
            static_cast<std::uint32_t>(std::min<std::uint64_t>(count - first, stores_per_block));
        // Each pass of the outer loop makes this thread's stores in one stretch.
        ASSAY_NO_UNROLL
        for (std::uint32_t i = block.thread(); i < stores;) {
            const std::uint64_t store = first + i;
            const std::uint64_t stretch = count == stores_per_stretch ? 0 : store / stores_per_stretch;
            const std::uint64_t within = store - stretch * stores_per_stretch;
            const auto end = static_cast<std::uint32_t>(
                std::min<std::uint64_t>(i + (stores_per_stretch - within), stores));
            std::uint64_t number = plan.positions.start_of(stretch) / width + within * blocks;
            value_type* to = raw(out) + store * samples_per_store;
            ASSAY_NO_UNROLL
            for (; i < end; i += block.threads()) {
                store_whole(to, draw(number));
                number += block.threads() * blocks;
                to += block.threads() * samples_per_store;
            }
        }
    }

private:
    /// The Philox blocks in one store.
    static constexpr std::size_t blocks = samples_per_store / width;

    [[nodiscard]] ASSAY_DEVICE samples draw(std::uint64_t first_block) const {
        samples drawn;  // NOLINT(*-member-init): filled next
        ASSAY_UNROLL
        for (std::size_t block = 0; block < blocks; ++block) {
            const philox_block bits = plan.stream.block(first_block + block);
            ASSAY_UNROLL
            for (std::size_t i = 0; i < width; ++i) {
                drawn.values[block * width + i] = plan.draw(plan.stream, bits, i);
            }
        }
        return drawn;
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
