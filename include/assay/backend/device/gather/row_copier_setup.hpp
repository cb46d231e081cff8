#pragma once

// How the host chooses the units in which a gather's rows are copied.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include <assay/backend/device/gather/row_copier.hpp>
#include <assay/rules/gather/plans.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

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
        const std::uint64_t bits = outputs.bits() | std::bit_cast<std::uintptr_t>(data.data) |
                                   static_cast<std::uint64_t>(data.strides[0]) | data.row_size;
        copier_.unit_size =
            row_copier::unit_size_for(data.row_size, std::uint64_t{1} << std::countr_zero(bits));
        if (data.layout != nullptr || outputs.has_layouts() ||
            (fill != nullptr && copier_.unit_size % data.element_size != 0)) {
            copier_.unit_size = data.element_size;
            copier_.has_words = (bits | data.element_size) % 4 == 0;
            upload_layouts(exec, data, outputs);
            fill_ = upload<std::byte>(exec, {fill, fill == nullptr ? 0 : data.element_size});
            copier_.fill_element = fill_.data();
        } else if (fill != nullptr) {
            const std::span<std::byte> pattern =
                std::as_writable_bytes(std::span{copier_.fill.values});
            for (std::size_t i = 0; i < pattern.size(); i += data.element_size) {
                std::memcpy(&pattern[i], fill, data.element_size);
            }
        }
        divide_rows(data.row_size / copier_.unit_size);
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

    row_copier copier_;
    std::vector<uploaded_axes> axes_;
    device_buffer<device_axes> layouts_;
    device_buffer<std::byte> fill_;
};

/// Returns the survey of a gather's only output.
template <std::size_t rank>
output_survey survey_of(const row_array<device_byte, rank>& output) {
    output_survey survey;
    survey.add(output);
    return survey;
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
