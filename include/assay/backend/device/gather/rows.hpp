#pragma once

// How a block copies rows. A row is divided into units of up to 16 bytes, as wide as the alignment
// of all rows allows, and neighbouring threads copy neighbouring units.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include <assay/backend/device/runtime/axes.hpp>
#include <assay/rules/gather/plans.hpp>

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

    /// The fill, repeated. It is used only if `fill_row` is null.
    widest_unit fill{};
    /// A whole row of the fill, or null.
    const device_byte* fill_row = nullptr;
    array_view<const device_byte, 1> data;
    /// The layouts of a row of the data and then of each output, or null if all are contiguous.
    const on_device<device_axes>* layouts = nullptr;
    std::uint64_t element_size = 0;
    std::uint64_t row_units = 0;
    std::uint32_t unit_size = 1;
    /// A batch is as many rows as one block should copy, which is 0 if they have no bytes. A batch
    /// of one long row is copied in several slices, of up to `slice_units` units.
    std::uint32_t batch_rows = 0;
    std::uint32_t slice_units = 0;
    /// 2^31 / `slice_units`, rounded up, by which a multiplication divides any unit's number.
    std::uint32_t inverse = 0;

    /// Carries out `move_of(row)`, a `row_move`, for each of up to `batch_rows` rows.
    template <thread_block Block, class MoveOf>
    ASSAY_DEVICE void copy(const Block& block, std::uint32_t rows, const MoveOf& move_of) const {
        ASSAY_NO_UNROLL
        for (std::uint64_t first = 0; first < row_units; first += slice_units) {
            // Only a batch of one row has a slice that is shorter than the others.
            const std::uint32_t units = rows * static_cast<std::uint32_t>(std::min<std::uint64_t>(
                                                   slice_units, row_units - first));
            if (layouts != nullptr) {
                copy_scattered(block, first, units, move_of);
                continue;
            }
            switch (unit_size) {
                case 1: copy_units<std::uint8_t>(block, first, units, move_of); break;
                case 2: copy_units<std::uint16_t>(block, first, units, move_of); break;
                case 4: copy_units<std::uint32_t>(block, first, units, move_of); break;
                case 8: copy_units<std::uint64_t>(block, first, units, move_of); break;
                default: copy_units<widest_unit>(block, first, units, move_of); break;
            }
        }
    }

private:
    [[nodiscard]] ASSAY_DEVICE std::uint32_t row_of(std::uint32_t unit) const {
        return static_cast<std::uint32_t>(std::uint64_t{unit} * inverse >> 31);
    }

    /// Copies `count` units, which in each row begin at unit `first`. A thread loads several before
    /// it stores the first.
    template <class Unit, class Block, class MoveOf>
    ASSAY_DEVICE void copy_units(const Block& block, std::uint64_t first, std::uint32_t count,
                                 const MoveOf& move_of) const {
        constexpr std::uint32_t depth = sizeof(Unit) <= 4 ? 8 : 4;
        ASSAY_NO_UNROLL
        for (std::uint32_t own = block.thread(); own < count; own += depth * block.threads()) {
            std::array<Unit, depth> loaded{};
            std::array<std::byte*, depth> targets{};
            ASSAY_UNROLL
            for (std::uint32_t i = 0; i < depth; ++i) {
                if (const std::uint32_t unit = own + i * block.threads(); unit < count) {
                    const std::uint32_t row = row_of(unit);
                    targets[i] =
                        load(move_of(row), (first + (unit - row * slice_units)) * sizeof(Unit),
                             loaded[i]);
                }
            }
            ASSAY_UNROLL
            for (std::uint32_t i = 0; i < depth; ++i) {
                if (own + i * block.threads() < count) {
                    store_whole(targets[i], loaded[i]);
                }
            }
        }
    }

    /// Loads the unit at `offset` bytes into a row, and returns the address to which it goes.
    template <class Unit>
    ASSAY_DEVICE std::byte* load(const row_move& move, std::uint64_t offset, Unit& value) const {
        if (move.has_source) {
            copy_aligned(&value, &raw(data)(move.source) + offset);
        } else if (fill_row != nullptr) {
            copy_aligned(&value, raw(fill_row) + offset);
        } else {
            copy_aligned(&value, &fill);
        }
        return raw(move.to) + offset;
    }

    /// Does the same for rows of any layout. Here a unit is one element, which is copied by bytes.
    template <class Block, class MoveOf>
    ASSAY_DEVICE void copy_scattered(const Block& block, std::uint64_t first, std::uint32_t count,
                                     const MoveOf& move_of) const {
        const auto size = static_cast<std::int64_t>(element_size);
        ASSAY_NO_UNROLL
        for (std::uint32_t unit = block.thread(); unit < count; unit += block.threads()) {
            const std::uint32_t row = row_of(unit);
            const std::uint64_t position = first + (unit - row * slice_units);
            const row_move move = move_of(row);
            std::byte* const to =
                raw(move.to) + raw(layouts)[1 + move.output].offset_of(position) * size;
            const std::byte* const from =
                move.has_source ? &raw(data)(move.source) + raw(layouts)->offset_of(position) * size
                                : raw(fill_row);
            ASSAY_NO_UNROLL
            for (std::int64_t i = 0; i < size; ++i) {
                to[i] = from == nullptr ? std::byte{} : from[i];
            }
        }
    }
};

/// The addresses and the layouts of a gather's outputs, as far as they decide how rows are copied.
class output_survey {
public:
    template <std::size_t rank>
    void add(const row_array<device_byte, rank>& output) {
        bits_ |= std::bit_cast<std::uintptr_t>(output.data);
        for (const std::int64_t stride : output.strides) {
            bits_ |= static_cast<std::uint64_t>(stride);
        }
        if (output.layout != nullptr) {
            layouts_.resize(count_);
            layouts_.push_back(output.layout);
        }
        ++count_;
    }

    /// Returns every bit that is set in an address or a stride.
    [[nodiscard]] std::uint64_t bits() const { return bits_; }
    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] bool has_layouts() const { return !layouts_.empty(); }
    [[nodiscard]] const row_layout* layout_of(std::size_t output) const {
        return output < layouts_.size() ? layouts_[output] : nullptr;
    }

private:
    std::uint64_t bits_ = 0;
    std::size_t count_ = 0;
    std::vector<const row_layout*> layouts_;
};

/// Makes a `row_copier`, and owns any device memory that it points to. It must live until the
/// kernels that use the copier have been launched.
class row_copier_setup {
public:
    /// `fill` is the address of one element on the host, or null for zeros.
    row_copier_setup(const device& exec, const data_rows<device_byte>& data,
                     const output_survey& outputs, const std::byte* fill = nullptr) {
        if (data.row_size == 0) {
            return;
        }
        copier_.data = data;
        copier_.element_size = data.element_size;
        if (data.layout != nullptr || outputs.has_layouts()) {
            upload_layouts(exec, data, outputs);
            divide_rows(data.row_size / data.element_size);
        } else {
            const std::uint64_t bits = outputs.bits() | std::bit_cast<std::uintptr_t>(data.data) |
                                       static_cast<std::uint64_t>(data.strides[0]) | data.row_size;
            copier_.unit_size = 1U << std::min(std::countr_zero(bits), 4);
            divide_rows(data.row_size / copier_.unit_size);
        }
        if (fill != nullptr) {
            set_fill(exec, data, fill);
        }
    }

    [[nodiscard]] const row_copier& get() const { return copier_; }

private:
    void divide_rows(std::uint64_t row_units) {
        const std::uint32_t most = copier_.unit_size == sizeof(row_copier::widest_unit)
                                       ? tuning::widest_units_per_tile
                                       : tuning::units_per_tile;
        copier_.row_units = row_units;
        copier_.slice_units = static_cast<std::uint32_t>(std::min<std::uint64_t>(row_units, most));
        copier_.batch_rows = most / copier_.slice_units;
        copier_.inverse = static_cast<std::uint32_t>(divide_up(1U << 31, copier_.slice_units));
    }

    void upload_layouts(const device& exec, const data_rows<device_byte>& data,
                        const output_survey& outputs) {
        const row_layout contiguous{nullptr, data.row_size / data.element_size};
        std::vector<device_axes> all;
        all.reserve(outputs.count() + 1);
        axes_.reserve(outputs.count() + 1);
        for (std::size_t i = 0; i <= outputs.count(); ++i) {
            const row_layout* const own = i == 0 ? data.layout : outputs.layout_of(i - 1);
            all.push_back(axes_.emplace_back(exec, own == nullptr ? contiguous : *own).get());
        }
        layouts_ = upload<device_axes>(exec, all);
        copier_.layouts = layouts_.data();
    }

    /// A fill that is the same in every unit is passed as an argument, which saves an upload.
    void set_fill(const device& exec, const data_rows<device_byte>& data, const std::byte* fill) {
        const auto repeat = [&](std::span<std::byte> to) {
            for (std::size_t i = 0; i < to.size(); i += data.element_size) {
                std::memcpy(&to[i], fill, data.element_size);
            }
        };
        if (copier_.layouts == nullptr && copier_.unit_size % data.element_size == 0) {
            repeat(std::as_writable_bytes(std::span{copier_.fill.values}));
        } else {
            std::vector<std::byte> row(data.row_size);
            repeat(row);
            fill_row_ = upload<std::byte>(exec, row);
            copier_.fill_row = fill_row_.data();
        }
    }

    row_copier copier_;
    std::vector<uploaded_axes> axes_;
    device_buffer<device_axes> layouts_;
    device_buffer<std::byte> fill_row_;
};

/// Returns the survey of a gather's only output.
template <std::size_t rank>
output_survey survey_of(const row_array<device_byte, rank>& output) {
    output_survey survey;
    survey.add(output);
    return survey;
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
