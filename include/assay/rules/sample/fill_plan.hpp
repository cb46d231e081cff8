#pragma once

// Which sample each element of an output gets.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <assay/core/host_device.hpp>
#include <assay/core/strided.hpp>
#include <assay/rules/sample/philox.hpp>

namespace assay::detail {

/// Maps an output's flat indices to positions in the stream. The output is a series of stretches
/// of equal length, each of which takes consecutive positions.
struct position_map {
    std::uint64_t offset = 0;
    std::uint64_t stretch_length = std::numeric_limits<std::uint64_t>::max();
    /// For a shard: the axes that its stretches lie along, with strides in positions.
    std::span<const axis> outer_axes;
    /// For selected rows, each a stretch: their numbers in the table.
    std::span<const std::int64_t> rows;

    [[nodiscard]] ASSAY_HOST_DEVICE std::uint64_t start_of(std::uint64_t stretch) const {
        if (!rows.empty()) {
            return offset + static_cast<std::uint64_t>(rows[stretch]) * stretch_length;
        }
        std::uint64_t position = offset;
        for (std::size_t i = outer_axes.size(); i-- > 0;) {
            const auto extent = static_cast<std::uint64_t>(outer_axes[i].extent);
            const std::uint64_t coordinate = i == 0 ? stretch : stretch % extent;
            position += coordinate * static_cast<std::uint64_t>(outer_axes[i].stride);
            stretch = i == 0 ? 0 : stretch / extent;
        }
        return position;
    }

    [[nodiscard]] std::uint64_t operator()(std::uint64_t index) const {
        return start_of(index / stretch_length) + index % stretch_length;
    }
};

/// `value` at the first `count` multiples of `period`.
template <class T>
struct diagonal_rule {
    std::uint64_t count = 0;
    std::uint64_t period = 1;
    T value{};

    [[nodiscard]] ASSAY_HOST_DEVICE bool holds(std::uint64_t position) const {
        return count > 0 && position % period == 0 && position / period < count;
    }
};

template <class Draw>
struct fill_plan {
    using value_type = typename Draw::value_type;

    philox stream;
    Draw draw;
    position_map positions;
    diagonal_rule<value_type> diagonal{};

    [[nodiscard]] value_type value_at(std::uint64_t index) const {
        const std::uint64_t position = positions(index);
        const philox_block block =
            stream.block(position / samples_per_block<typename Draw::bits_type>);
        return diagonal.holds(position) ? diagonal.value : draw(stream, block, position);
    }
};

}  // namespace assay::detail
