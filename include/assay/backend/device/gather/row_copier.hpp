#pragma once

// How a block copies rows. A row is divided into units of up to 16 bytes, as wide as the alignment
// of all rows allows, and neighbouring threads copy neighbouring units. Rows whose elements are
// scattered are copied by elements instead, as are those whose fill would differ between units.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <assay/backend/device/runtime/axes.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

using device_byte = on_device<std::byte>;

/// One row to write. It gets row `source` of the data if `has_source`, and otherwise the fill.
/// `output` is the number of the tensor that `to` points into.
struct row_move {
    bool has_source;
    std::int64_t source;
    device_byte* to;
    std::uint64_t output;
};

/// What a kernel needs to copy rows. `row_copier_setup` makes one.
struct row_copier {
    using widest_unit = aligned_array<std::uint64_t, 2>;

    /// The fill, repeated, for copying by units.
    widest_unit fill{};
    array_view<const device_byte, 1> data;
    /// These are null unless rows are copied by elements: the layouts of a row of the data and then
    /// of each output, and the fill, which is also null for zeros.
    const on_device<device_axes>* layouts = nullptr;
    const device_byte* fill_element = nullptr;
    /// A row has `row_units` units, or elements, of `unit_size` bytes.
    std::uint64_t row_units = 0;
    std::uint64_t unit_size = 1;
    /// Whether all elements consist of aligned 32-bit words.
    bool has_words = false;
    /// A batch is as many rows as one block should copy, which is 0 if they have no bytes. A batch
    /// of one long row is copied in several slices, of up to `slice_units` units.
    std::uint32_t batch_rows = 0;
    std::uint32_t slice_units = 0;
    /// 2^31 / `slice_units`, rounded up, by which a multiplication divides any unit's number.
    std::uint32_t inverse = 0;

    /// Whether each row is one unit of up to 8 bytes, as those of 1-D numbers are.
    [[nodiscard]] ASSAY_HOST_DEVICE bool has_narrow_rows() const {
        return layouts == nullptr && row_units == 1 && unit_size < sizeof(widest_unit);
    }

    /// Carries out `move_of(row)`, a `row_move`, for each of up to `batch_rows` rows.
    template <thread_block Block, class MoveOf>
    ASSAY_DEVICE void copy(const Block& block, std::uint32_t rows, const MoveOf& move_of) const {
        has_narrow_rows() ? copy_narrow(block, rows, move_of) : copy_wide(block, rows, move_of);
    }

    /// Does what `copy` does if `has_narrow_rows()`. Such rows need no division.
    template <thread_block Block, class MoveOf>
    ASSAY_DEVICE void copy_narrow(const Block& block, std::uint32_t rows,
                                  const MoveOf& move_of) const {
        const auto place_of = [&](std::uint32_t row) { return unit_place{move_of(row), 0}; };
        switch (unit_size) {
            case 1: copy_units<std::uint8_t>(block, rows, place_of); break;
            case 2: copy_units<std::uint16_t>(block, rows, place_of); break;
            case 4: copy_units<std::uint32_t>(block, rows, place_of); break;
            default: copy_units<std::uint64_t>(block, rows, place_of); break;
        }
    }

    /// Does what `copy` does for all other rows.
    template <thread_block Block, class MoveOf>
    ASSAY_DEVICE void copy_wide(const Block& block, std::uint32_t rows,
                                const MoveOf& move_of) const {
        ASSAY_NO_UNROLL
        for (std::uint64_t first = 0; first < row_units; first += slice_units) {
            // Only a batch of one row has a slice that is shorter than the others.
            const std::uint32_t units = rows * static_cast<std::uint32_t>(std::min<std::uint64_t>(
                                                   slice_units, row_units - first));
            const auto place_of = [&](std::uint32_t unit) {
                const auto row = static_cast<std::uint32_t>(std::uint64_t{unit} * inverse >> 31);
                return unit_place{move_of(row), first + (unit - row * slice_units)};
            };
            if (layouts != nullptr) {
                copy_elements(block, units, place_of);
            } else if (unit_size == sizeof(widest_unit)) {
                copy_units<widest_unit>(block, units, place_of);
            } else if (unit_size == 4) {
                copy_units<std::uint32_t>(block, units, place_of);
            } else {
                copy_units<std::uint8_t>(block, units, place_of);
            }
        }
    }

    /// Returns the size of the units for rows of `row_size` bytes, whose addresses are all
    /// multiples of `alignment`, a power of two. Rows of several units have fewer sizes, which
    /// keeps kernels small.
    static std::uint64_t unit_size_for(std::uint64_t row_size, std::uint64_t alignment) {
        if (alignment >= sizeof(widest_unit)) {
            return sizeof(widest_unit);
        }
        if (alignment == row_size) {
            return row_size;
        }
        return alignment >= 4 ? 4 : 1;
    }

private:
    /// A unit's row, and its index in that row.
    struct unit_place {
        row_move move;
        std::uint64_t index;
    };

    /// Divides `count` units among the threads. A thread loads several before it stores the first.
    template <class Unit, class Block, class PlaceOf>
    ASSAY_DEVICE void copy_units(const Block& block, std::uint32_t count,
                                 const PlaceOf& place_of) const {
        constexpr std::uint32_t depth = sizeof(Unit) <= 4 ? 8U : 4U;
        ASSAY_NO_UNROLL
        for (std::uint32_t first = block.thread(); first < count;
             first += depth * block.threads()) {
            std::array<Unit, depth> loaded{};
            std::array<std::byte*, depth> targets{};
            ASSAY_UNROLL
            for (std::uint32_t i = 0; i < depth; ++i) {
                if (first + i * block.threads() < count) {
                    targets[i] = load(place_of(first + i * block.threads()), loaded[i]);
                }
            }
            ASSAY_UNROLL
            for (std::uint32_t i = 0; i < depth; ++i) {
                if (first + i * block.threads() < count) {
                    store_whole(targets[i], loaded[i]);
                }
            }
        }
    }

    /// Loads a unit, and returns the address to which it goes.
    template <class Unit>
    ASSAY_DEVICE std::byte* load(const unit_place& place, Unit& value) const {
        const std::uint64_t offset = place.index * sizeof(Unit);
        if (place.move.has_source) {
            copy_aligned(&value, &raw(data)(place.move.source) + offset);
        } else {
            copy_aligned(&value, &fill);
        }
        return raw(place.move.to) + offset;
    }

    template <class Block, class PlaceOf>
    ASSAY_DEVICE void copy_elements(const Block& block, std::uint32_t count,
                                    const PlaceOf& place_of) const {
        const auto size = static_cast<std::int64_t>(unit_size);
        ASSAY_NO_UNROLL
        for (std::uint32_t element = block.thread(); element < count; element += block.threads()) {
            const auto [move, index] = place_of(element);
            std::byte* const to =
                raw(move.to) + raw(layouts)[1 + move.output].offset_of(index) * size;
            const std::byte* const from =
                move.has_source ? &raw(data)(move.source) + raw(layouts)->offset_of(index) * size
                                : raw(fill_element);
            has_words ? copy_element<std::uint32_t>(to, from)
                      : copy_element<std::uint8_t>(to, from);
        }
    }

    /// Copies one element in pieces, or writes zeros if `from` is null.
    template <class Piece>
    ASSAY_DEVICE void copy_element(std::byte* to, const std::byte* from) const {
        ASSAY_NO_UNROLL
        for (std::uint64_t i = 0; i < unit_size; i += sizeof(Piece)) {
            Piece piece = 0;
            if (from != nullptr) {
                copy_aligned(&piece, from + i);
            }
            store_whole(to + i, piece);
        }
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
