#pragma once

// Device memory as the host holds it, and the only way from there to its elements.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <tuple>
#include <type_traits>

#include <assay/backend/device/tag.hpp>
#include <assay/core/array_view.hpp>
#include <assay/core/host_device.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

template <class T>
ASSAY_DEVICE T* raw(on_device<T>* address) {
    return static_cast<T*>(static_cast<void*>(address));
}

template <class T>
ASSAY_DEVICE const T* raw(const on_device<T>* address) {
    return static_cast<const T*>(static_cast<const void*>(address));
}

template <class Stored, std::size_t rank>
ASSAY_DEVICE auto raw(const array_view<Stored, rank>& x) {
    return array_view<std::remove_pointer_t<decltype(raw(x.data))>, rank>{raw(x.data), x.shape,
                                                                          x.strides};
}

/// Copies every bit, in pieces as wide as the alignment allows: nvcc's memcpy may go byte by byte.
template <class T>
ASSAY_DEVICE void copy_aligned(T* to, const void* from) {
#ifdef __CUDA_ARCH__
    using unit = std::tuple_element_t<
        std::min(std::countr_zero(alignof(T)), 4),
        std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, uint4>>;
    for (std::size_t i = 0; i < sizeof(T) / sizeof(unit); ++i) {
        reinterpret_cast<unit*>(to)[i] = static_cast<const unit*>(from)[i];
    }
#else
    std::memcpy(static_cast<void*>(to), from, sizeof(T));
#endif
}

/// The same into global memory. Left to itself, nvcc may split a 16-byte store into four.
template <class T>
ASSAY_DEVICE void store_whole(void* to, const T& value) {
#ifdef __CUDA_ARCH__
    if constexpr (alignof(T) == 16) {
        const auto parts = std::bit_cast<std::array<uint4, sizeof(T) / 16>>(value);
        for (std::size_t i = 0; i < parts.size(); ++i) {
            __stwb(static_cast<uint4*>(to) + i, parts[i]);
        }
    } else
#endif
    {
        copy_aligned(static_cast<T*>(to), &value);
    }
}

/// What one thread loads at once.
template <class T>
struct alignas(16) pack {
    static constexpr std::size_t size = 16 / sizeof(T);
    std::array<T, size> values;
};

/// Uninitialised elements. None means no call into the runtime.
template <class T>
class device_buffer {
public:
    device_buffer() = default;

    /// Allocated and freed in the order of the stream.
    device_buffer(const device& on, std::size_t size)
        : memory_{size == 0 ? nullptr : allocate_in_order(on.stream, size * sizeof(T)),
                  {on.stream, true}} {}

    device_buffer(const device& on, std::span<const T> values) : device_buffer{on, values.size()} {
        if (!values.empty()) {
            copy_bytes(on.stream, data(), values.data(), values.size_bytes());
        }
    }

    /// For any stream.
    explicit device_buffer(std::size_t size)
        : memory_{size == 0 ? nullptr : allocate_for_all(size * sizeof(T)), {}} {}

    [[nodiscard]] on_device<T>* data() const { return static_cast<on_device<T>*>(memory_.get()); }
    [[nodiscard]] thrust::device_ptr<T> begin() const {
        return thrust::device_ptr<T>{static_cast<T*>(memory_.get())};
    }

    /// Waits for the stream. `to` is not empty.
    void read(const device& on, std::span<T> to) const {
        copy_bytes(on.stream, to.data(), data(), to.size_bytes());
        on.wait();
    }

private:
    struct releaser {
        stream_handle stream;
        bool in_order;

        void operator()(void* memory) const {
            in_order ? free_in_order(stream, memory) : free_for_all(memory);
        }
    };

    std::unique_ptr<void, releaser> memory_{nullptr, {}};
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
