#pragma once

// How the simd backend adds points to a joint or weighted histogram, a block at a time. The slots
// along each axis come from the finders of ordinary histograms. backend/kernels.hpp has the
// contract.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include <assay/backend/simd/histogram.hpp>
#include <assay/backend/simd/histogram/integer_weights.hpp>
#include <assay/backend/simd/histogram/weight_pieces.hpp>
#include <assay/rules/histogram/points.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Applies `next_cell` to one vector of cells.
[[gnu::always_inline]] inline void follow_slots(const words& slots, const words& bins,
                                                std::int32_t* cells) {
    store_anywhere(cells, load<std::int32_t>(cells) * (bins + slot_lanes(flow_slots)) + slots);
}

/// Applies `next_cell` to `size` cells, a multiple of 64.
[[gnu::noinline]] inline void follow_axis(const any_finder& finder, std::size_t bins,
                                          const void* values, std::size_t size,
                                          std::int32_t* cells) {
    static_assert(slot_ring::lag >= 64);
    slot_ring ring;  // NOLINT(*-member-init): written before it is read
    const words count = slot_lanes(bins);
    for (std::size_t begin = 0; begin < size; begin += 64) {
        finder.find_slots(values, begin, 64, ring);
#pragma GCC unroll 4
        for (std::size_t i = 0; i < 64; i += lane_count) {
            follow_slots(load<std::int32_t>(&ring.slots[i]), count, cells + begin + i);
        }
    }
}

/// The cells of an earlier block that are still to be counted.
struct waiting_cells {
    std::uint64_t* counts;
    const std::int32_t* next = nullptr;
    const std::int32_t* end = nullptr;

    /// Counts `size` of them, if there are that many.
    template <std::ptrdiff_t size>
    [[gnu::always_inline]] void count() {
        if (end - next >= size) {
#pragma GCC unroll 16
            for (std::ptrdiff_t i = 0; i < size; ++i) {
                ++counts[next[i]];
            }
            next += size;
        }
    }

    void count_all() {
        while (end - next >= 16) {
            count<16>();
        }
        while (next != end) {
            count<1>();
        }
    }
};

/// Does what `follow_axis` does for floats in bins with `has_float_edges`, which is the quickest
/// case. Scalar code meanwhile counts half as many of the `waiting` cells. Returns those that are
/// left.
[[gnu::flatten, gnu::noinline]] inline waiting_cells follow_float_edges(const even_bins& bins,
                                                                        const float* values,
                                                                        std::size_t size,
                                                                        std::int32_t* cells,
                                                                        waiting_cells waiting) {
    const float_edge_finder<float> finder{bins};
    const words count = slot_lanes(bins.bins);
    for (std::size_t i = 0; i < size; i += count_step) {
        prefetch_ahead<count_step>(values + i);
#pragma GCC unroll 4
        for (std::size_t j = 0; j < count_step; j += lane_count) {
            follow_slots(finder(values + i + j), count, cells + i + j);
        }
        waiting.count<count_step / 2>();
    }
    return waiting;
}

/// The `any_coordinates::cell_finder` for elements of type T, and a `bin_plan` or an `any_plan` of
/// one.
template <class T, class Plan>
void find_cells(const void* plan, const void* values, std::size_t size, std::int32_t* cells) {
    const Plan& own = *static_cast<const Plan*>(plan);
    follow_axis(finder_for<T>(own), own.bins(), values, size, cells);
}

/// Room for a block of the widest elements.
using block_room = std::array<std::uint64_t, tuning::point_block>;

/// Returns the address of the elements `block` of `x`, followed by zeros up to a multiple of 64.
[[gnu::noinline]] inline const void* whole_block(const untyped<>& x, interval block,
                                                 block_room& spare) {
    auto* const room = static_cast<std::byte*>(static_cast<void*>(spare.data()));
    const void* const values = contiguous_part(x, block, room);
    if (block.size() % 64 == 0) {
        return values;
    }
    const std::size_t size = size_of_element(x.type);
    std::memmove(room, values, block.size() * size);
    std::memset(room + block.size() * size, 0, (64 - block.size() % 64) * size);
    return room;
}

/// An addition waits for the last one to the same address, so a block in one cell is added up
/// apart.
[[gnu::noinline]] inline bool are_in_one_cell(const std::int32_t* cells, std::size_t size) {
    if (cells[0] != cells[size - 1] || cells[0] != cells[size / 2]) {
        return false;
    }
    words others(0);
    for (std::size_t i = 0; i < size; i += lane_count) {
        others = others | (load<std::int32_t>(cells + i) ^ words(cells[0]));
    }
    return !xsimd::any(others != words(0));
}

template <class W>
void add_block_of_weights(const point_target<>& to, const void* values, const std::int32_t* cells,
                          std::size_t size) {
    const W* const weights = static_cast<const W*>(values);
    const bool is_one_cell = are_in_one_cell(cells, size);
    add_weights<1>(to.sums, weights, cells, size, is_one_cell);
    const cell_table table = to.squares;
    if (table.cells == 0) {
        return;
    }
    if constexpr (std::same_as<W, float>) {
        // NOLINTNEXTLINE(*-member-init): written next
        alignas(64) std::array<double, tuning::point_block> squares;
        for (std::size_t i = 0; i < size; i += lane_count) {
            const batch_pair<double> wide = widen(load<float>(weights + i));
            store_anywhere(&squares[i], wide.first * wide.first);
            store_anywhere(&squares[i + lane_count / 2], wide.second * wide.second);
        }
        add_weights<1>(table, squares.data(), cells, size, is_one_cell);
    } else {
        add_weights<2>(table, weights, cells, size, is_one_cell);
    }
}

template <class = void>
void add_block_of_integers(const point_target<>& to, const void* values, const std::int32_t* cells,
                           std::size_t size) {
    alignas(64) block_room spare;  // NOLINT(*-member-init): written first
    const element_type type = to.weights->type;
    const std::uint64_t* const weights =
        as_wide_integers(type, values, (size + 63) / 64 * 64, spare.data());
    const bool is_one_cell = are_in_one_cell(cells, size);
    add_integers<1>(to.sums, weights, is_signed_integer(type), cells, size, is_one_cell);
    if (to.squares.cells > 0) {
        add_integers<2>(to.squares, weights, is_signed_integer(type), cells, size, is_one_cell);
    }
}

template <class = void>
[[gnu::noinline]] void add_part_of_points(const point_target<>& to,
                                          std::span<const any_coordinates> axes) {
    // NOLINTNEXTLINE(*-member-init): written first
    alignas(64) std::array<std::array<std::int32_t, tuning::point_block>, 2> blocks;
    alignas(64) block_room spare;  // NOLINT(*-member-init): written first
    waiting_cells waiting{to.sums.limbs};
    for (std::uint64_t begin = to.part.begin; begin < to.part.end; begin += tuning::point_block) {
        const interval block{begin,
                             std::min<std::uint64_t>(begin + tuning::point_block, to.part.end)};
        const std::size_t size = (block.size() + 63) / 64 * 64;
        std::int32_t* const cells = blocks[begin / tuning::point_block % 2].data();
#pragma GCC unroll 8
        for (std::size_t i = 0; i < size; i += lane_count) {
            store_anywhere(cells + i, in_register(words(0)));
        }
        for (const any_coordinates& along : axes) {
            const void* const values = whole_block(along.values, block, spare);
            if (along.float_edges != nullptr && along.values.type == element_type::float32) {
                waiting = follow_float_edges(*along.float_edges, static_cast<const float*>(values),
                                             size, cells, waiting);
            } else {
                along.find_cells(along.plan, values, size, cells);
            }
        }
        waiting.count_all();
        if (to.weights == nullptr && are_in_one_cell(cells, block.size())) {
            to.sums.limbs[cells[0]] += block.size();
        } else if (to.weights == nullptr) {
            waiting = {to.sums.limbs, cells, cells + block.size()};
        } else if (is_integer(to.weights->type)) {
            add_block_of_integers(to, whole_block(*to.weights, block, spare), cells, block.size());
        } else if (to.weights->type == element_type::float32) {
            add_block_of_weights<float>(to, whole_block(*to.weights, block, spare), cells,
                                        block.size());
        } else {
            add_block_of_weights<double>(to, whole_block(*to.weights, block, spare), cells,
                                         block.size());
        }
    }
    waiting.count_all();
}

/// The first thread adds to the tables themselves, and each other one to copies, which are added at
/// the end. All memory is allocated first, so a failure leaves the tables as they were.
template <class = void>
void add_any_points(simd exec, const point_target<>& to, std::span<const any_coordinates> axes) {
    const std::size_t parts = count_parts(
        exec, to.part.size(),
        std::max<std::uint64_t>(tuning::least_per_thread, to.sums.size() + to.squares.size()));
    other_threads_slots sums{parts, to.sums.size()};
    other_threads_slots squares{parts, to.squares.size()};
    for_each_part(parts, to.part.size(), [&](std::size_t thread, interval part) {
        point_target<> own = to;
        own.part = {to.part.begin + part.begin, to.part.begin + part.end};
        if (thread > 0) {
            own.sums.limbs = sums.of(thread).data();
            own.squares.limbs = squares.of(thread).data();
        }
        add_part_of_points(own, axes);
    });
    sums.add_to({to.sums.limbs, to.sums.size()});
    squares.add_to({to.squares.limbs, to.squares.size()});
}

template <class... T, class... Plans>
void add_points(simd exec, const point_target<>& to, const coordinates<T, Plans>&... axes) {
    add_any_points(exec, to,
                   std::array{any_coordinates{untyped_of(axes.values), axes.plan, axes.float_edges,
                                              find_cells<T, Plans>}...});
}

}  // namespace assay::detail::inline ASSAY_TARGET
