#pragma once

// Where an output lies in the stream of samples.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <assay/adapt/xtensor.hpp>
#include <assay/core/error.hpp>
#include <assay/core/extents.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/shape.hpp>
#include <assay/rules/sample/fill_plan.hpp>

namespace assay {

/// Says that an output is a block of a larger tensor, and so gets the values that it has there.
struct shard_options {
    /// The shape of the larger tensor, with as many axes as the output. Empty: not a shard.
    shape_argument whole{};
    /// The coordinates in it of the output's first element. Empty: all zeros.
    shape_argument start{};
};

namespace detail {

/// A checked position_map, and the axes that it refers to.
class placement {
public:
    /// An output of `shape` that is all of a tensor, or a shard of it.
    placement(std::string_view call, integer<std::uint64_t> offset, const extents& shape,
              const shard_options& shard) {
        if (shard.whole.size() == 0 && shard.start.size() == 0) {
            place_at(call, offset, size_of_shape(shape));
            return;
        }
        check_shard(call, shape, shard);
        place_at(call, offset, size_of_shape(shard.whole));
        if (size_of_shape(shape) > 0) {
            find_stretches(shape, shard);
        }
    }

    /// Rows of `width` elements from a table of `height`. `rows` must outlive this.
    placement(std::string_view call, integer<std::uint64_t> offset, std::int64_t height,
              std::span<const std::int64_t> rows, std::uint64_t width) {
        for (std::size_t i = 0; i < rows.size(); ++i) {
            if (rows[i] < 0 || rows[i] >= height) {
                fail(call, ": rows[", i, "] is ", rows[i], ", outside a table of height ", height);
            }
        }
        place_at(call, offset, uint128{width} * static_cast<std::uint64_t>(height));
        map_.stretch_length = width;
        map_.rows = rows;
    }

    placement(const placement&) = delete;
    placement& operator=(const placement&) = delete;

    [[nodiscard]] const position_map& map() const { return map_; }

private:
    static void check_shard(std::string_view call, const extents& shape,
                            const shard_options& shard) {
        const bool has_start = shard.start.size() > 0;
        if (shard.whole.size() != shape.size() ||
            (has_start && shard.start.size() != shape.size())) {
            fail(call, ": shard.whole is ", shape_text(shard.whole), " and shard.start is ",
                 shape_text(shard.start), ", but they need as many axes as the output, which is ",
                 shape_text(shape));
        }
        for (std::size_t i = 0; i < shape.size(); ++i) {
            const std::int64_t start = has_start ? shard.start[i] : 0;
            if (start < 0 || int128{start} + shape[i] > shard.whole[i]) {
                fail(call, ": on axis ", i, " the shard starts at ", start, " and has the extent ",
                     shape[i], ", outside shard.whole, which is ", shape_text(shard.whole));
            }
        }
    }

    void place_at(std::string_view call, integer<std::uint64_t> offset, uint128 size) {
        map_.offset = offset.within(call, "offset", 0);
        if (map_.offset + size > uint128{1} << 64) {
            fail(call, ": offset is ", map_.offset,
                 ", and from there the tensor runs past the last position, 2^64 - 1");
        }
    }

    /// A stretch is the trailing axes that the shard has in full, and one more.
    void find_stretches(const extents& shape, const shard_options& shard) {
        std::size_t outer = shape.size() - 1;
        while (outer > 0 && shape[outer] == shard.whole[outer]) {
            --outer;
        }
        auto stride = static_cast<std::int64_t>(size_of_shape(shard.whole));
        for (std::size_t i = 0; i <= outer; ++i) {
            stride /= shard.whole[i];
            const std::int64_t start = shard.start.size() > 0 ? shard.start[i] : 0;
            map_.offset += static_cast<std::uint64_t>(start * stride);
            axes_.push_back({shape[i], stride});
        }
        map_.stretch_length = static_cast<std::uint64_t>(shape[outer] * stride);
        map_.outer_axes = {axes_.begin(), outer};
    }

    position_map map_;
    per_axis<axis> axes_;
};

}  // namespace detail
}  // namespace assay
