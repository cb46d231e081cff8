#pragma once

// How device threads find and read the elements of a strided tensor.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include <assay/backend/device/runtime/reduce.hpp>
#include <assay/core/strided.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// A tensor's axes, in a form small enough to pass to a kernel.
struct device_axes {
    /// This many of the innermost axes are held here, so that most tensors need no upload.
    static constexpr std::size_t held = 3;

    std::uint64_t size;
    std::int64_t outer_stride;
    /// The number of axes besides the outermost.
    std::size_t inner_count;
    /// The innermost axis first.
    std::array<axis, held> innermost;
    /// The axes between the outermost and those, in the tensor's order.
    const on_device<axis>* middle;

    [[nodiscard]] ASSAY_DEVICE bool is_contiguous() const {
        return inner_count == 0 && outer_stride == 1;
    }

    /// The offset in memory, in elements, of the element at this row-major position.
    [[nodiscard]] ASSAY_DEVICE std::int64_t offset_of(std::uint64_t position) const {
        auto rest = static_cast<std::int64_t>(position);
        std::int64_t offset = 0;
        ASSAY_NO_UNROLL
        for (std::size_t i = 0; i < inner_count; ++i) {
            // An index that is not a constant would copy the array to the thread's stack.
            // NOLINTNEXTLINE(*-nested-conditional-operator)
            const axis near = i == 0 ? innermost[0] : (i == 1 ? innermost[1] : innermost[2]);
            const axis own = i < held ? near : raw(middle)[inner_count - 1 - i];
            offset += rest % own.extent * own.stride;
            rest /= own.extent;
        }
        return offset + rest * outer_stride;
    }
};

/// Divides a tensor that is not contiguous into lines. A line is up to `length` elements along one
/// axis, `lanes` apart, which one thread reads. Only its first element costs divisions.
struct line_plan {
    static constexpr std::uint64_t length = tuning::line_length;

    /// The extent and the stride of the axis, and the row-major distance between its elements.
    std::uint64_t extent = 1;
    std::int64_t stride = 1;
    std::uint64_t spacing = 1;
    /// The threads that take turns along the axis.
    std::uint64_t lanes = 1;
    /// The lines that cover the axis once, and those that cover the tensor.
    std::uint64_t along_axis = 1;
    std::uint64_t count = 0;

    /// Takes the innermost axis if it is long, so that neighbouring threads read neighbouring
    /// elements. Otherwise it takes the longest, and neighbouring threads read across it.
    template <class T>
    static line_plan of(const strided<T>& x) {
        std::size_t chosen = x.rank() - 1;
        for (std::size_t i = chosen;
             i-- > 0 && x[x.rank() - 1].extent < std::int64_t{4 * length};) {
            chosen = x[i].extent > x[chosen].extent ? i : chosen;
        }
        line_plan plan{static_cast<std::uint64_t>(std::max<std::int64_t>(x[chosen].extent, 1)),
                       x[chosen].stride};
        for (std::size_t i = chosen + 1; i < x.rank(); ++i) {
            plan.spacing *= static_cast<std::uint64_t>(x[i].extent);
        }
        const std::uint64_t needed = (plan.extent - 1) / length + 1;
        plan.lanes = plan.spacing >= 32 ? 1 : std::min<std::uint64_t>(needed, 32);
        plan.along_axis = ((needed - 1) / plan.lanes + 1) * plan.lanes;
        plan.count = x.size() / plan.extent * plan.along_axis;
        return plan;
    }
};

/// A strided tensor as kernels read it.
template <class T>
struct device_elements {
    const on_device<T>* data;
    device_axes axes{};
    line_plan lines;

    /// Reads the share of the worker `own`. It calls `visit_pack(pack, position)` for the aligned
    /// packs of a contiguous tensor, and `visit(value, position)` for all other elements.
    template <class VisitPack, class Visit>
    ASSAY_DEVICE void read_share(worker own, VisitPack visit_pack, Visit visit) const {
        if (!axes.is_contiguous()) {
            read_lines(own, visit);
            return;
        }
        constexpr std::uint64_t width = pack<T>::size;
        const T* const values = raw(data);
        const std::uint64_t head =
            std::min((0 - std::bit_cast<std::uintptr_t>(values)) % 16 / sizeof(T), axes.size);
        const std::uint64_t end = axes.size - (axes.size - head) % width;
        // Neighbouring workers read neighbouring packs, and each loads its next pack before it
        // visits the current one.
        std::uint64_t position = head + own.index * width;
        pack<T> next{};
        if (position < end) {
            copy_aligned(&next, values + position);
        }
        ASSAY_NO_UNROLL
        while (position < end) {
            const pack<T> current = next;
            const std::uint64_t following = position + own.count * width;
            if (following < end) {
                copy_aligned(&next, values + following);
            }
            visit_pack(current, position);
            position = following;
        }
        ASSAY_NO_UNROLL
        for (std::uint64_t i = own.index; i < head + (axes.size - end); i += own.count) {
            position = i < head ? i : end + (i - head);
            visit(values[position], position);
        }
    }

    /// Calls `visit(value, position)` for each element in the share of the worker `own`.
    template <class Visit>
    ASSAY_DEVICE void for_each_in_share(worker own, Visit visit) const {
        const auto visit_pack = [&](const pack<T>& current, std::uint64_t position) {
            ASSAY_UNROLL
            for (std::size_t i = 0; i < pack<T>::size; ++i) {
                visit(current.values[i], position + i);
            }
        };
        read_share(own, visit_pack, visit);
    }

    /// Does the same with less code and less speed, for work that is seldom needed.
    template <class Visit>
    ASSAY_DEVICE void for_each_in_share_slowly(worker own, Visit visit) const {
        const auto visit_pack = [&](const pack<T>& /*current*/, std::uint64_t position) {
            ASSAY_NO_UNROLL
            for (std::uint64_t at = position; at < position + pack<T>::size; ++at) {
                visit(raw(data)[at], at);
            }
        };
        axes.is_contiguous() ? read_share(own, visit_pack, visit) : read_lines<1>(own, visit);
    }

private:
    /// Each thread loads `together` elements of a line before it visits them.
    template <std::uint32_t together = 8, class Visit>
    ASSAY_DEVICE void read_lines(worker own, Visit visit) const {
        const std::int64_t step = lines.stride * static_cast<std::int64_t>(lines.lanes);
        const std::uint64_t advance = lines.spacing * lines.lanes;
        ASSAY_NO_UNROLL
        for (std::uint64_t line = own.index; line < lines.count && axes.size > 0;
             line += own.count) {
            const std::uint64_t along = line / lines.spacing % lines.along_axis;
            const std::uint64_t outer = line / lines.spacing / lines.along_axis;
            const std::uint64_t first =
                along / lines.lanes * lines.lanes * line_plan::length + along % lines.lanes;
            if (first >= lines.extent) {
                continue;
            }
            std::uint64_t position =
                (outer * lines.extent + first) * lines.spacing + line % lines.spacing;
            const T* const start = raw(data) + axes.offset_of(position);
            auto left = static_cast<std::uint32_t>(
                std::min((lines.extent - 1 - first) / lines.lanes + 1, +line_plan::length));
            std::int64_t offset = 0;
            ASSAY_NO_UNROLL
            for (; together > 1 && left >= together; left -= together) {
                std::array<T, together> loaded;  // NOLINT(*-member-init): filled next
                ASSAY_UNROLL
                for (std::uint32_t i = 0; i < together; ++i, offset += step) {
                    loaded[i] = start[offset];
                }
                ASSAY_UNROLL
                for (std::uint32_t i = 0; i < together; ++i, position += advance) {
                    visit(loaded[i], position);
                }
            }
            ASSAY_NO_UNROLL
            for (; left > 0; --left, offset += step, position += advance) {
                visit(start[offset], position);
            }
        }
    }
};

/// Makes the `device_axes` of a tensor, and owns any device memory that they point to. It must live
/// until the kernel that uses them has been launched. Throws if the tensor is on another GPU.
class uploaded_axes {
public:
    template <class T>
    uploaded_axes(const device& on, const strided<T>& x)
        : middle_{upload(
              on, x.axes().subspan(1, x.rank() - 1 - std::min(x.rank() - 1, +device_axes::held)))},
          axes_{x.size(), x[0].stride, x.rank() - 1, {}, middle_.data()},
          lines_{line_plan::of(x)} {
        check_gpu_of(x.size() > 0 ? x.data() : nullptr);
        for (std::size_t i = 0; i < std::min(axes_.inner_count, +device_axes::held); ++i) {
            axes_.innermost[i] = x[x.rank() - 1 - i];
        }
    }

    [[nodiscard]] const device_axes& get() const { return axes_; }

    /// Returns the tensor that starts at `data`, and has these axes.
    template <class T>
    [[nodiscard]] device_elements<T> elements(const on_device<T>* data) const {
        return {data, axes_, lines_};
    }

private:
    device_buffer<axis> middle_;
    device_axes axes_;
    line_plan lines_;
};

/// Returns the sum over all workers of `Share{elements, arguments...}(worker)`, where `elements`
/// are those of `x`. It waits for the stream.
template <class Partial, class Share, class T, class... Arguments>
Partial sum_over_tensor(const device& exec, const strided<on_device<T>>& x,
                        const Arguments&... arguments) {
    const uploaded_axes axes{exec, x};
    return sum_of_shares<Partial>(exec, x.size(), Share{axes.elements(x.data()), arguments...});
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
