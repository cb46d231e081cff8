#pragma once

// Views with a rank fixed at compile time, for kernels that index by coordinates, and a test of
// whether two of them overlap in memory.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include <assay/core/host_device.hpp>
#include <assay/core/side.hpp>
#include <assay/core/strided.hpp>

namespace assay::detail {

/// A pointer with a shape and strides, which count elements. Indices are not checked.
template <class T, std::size_t rank>
struct array_view {
    T* data = nullptr;
    std::array<std::int64_t, rank> shape{};
    /// An axis of extent 0 or 1 has the stride that it would have in a contiguous tensor.
    std::array<std::int64_t, rank> strides{};

    template <class... Index>
        requires(sizeof...(Index) == rank)
    ASSAY_HOST_DEVICE T& operator()(Index... index) const {
        return *address_of(index...);
    }

    /// Unlike indexing, this is allowed on a null pointer whose strides are 0.
    template <class... Index>
        requires(sizeof...(Index) == rank)
    [[nodiscard]] ASSAY_HOST_DEVICE T* address_of(Index... index) const {
        std::int64_t offset = 0;
        std::size_t axis = 0;
        ((offset += static_cast<std::int64_t>(index) * strides[axis++]), ...);
        return data + offset;
    }

    [[nodiscard]] ASSAY_HOST_DEVICE std::uint64_t extent(std::size_t axis) const {
        return static_cast<std::uint64_t>(shape[axis]);
    }

    [[nodiscard]] strided<std::remove_const_t<T>> layout() const { return {data, shape, strides}; }
};

/// The addresses from a tensor's lowest byte to its highest, including any gaps between elements.
/// The range of an empty tensor overlaps nothing.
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
            extend({x.shape[axis], x.strides[axis]}, sizeof(T));
        }
    }

    template <class T>
    address_range(const strided<T>& x) : address_range{x.data(), x.is_contiguous() ? x.size() : 1} {
        if (!x.is_contiguous()) {
            extend_along(x.axes(), sizeof(T));
        }
    }

    [[nodiscard]] bool overlaps(const address_range& other) const {
        return std::max(begin_, other.begin_) < std::min(end_, other.end_);
    }

private:
    void extend(const strided_axis& axis, std::size_t element_size) {
        (axis.stride < 0 ? begin_ : end_) += static_cast<std::uintptr_t>(axis.stride) *
                                             static_cast<std::uintptr_t>(axis.extent - 1) *
                                             element_size;
    }

    /// If this were inlined, GCC would warn that the unused axes of a `strided` have no values.
    [[gnu::noinline]] void extend_along(std::span<const strided_axis> axes,
                                        std::size_t element_size) {
        for (const strided_axis& axis : axes) {
            extend(axis, element_size);
        }
    }

    std::uintptr_t begin_ = 0;
    std::uintptr_t end_ = 0;
};

}  // namespace assay::detail
