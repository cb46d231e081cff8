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

/// The device backend sets these. The `data()` of such a tensor is a thrust::device_ptr.
template <class X>
inline constexpr bool is_device_tensor = false;
template <class Backend>
inline constexpr bool is_device_backend = false;

template <class X>
concept device_memory = is_device_tensor<std::remove_cvref_t<X>>;

template <class T>
const on_device<T>* as_on_device(const T* address) {
    return static_cast<const on_device<T>*>(static_cast<const void*>(address));
}

template <class Backend, class... Tensors>
constexpr void check_side() {
    static_assert(is_device_backend<Backend> || !(device_memory<Tensors> || ...),
                  "assay: a host backend was given device memory; use assay::device, or copy it "
                  "with assay::to_host");
    static_assert(!is_device_backend<Backend> || (device_memory<Tensors> && ...),
                  "assay: the device backend was given host memory; copy it with assay::to_device");
}

}  // namespace assay::detail
