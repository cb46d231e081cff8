#pragma once

// Memory is on the host or on the device, and so is the work of a backend.

#include <array>
#include <cstddef>
#include <type_traits>

namespace assay::detail {

/// An element in device memory. Views and plans point at these, so host code can work out addresses
/// but has no way to read, write or copy what is there.
template <class T>
class alignas(T) on_device {
public:
    on_device() = delete;
    on_device(const on_device&) = delete;
    on_device& operator=(const on_device&) = delete;

private:
    [[maybe_unused]] std::array<std::byte, sizeof(T)> bytes_;
};

template <class T>
struct plain_type {
    using type = T;
};
template <class T>
struct plain_type<on_device<T>> {
    using type = T;
};

/// The element type, on either side.
template <class T>
using plain_t = typename plain_type<T>::type;

/// The device backend sets this for its tag.
template <class Backend>
inline constexpr bool is_device_backend = false;

/// How code that includes no backend makes views of device memory. The device backend specialises
/// it with `of(layout)`, which turns a `tensor_view` into a device view, and `gpu_number()`.
template <class Backend>
struct device_views;

/// What the kernels of a backend point at where a tensor has elements of type T.
template <class Backend, class T>
using stored_on_t = std::conditional_t<is_device_backend<Backend>, on_device<T>, T>;

}  // namespace assay::detail
