#pragma once

// Tensors of a fixed rank, for kernels that go by coordinates.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <assay/core/error.hpp>
#include <assay/core/host_device.hpp>
#include <assay/core/output.hpp>
#include <assay/core/shape.hpp>
#include <assay/core/tensor.hpp>

namespace assay::detail {

template <class T, std::size_t rank>
struct array_view {
    T* data = nullptr;
    std::array<std::int64_t, rank> shape{};
    /// An axis of extent 0 or 1 has the stride that it would have in a contiguous tensor.
    std::array<std::int64_t, rank> strides{};

    template <class... Index>
        requires(sizeof...(Index) == rank)
    ASSAY_HOST_DEVICE T& operator()(Index... index) const {
        std::int64_t offset = 0;
        std::size_t axis = 0;
        ((offset += static_cast<std::int64_t>(index) * strides[axis++]), ...);
        return data[offset];
    }

    [[nodiscard]] ASSAY_HOST_DEVICE std::uint64_t extent(std::size_t axis) const {
        return static_cast<std::uint64_t>(shape[axis]);
    }

    [[nodiscard]] strided<std::remove_const_t<T>> layout() const { return {data, shape, strides}; }
};

/// `form` names the axes for the message, as in "(examples, features)".
template <std::size_t rank, tensor X>
void check_rank(const X& x, std::string_view call, std::string_view name, std::string_view form) {
    if (const extents shape = shape_of(x); shape.size() != rank) {
        fail(call, ": ", name, " has the shape ", shape_text(shape), ", but must be ", form);
    }
}

template <tensor X>
void check_shape(const X& x, std::string_view call, std::string_view name, const extents& needed) {
    if (shape_of(x) != needed) {
        fail(call, ": ", name, " has the shape ", shape_text(shape_of(x)), ", but must be ",
             shape_text(needed));
    }
}

/// `x` has `rank` axes, and its first element is at `data`. A lazy `x` was copied there in order.
template <std::size_t rank, class T, tensor X>
array_view<T, rank> array_view_at(T* data, const X& x) {
    array_view<T, rank> result{.data = data};
    std::copy_n(shape_of(x).begin(), rank, result.shape.begin());
    std::copy_n(strides_of(x).begin(), rank, result.strides.begin());
    return result;
}

/// An argument that is read by coordinates: the caller's memory, or a copy of a lazy tensor.
template <class T, std::size_t rank>
class array_input {
public:
    template <tensor X>
    array_input(const X& x, std::string_view call, std::string_view name, std::string_view form)
        : source_{(check_rank<rank>(x, call, name, form), x)},
          view_{array_view_at<rank>(source_.memory.data(), x)} {}

    const array_view<const T, rank>& operator*() const { return view_; }
    const array_view<const T, rank>* operator->() const { return &view_; }

private:
    stored_input<T> source_;
    array_view<const T, rank> view_;
};

/// Memory of the caller's that a kernel can write by coordinates.
template <class X>
concept writable_memory = writable_tensor<X> && stored_tensor<std::remove_cvref_t<X>>;

template <std::size_t rank, writable_memory X>
array_view<stored_t<X>, rank> array_output(X& x, std::string_view call, std::string_view name,
                                           std::string_view form) {
    check_rank<rank>(x, call, name, form);
    return array_view_at<rank>(output<stored_t<X>>{x, name}.data, x);
}

/// The addresses from a tensor's lowest byte to its highest.
class address_range {
public:
    address_range() = default;

    template <class T>
    address_range(const T* data, std::size_t size)
        : begin_{std::bit_cast<std::uintptr_t>(data)}, end_{begin_ + size * sizeof(T)} {}

    template <class T, std::size_t rank>
    address_range(const array_view<T, rank>& x) : address_range{x.data, 1} {
        for (std::size_t axis = 0; axis < rank; ++axis) {
            if (x.shape[axis] == 0) {
                *this = {};
                return;
            }
            const auto reach = static_cast<std::uintptr_t>(x.strides[axis]) * (x.extent(axis) - 1);
            (x.strides[axis] < 0 ? begin_ : end_) += reach * sizeof(T);
        }
    }

    [[nodiscard]] bool overlaps(const address_range& other) const {
        return std::max(begin_, other.begin_) < std::min(end_, other.end_);
    }

private:
    std::uintptr_t begin_ = 0;
    std::uintptr_t end_ = 0;
};

}  // namespace assay::detail
