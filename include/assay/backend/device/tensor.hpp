#pragma once

// The device's tensors.

#include <cstdint>
#include <utility>

#include <thrust/device_vector.h>

#include <assay/backend/device/runtime/elements.hpp>
#include <assay/core/output.hpp>
#include <assay/core/shape.hpp>
#include <assay/core/view.hpp>

namespace assay {
inline namespace ASSAY_SYSTEM {

/// Row-major elements in device memory, uninitialised at first.
template <viewable T>
class device_tensor {
public:
    using value_type = T;

    device_tensor() = default;

    /// Allocated and freed in the order of the backend's stream, which must outlive the tensor.
    device_tensor(const device& on, const shape_argument& shape)
        : size_{detail::size_of_result<T>(shape)}, shape_{shape}, memory_{on, size_} {}

    /// For use on any stream. Making and freeing it may wait for them all.
    explicit device_tensor(const shape_argument& shape)
        : size_{detail::size_of_result<T>(shape)}, shape_{shape}, memory_{size_} {}

    /// Waits for every stream; `to_device(exec, x)` copies without waiting.
    device_tensor(const device_tensor& other) : device_tensor{shape_argument{other.shape_}} {
        if (size_ > 0) {
            detail::wait_for_all();
            detail::copy_bytes(nullptr, memory_.data(), other.memory_.data(), size_ * sizeof(T));
            detail::wait_for(nullptr);
        }
    }

    // NOLINTNEXTLINE(*-exception-escape): the empty shape that it starts from is valid
    device_tensor(device_tensor&& other) noexcept { swap(other); }

    device_tensor& operator=(device_tensor other) noexcept {
        swap(other);
        return *this;
    }

    [[nodiscard]] thrust::device_ptr<T> data() { return memory_.begin(); }
    [[nodiscard]] thrust::device_ptr<const T> data() const { return memory_.begin(); }
    [[nodiscard]] std::uint64_t size() const { return size_; }
    [[nodiscard]] const extents& shape() const { return shape_; }

private:
    void swap(device_tensor& other) noexcept {
        std::swap(size_, other.size_);
        std::swap(shape_, other.shape_);
        std::swap(memory_, other.memory_);
    }

    std::uint64_t size_ = 0;
    extents shape_{0};
    detail::device_buffer<T> memory_;
};

/// A tensor over the caller's device memory. Made by `assay::device_view`.
template <viewable T>
class device_tensor_view : tensor_view<T> {
public:
    using typename tensor_view<T>::value_type;

    explicit device_tensor_view(const tensor_view<T>& layout) : tensor_view<T>{layout} {}

    [[nodiscard]] thrust::device_ptr<T> data() const {
        return thrust::device_ptr<T>{tensor_view<T>::data()};
    }

    using tensor_view<T>::shape;
    using tensor_view<T>::size;
    using tensor_view<T>::strides;
};

/// A raw pointer to device memory, or a thrust::device_ptr.
template <class Pointer>
concept device_address = requires(Pointer address) { view(thrust::raw_pointer_cast(address), {}); };

/// As `assay::view`.
template <device_address Pointer>
[[nodiscard]] auto device_view(Pointer data, const extents& shape) {
    return device_tensor_view{view(thrust::raw_pointer_cast(data), shape)};
}

template <device_address Pointer>
[[nodiscard]] auto device_view(Pointer data, const extents& shape, const extents& strides) {
    return device_tensor_view{view(thrust::raw_pointer_cast(data), shape, strides)};
}

}  // namespace ASSAY_SYSTEM

namespace detail {

template <class T>
inline constexpr bool is_device_tensor<device_tensor<T>> = true;
template <class T>
inline constexpr bool is_device_tensor<device_tensor_view<T>> = true;
template <class T, class Allocator>
inline constexpr bool is_device_tensor<thrust::device_vector<T, Allocator>> = true;

template <>
struct results_of<device> {
    template <class T, std::size_t rank>
    using type = device_tensor<T>;

    template <class T, std::size_t rank>
    static device_tensor<T> make(const device& exec, const extents& shape) {
        return {exec, shape};
    }
};

}  // namespace detail
}  // namespace assay
