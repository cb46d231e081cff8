#pragma once

// Finds the cells of a block of points. The slots along each axis come from the finders of ordinary
// histograms.
//
// Adding a block keeps the scalar units busy, and leaves the vector units and memory idle. So the
// loops that add call a *lookahead* with the index of every `count_step`-th point, and it prepares
// as many points of the next block.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include <assay/backend/simd/histogram/finders.hpp>
#include <assay/rules/histogram/points.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Applies `next_cell` to one vector of cells, for an axis with `slot_count` slots.
[[gnu::always_inline]] inline void follow_slots(const words& slots, const words& slot_count,
                                                std::int32_t* cells) {
    store_anywhere(cells, load<std::int32_t>(cells) * slot_count + slots);
}

/// Applies `next_cell` to `size` cells, a multiple of 64.
[[gnu::noinline]] inline void follow_axis(const any_finder& finder, std::size_t bins,
                                          const void* values, std::size_t size,
                                          std::int32_t* cells) {
    static_assert(slot_ring::lag >= 64);
    slot_ring ring;  // NOLINT(*-member-init): written before it is read
    const words count = slot_lanes(bins + flow_slots);
    for (std::size_t begin = 0; begin < size; begin += slot_ring::lag) {
        const std::size_t part = size - begin < slot_ring::lag ? size - begin : slot_ring::lag;
        finder.find_slots(values, begin, part, ring);
#pragma GCC unroll 4
        for (std::size_t i = 0; i < part; i += lane_count) {
            follow_slots(load<std::int32_t>(&ring.slots[i]), count, cells + begin + i);
        }
    }
}

/// Does the same for floats in bins with `has_float_edges`, which is the quickest case.
[[gnu::flatten, gnu::noinline]] inline void follow_float_edges(const even_bins& bins,
                                                               const float* values,
                                                               std::size_t size,
                                                               std::int32_t* cells) {
    const float_edge_finder<float> finder{bins};
    const words count = slot_lanes(bins.bins + flow_slots);
    for (std::size_t i = 0; i < size; i += lane_count) {
        prefetch_ahead<lane_count>(values + i);
        follow_slots(finder(values + i), count, cells + i);
    }
}

/// The `any_coordinates::cell_finder` for elements of type T, and a `bin_plan` or an `any_plan` of
/// one.
template <class T, class Plan>
void find_cells(const void* plan, const void* values, std::size_t size, std::int32_t* cells) {
    const Plan& own = *static_cast<const Plan*>(plan);
    follow_axis(finder_for<T>(own), own.bins(), values, size, cells);
}

/// Blocks are padded to a multiple of 64 points.
constexpr std::size_t padded_block_size(std::size_t size) { return (size + 63) / 64 * 64; }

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

inline bool has_float_edges(const any_coordinates& along) {
    return along.float_edges != nullptr && along.values.type == element_type::float32;
}

/// Writes the cells of the points `block`, and valid cells up to a multiple of 64.
[[gnu::noinline]] inline void find_block_of_cells(std::span<const any_coordinates> axes,
                                                  interval block, block_room& spare,
                                                  std::int32_t* cells) {
    const std::size_t size = padded_block_size(block.size());
#pragma GCC unroll 8
    for (std::size_t i = 0; i < size; i += lane_count) {
        store_anywhere(cells + i, in_register(words(0)));
    }
    for (const any_coordinates& along : axes) {
        const void* const values = whole_block(along.values, block, spare);
        if (has_float_edges(along)) {
            follow_float_edges(*along.float_edges, static_cast<const float*>(values), size, cells);
        } else {
            along.find_cells(along.plan, values, size, cells);
        }
    }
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

/// The cells of a block's points.
struct cell_block {
    const std::int32_t* cells;
    std::size_t size;
    bool is_one_cell;

    /// The cells and the weights go on to this size, the weights with zeros.
    [[nodiscard]] std::size_t padded_size() const { return padded_block_size(size); }
};

/// The lookahead for any tensors. It only prefetches those that are contiguous.
class prefetching_lookahead {
public:
    /// Adds the elements of `x` from the position `first` on. There can be four tensors.
    void include(const untyped<>& x, std::uint64_t first) {
        const std::size_t size = size_of_element(x.type);
        for (std::size_t line = 0; x.layout.is_contiguous() && line < count_step * size;
             line += 64) {
            lines_[count_++] = {x.layout.data() + first * size, line, size};
        }
    }

    void operator()(std::size_t i) const {
        for (std::size_t k = 0; k < count_; ++k) {
            prefetch_ahead<1>(lines_[k].first, lines_[k].offset + i * lines_[k].element_size);
        }
    }

private:
    /// One of the cache lines that a step reads of a tensor.
    struct cache_line {
        const std::byte* first;
        std::size_t offset;
        std::size_t element_size;
    };

    std::array<cache_line, 8> lines_{};
    std::size_t count_ = 0;
};

/// The lookahead for one or two axes of contiguous floats with `has_float_edges`. It finds the
/// cells of a whole block.
template <std::size_t rank>
class finding_lookahead {
public:
    finding_lookahead(std::span<const any_coordinates> axes, std::uint64_t first,
                      std::int32_t* cells)
        : first_finder_{*axes[0].float_edges},
          last_finder_{*axes[rank - 1].float_edges},
          last_slots_{slot_lanes(axes[rank - 1].float_edges->bins + flow_slots)},
          first_values_{values_of(axes[0]) + first},
          last_values_{values_of(axes[rank - 1]) + first},
          cells_{cells} {}

    void operator()(std::size_t i) const {
        prefetch_ahead<count_step>(first_values_ + i);
        if constexpr (rank == 2) {
            prefetch_ahead<count_step>(last_values_ + i);
        }
#pragma GCC unroll 4
        for (std::size_t j = i; j < i + count_step; j += lane_count) {
            const words slots = first_finder_(first_values_ + j);
            store_anywhere(cells_ + j, rank == 1
                                           ? slots
                                           : slots * last_slots_ + last_finder_(last_values_ + j));
        }
    }

private:
    static const float* values_of(const any_coordinates& along) {
        return static_cast<const float*>(static_cast<const void*>(along.values.layout.data()));
    }

    float_edge_finder<float> first_finder_;
    float_edge_finder<float> last_finder_;
    words last_slots_;
    const float* first_values_;
    const float* last_values_;
    std::int32_t* cells_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
