#pragma once

// The arguments of the kernel that adds points to a joint or weighted histogram.

#include <cstddef>
#include <cstdint>

#include <assay/core/untyped.hpp>
#include <assay/rules/histogram/cell_table.hpp>
#include <assay/rules/histogram/even_bins.hpp>

namespace assay::detail {

/// The coordinates of the points along one axis, and that axis's `bin_plan`.
template <class Stored, class Plan>
struct coordinates {
    strided<Stored> values;
    const Plan* plan;
    /// The same bins if they have `has_float_edges`, and otherwise null.
    const even_bins* float_edges;
};

/// Which points to add, with which weights, and where. `Byte` is as for `untyped`.
template <class Byte = std::byte>
struct point_target {
    /// The row-major positions of the points.
    interval part;
    /// Floats, doubles, integers or bools. If this is null, each point adds 1 to the only plane of
    /// `sums`.
    const untyped<Byte>* weights = nullptr;
    cell_table sums{};
    /// It has no cells unless the squares of the weights are wanted.
    cell_table squares{};
};

/// The slots of an axis besides its bins: underflow, overflow and NaN.
inline constexpr std::size_t flow_slots = 3;

/// Returns the cell of a point after one more axis, given its `slot` there and its `cell` in the
/// grid of the axes before, which is 0 before the first axis.
ASSAY_HOST_DEVICE inline std::int32_t next_cell(std::int32_t cell, std::int32_t slot,
                                                std::int32_t bins) {
    return cell * (bins + static_cast<std::int32_t>(flow_slots)) + slot;
}

/// Whether integer weights of this type can be negative.
ASSAY_HOST_DEVICE constexpr bool is_signed_integer(element_type type) {
    return type >= element_type::int8 && type <= element_type::int64;
}

/// The square of a float is exactly a double, and is added as one.
ASSAY_HOST_DEVICE inline double square_of(float weight) { return double{weight} * double{weight}; }

/// Does what `cell_table::split` does, for the square of the weight.
template <class W, class Take>
ASSAY_HOST_DEVICE void split_square(const cell_table& squares, const W& weight, const Take& take) {
    if constexpr (std::same_as<W, float>) {
        squares.split<1>(square_of(weight), take);
    } else {
        squares.split<2>(weight, take);
    }
}

/// Adds the weight of one point, whose `cell` is from `next_cell`. It is a float, a double or an
/// `integer_weight`.
template <class W>
void add_point(const cell_table& sums, const cell_table& squares, std::int32_t cell,
               const W& weight) {
    const std::size_t index = static_cast<std::uint32_t>(cell);
    sums.add<1>(index, weight);
    if (squares.cells > 0) {
        split_square(squares, weight, [&](std::size_t plane, std::uint64_t piece) {
            squares.limbs[plane * squares.cells + index] += piece;
        });
    }
}

/// A device backend adds only the low 32 bits of a piece to its limb, and the rest this many planes
/// higher. That takes planes, but lets one call add `device_weights_at_once` without a carry.
inline constexpr int device_carry_planes = 32 / plane_bits;
inline constexpr std::uint64_t device_weights_at_once = std::uint64_t{1} << 29;

/// The coordinates along an axis of any type, as host backends hold them.
struct any_coordinates {
    /// Applies `next_cell` to `size` cells, for as many contiguous values. The arguments are the
    /// plan, the values, the size and the cells. The size is a multiple of 64.
    using cell_finder = void (*)(const void*, const void*, std::size_t, std::int32_t*);

    untyped<> values;
    const void* plan = nullptr;
    const even_bins* float_edges = nullptr;
    cell_finder find_cells = nullptr;
};

}  // namespace assay::detail
