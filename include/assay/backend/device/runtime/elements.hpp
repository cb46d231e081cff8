#pragma once

// How a worker reads its share of a strided tensor. It loads many elements before it uses the
// first, since a GPU reaches the speed of its memory only with that many loads under way.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <assay/backend/device/runtime/axes.hpp>
#include <assay/backend/device/runtime/workers.hpp>
#include <assay/core/channels.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Divides a tensor that is not contiguous into lines. A line is up to `length` elements along one
/// axis, `lanes` apart, which one worker reads. Only its first element costs divisions.
struct line_plan {
    position_digit along;
    std::int64_t stride = 1;
    /// Neighbouring lines differ along this axis, on which neighbours are nearest in memory. If the
    /// lines themselves run along that one, this stands for no axis.
    position_digit across;
    std::uint64_t length = 1;
    /// The lines that take turns along the axis.
    std::uint64_t lanes = 1;
    /// The lines that cover the axis once, and those that cover the tensor.
    std::uint64_t per_axis = 1;
    std::uint64_t count = 0;

    /// Lines run along the innermost axis if it is long, since positions then differ least, and
    /// otherwise along the longest. `x` must not be empty, and is one of `channels` like it.
    template <class T>
    static line_plan of(const strided<T>& x, std::uint64_t channels) {
        const std::size_t innermost = x.rank() - 1;
        std::size_t chosen = innermost;
        std::size_t nearest = innermost;
        for (std::size_t i = innermost; i-- > 0;) {
            chosen = x[i].extent > x[chosen].extent ? i : chosen;
            nearest = nearness_rank(x[i].stride) < nearness_rank(x[nearest].stride) ? i : nearest;
        }
        const std::int64_t long_enough =
            tuning::least_line_length * (nearest == innermost ? 16 : 1);
        chosen = x[innermost].extent >= long_enough ? innermost : chosen;
        line_plan plan{position_digit::of(x, chosen), x[chosen].stride,
                       chosen == nearest ? position_digit{} : position_digit::of(x, nearest),
                       std::bit_floor(std::clamp<std::uint64_t>(
                           x.size() * channels / tuning::wanted_lines, tuning::least_line_length,
                           tuning::most_line_length))};
        if (plan.across.extent < 32) {
            plan.lanes = std::min<std::uint64_t>(
                divide_up(plan.along.extent, tuning::least_line_length / 2), 32);
        }
        plan.per_axis = divide_up(plan.along.extent, plan.length * plan.lanes) * plan.lanes;
        plan.count = x.size() / plan.along.extent * plan.per_axis;
        return plan;
    }
};

/// How much code a reader may spend on speed. `compact` is for work that is seldom needed, or that
/// something other than reading limits.
enum class reading : std::uint8_t { quick, compact };

/// A strided tensor, or its channels, as kernels read it.
template <class T>
struct device_elements {
    const on_device<T>* data;
    /// The axes of one channel, and the distance between neighbouring channels.
    device_axes axes{};
    std::int64_t channel_stride = 0;
    line_plan lines;

    /// Calls `visit(values, position, advance)` for the share of the worker `own`, a few elements
    /// at a time. `values` is a std::array, whose element i has the row-major position
    /// `position + i * advance` in its channel.
    template <reading how = reading::quick, class Visit>
    ASSAY_DEVICE void read_share(const worker& own, Visit&& visit) const {
        const T* const values = raw(data) + own.channel * channel_stride;
        if (axes.is_contiguous()) {
            read_packs<how>(values, own, visit);
        } else {
            read_lines<how>(values, own, visit);
        }
    }

    /// Calls `visit(value, position)` for each element in the share of the worker `own`.
    template <reading how = reading::quick, class Visit>
    ASSAY_DEVICE void for_each_in_share(const worker& own, Visit visit) const {
        read_share<how>(own, [&]<std::size_t size>(const std::array<T, size>& values,
                                                   std::uint64_t position, std::uint64_t advance) {
            ASSAY_UNROLL
            for (std::size_t i = 0; i < size; ++i) {
                visit(values[i], position + i * advance);
            }
        });
    }

private:
    /// In each round, a team reads consecutive packs, of which each lane takes every `lanes`-th.
    template <reading how, class Visit>
    ASSAY_DEVICE void read_packs(const T* values, const worker& own, Visit& visit) const {
        constexpr std::uint32_t depth = tuning::packs_in_flight;
        constexpr std::uint64_t width = pack_size<T>;
        const std::uint64_t head =
            std::min((0 - std::bit_cast<std::uintptr_t>(values)) % 16 / sizeof(T), axes.size);
        const std::uint64_t end = axes.size - (axes.size - head) % width;
        const std::uint32_t apart = own.lanes * std::uint32_t{width};
        const std::uint64_t round = own.count() * depth * width;
        std::uint64_t position = head + std::uint64_t{own.team} * depth * apart + own.lane * width;
        if constexpr (how == reading::quick) {
            ASSAY_NO_UNROLL
            for (; position + std::uint64_t{depth - 1} * apart < end; position += round) {
                std::array<pack<T>, depth> loaded;  // NOLINT(*-member-init): filled next
                ASSAY_UNROLL
                for (std::uint64_t i = 0; i < depth; ++i) {
                    load_elements(loaded[i], values + position + i * apart);
                }
                ASSAY_UNROLL
                for (std::uint64_t i = 0; i < depth; ++i) {
                    visit(loaded[i].values, position + i * apart, 1);
                }
            }
        }
        ASSAY_NO_UNROLL
        for (std::uint32_t i = 1; position < end; ++i) {
            pack<T> loaded;  // NOLINT(*-member-init): filled next
            load_elements(loaded, values + position);
            visit(loaded.values, position, 1);
            position += i % depth == 0 ? round - std::uint64_t{depth - 1} * apart : apart;
        }
        ASSAY_NO_UNROLL
        for (std::uint64_t i = own.index(); i < head + (axes.size - end); i += own.count()) {
            position = i < head ? i : end + (i - head);
            visit(std::array<T, 1>{read_element(values[position])}, position, 1);
        }
    }

    template <reading how, class Visit>
    ASSAY_DEVICE void read_lines(const T* values, const worker& own, Visit& visit) const {
        constexpr std::size_t width = pack_size<T>;
        constexpr std::uint32_t together = sizeof(T) == 8 ? 8 : 16;
        const std::int64_t step = lines.stride * static_cast<std::int64_t>(lines.lanes);
        const std::uint64_t advance = lines.along.spacing * lines.lanes;
        ASSAY_NO_UNROLL
        for (std::uint64_t line = own.index(); line < lines.count; line += own.count()) {
            const std::uint64_t rest = line / lines.across.extent;
            const std::uint64_t along = rest % lines.per_axis;
            const std::uint64_t first =
                along / lines.lanes * lines.lanes * lines.length + along % lines.lanes;
            if (first >= lines.along.extent) {
                continue;
            }
            std::uint64_t position =
                start_of_plane(rest / lines.per_axis, lines.along, lines.across) +
                line % lines.across.extent * lines.across.spacing + first * lines.along.spacing;
            std::int64_t offset = axes.offset_of(position);
            auto left = static_cast<std::uint32_t>(
                std::min((lines.along.extent - 1 - first) / lines.lanes + 1, lines.length));
            ASSAY_NO_UNROLL
            for (; how == reading::quick && left >= together; left -= together) {
                // NOLINTNEXTLINE(*-member-init): filled next
                std::array<std::array<T, width>, together / width> loaded;
                ASSAY_UNROLL
                for (std::uint32_t i = 0; i < together; ++i, offset += step) {
                    loaded[i / width][i % width] = read_element(values[offset]);
                }
                ASSAY_UNROLL
                for (std::uint32_t i = 0; i < together / width; ++i, position += width * advance) {
                    visit(loaded[i], position, advance);
                }
            }
            ASSAY_NO_UNROLL
            for (; left > 0; --left, offset += step, position += advance) {
                visit(std::array<T, 1>{read_element(values[offset])}, position, advance);
            }
        }
    }
};

/// Makes the `device_elements` of a tensor or of its channels, and owns any device memory that they
/// point to. It must live until the kernel that uses them has been launched.
template <class T>
class uploaded_elements {
public:
    uploaded_elements(const device& on, const channels<on_device<T>>& x)
        : axes_{on, x.first},
          elements_{x.first.data(), axes_.get(), x.stride,
                    x.first.is_contiguous() ? line_plan{} : line_plan::of(x.first, x.count)} {}

    uploaded_elements(const device& on, const strided<on_device<T>>& x)
        : uploaded_elements{on, {x, 1, 0}} {}

    [[nodiscard]] const device_elements<T>& get() const { return elements_; }

private:
    uploaded_axes axes_;
    device_elements<T> elements_;
};

template <class T>
channel_work work_of(const channels<T>& x) {
    return {x.first.size(), x.count, x.are_interleaved(), sizeof(T)};
}

/// Drops the first value, and puts `last` after the others. A loop that is not unrolled can go
/// through an array in this way, where an index would move the array from registers to the stack.
template <class T, std::size_t size>
ASSAY_DEVICE void shift_in(std::array<T, size>& values, T last) {
    ASSAY_UNROLL
    for (std::size_t i = 1; i < size; ++i) {
        values[i - 1] = values[i];
    }
    values[size - 1] = last;
}

/// Returns the sum of the values, which is finite only if they all are, and NaN if one is. Testing
/// it takes fewer instructions than testing each value.
template <real_element T, std::size_t size>
ASSAY_DEVICE widened_t<T> sum_of(const std::array<T, size>& values) {
    widened_t<T> sum = widened(values[0]);
    ASSAY_UNROLL
    for (std::size_t i = 1; i < size; ++i) {
        sum += widened(values[i]);
    }
    return sum;
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
