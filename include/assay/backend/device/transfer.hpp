#pragma once

// Copies between the host and the device.

#include <cstdint>
#include <span>

#include <assay/adapt/owned.hpp>
#include <assay/backend/device/tensor.hpp>

namespace assay {
namespace detail::inline ASSAY_SYSTEM {

template <class T>
struct copy_in_order {
    device_elements<T> from;
    on_device<T>* to;

    ASSAY_DEVICE void operator()(std::uint64_t position) const {
        copy_aligned(raw(to) + position, raw(from.data) + from.axes.offset_of(position));
    }
};

/// Waits if `x` is on the host, since the caller may free it next.
template <class T, tensor X>
void copy_into(const device& exec, device_tensor<T>& to, const X& x) {
    if (to.size() == 0) {
        return;
    }
    const stored_input<stored_t<X>> from{x};
    if (from.memory.is_contiguous()) {
        copy_bytes(exec.stream, data_of(to), from.memory.data(), to.size() * sizeof(T));
        if constexpr (!device_memory<X>) {
            exec.wait();
        }
    } else if constexpr (device_memory<X>) {
        const uploaded_axes axes{exec, from.memory};
        for_each_item(exec, to.size(),
                      copy_in_order<T>{{from.memory.data(), axes.get()}, data_of(to)});
    } else {
        for_each_run(from.memory, {0, to.size()}, to.size(),
                     [&](std::span<const T> run, std::uint64_t position) {
                         copy_bytes(exec.stream, data_of(to) + position, run.data(),
                                    run.size_bytes());
                     });
        exec.wait();
    }
}

}  // namespace detail::inline ASSAY_SYSTEM

inline namespace ASSAY_SYSTEM {

/// A row-major copy of a tensor from either side, in the order of the backend's stream.
template <tensor X>
    requires viewable<element_t<X>>
[[nodiscard]] device_tensor<element_t<X>> to_device(const device& exec, const X& x) {
    device_tensor<element_t<X>> copy{exec, detail::shape_of(x)};
    detail::copy_into(exec, copy, x);
    return copy;
}

/// The same, ready for use on any stream.
template <tensor X>
    requires viewable<element_t<X>>
[[nodiscard]] device_tensor<element_t<X>> to_device(const X& x) {
    device_tensor<element_t<X>> copy{shape_argument{detail::shape_of(x)}};
    if (copy.size() > 0) {
        detail::wait_for_all();
        detail::copy_into(device{}, copy, x);
        device{}.wait();
    }
    return copy;
}

/// A tensor in device memory.
template <class X>
concept device_side_tensor = tensor<X> && detail::device_memory<X>;

/// Waits for the backend's stream.
template <device_side_tensor X>
[[nodiscard]] xt::xarray<element_t<X>> to_host(const device& exec, const X& x) {
    const extents shape = detail::shape_of(x);
    detail::size_of_result<element_t<X>>(shape);
    auto copy = xt::xarray<element_t<X>>::from_shape(std::span{shape.begin(), shape.end()});
    if (const auto from = detail::memory_of(x); from.size() > 0) {
        auto packed = from.is_contiguous() ? device_tensor<element_t<X>>{} : to_device(exec, x);
        detail::copy_bytes(exec.stream, copy.data(),
                           from.is_contiguous() ? from.data() : detail::data_of(packed),
                           from.size() * sizeof(element_t<X>));
        exec.wait();
    }
    return copy;
}

/// Waits for every stream, since any may still be writing `x`.
template <device_side_tensor X>
[[nodiscard]] xt::xarray<element_t<X>> to_host(const X& x) {
    return to_host(detail::size_of(x) > 0 ? detail::idle_device(detail::memory_of(x)) : device{},
                   x);
}

}  // namespace ASSAY_SYSTEM

namespace detail::inline ASSAY_SYSTEM {

/// How `owned` copies device memory; `memory` is there to lead the lookup here.
template <class T, class X, class... Backend>
auto device_copy(const strided<on_device<T>>& /*memory*/, const X& x,
                 [[maybe_unused]] const Backend&... exec) {
    if constexpr ((is_device_backend<Backend> || ...)) {
        return to_device(exec..., x);
    } else {
        return to_device(x);
    }
}

}  // namespace detail::inline ASSAY_SYSTEM
}  // namespace assay
