#pragma once

// How device threads find and read the elements of a strided tensor.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include <assay/backend/device/runtime/launch.hpp>
#include <assay/core/strided.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// A tensor's axes, in a form small enough to pass to a kernel. The outermost stride is held here,
/// and any other axes are in device memory.
struct device_axes {
    std::uint64_t size;
    std::int64_t outer_stride;
    std::size_t inner_count;
    const on_device<axis>* inner;

    [[nodiscard]] ASSAY_DEVICE bool is_contiguous() const {
        return inner_count == 0 && outer_stride == 1;
    }

    /// The offset in memory, in elements, of the element at this row-major position.
    [[nodiscard]] ASSAY_DEVICE std::int64_t offset_of(std::uint64_t position) const {
        auto rest = static_cast<std::int64_t>(position);
        std::int64_t offset = 0;
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
        for (std::size_t i = inner_count; i-- > 0; rest /= raw(inner)[i].extent) {
            offset += rest % raw(inner)[i].extent * raw(inner)[i].stride;
        }
        return offset + rest * outer_stride;
    }
};

/// Makes the `device_axes` of a tensor, and owns the device memory that they point to. It must live
/// until the kernel that uses them has been launched.
class uploaded_axes {
public:
    template <class T>
    uploaded_axes(const device& on, const strided<T>& x)
        : inner_{upload(on, x.axes().subspan(1))},
          axes_{x.size(), x[0].stride, x.rank() - 1, inner_.data()} {}

    [[nodiscard]] const device_axes& get() const { return axes_; }

private:
    device_buffer<axis> inner_;
    device_axes axes_;
};

/// A strided tensor as kernels read it.
template <class T>
struct device_elements {
    const on_device<T>* data;
    device_axes axes;

    /// Calls `visit(value, position)` for each element in the share of the worker `own`.
    /// Neighbouring workers read neighbouring packs, and each loads its next pack before it visits
    /// the current one. The unaligned ends of a contiguous tensor, and all of a strided one, are
    /// read one element at a time.
    template <class Visit>
    ASSAY_DEVICE void for_each_in_share(worker own, Visit visit) const {
        constexpr std::uint64_t width = pack<T>::size;
        const T* const values = raw(data);
        const std::uint64_t to_boundary =
            (0 - std::bit_cast<std::uintptr_t>(values)) % 16 / sizeof(T);
        const std::uint64_t head =
            axes.is_contiguous() ? std::min(to_boundary, axes.size) : axes.size;
        const std::uint64_t packs = (axes.size - head) / width;
        const auto load = [&](std::uint64_t number) {
            pack<T> loaded;  // NOLINT(*-member-init): filled next
            copy_aligned(&loaded, values + head + number * width);
            return loaded;
        };
        pack<T> next = own.index < packs ? load(own.index) : pack<T>{};
        for (std::uint64_t number = own.index; number < packs; number += own.count) {
            const pack<T> current = next;
            if (number + own.count < packs) {
                next = load(number + own.count);
            }
            for (std::size_t i = 0; i < width; ++i) {
                visit(current.values[i], head + number * width + i);
            }
        }
        for (std::uint64_t i = own.index; i < axes.size - packs * width; i += own.count) {
            const std::uint64_t position = i < head ? i : i + packs * width;
            visit(values[axes.offset_of(position)], position);
        }
    }
};

/// Returns the sum over all workers of `Share{elements, arguments...}(worker)`, where `elements`
/// are those of `x`. It waits for the stream.
template <class Partial, class Share, class T, class... Arguments>
Partial sum_over_tensor(const device& exec, const strided<on_device<T>>& x,
                        const Arguments&... arguments) {
    const uploaded_axes axes{exec, x};
    return sum_of_shares<Partial>(exec, x.size(), Share{{x.data(), axes.get()}, arguments...});
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
