#pragma once

// Which tensors can be written, and how entry points turn them into memory that kernels can write.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <type_traits>

#include <assay/core/backend.hpp>
#include <assay/core/error.hpp>
#include <assay/core/extents.hpp>
#include <assay/core/strided.hpp>
#include <assay/core/tensor.hpp>

namespace assay {
namespace detail {

template <class X>
concept has_mutable_elements = (device_memory<X> && requires(X& x) {
                                   { x.data().get() } -> std::same_as<element_t<X>*>;
                               }) || (is_view<std::remove_const_t<X>> && requires(X& x) {
                                   { x.data() } -> std::same_as<element_t<X>*>;
                               }) || requires(X& x) {
    { *x.begin() } -> std::same_as<element_t<X>&>;
};

}  // namespace detail

/// A tensor whose elements can be assigned. A const span or `assay::view` of mutable memory is one.
template <class X>
concept writable_tensor = tensor<X> && detail::has_mutable_elements<std::remove_reference_t<X>>;

inline constexpr std::size_t any_rank = std::numeric_limits<std::size_t>::max();

namespace detail {

/// The device backend has its own.
template <class Backend>
struct results_of {
    template <class T, std::size_t rank>
    using type = std::conditional_t<rank == any_rank, xt::xarray<T>,
                                    xt::xtensor<T, rank == any_rank ? 0 : rank>>;

    template <class T, std::size_t rank>
    static type<T, rank> make(const Backend& /*exec*/, const extents& shape) {
        static_assert(std::is_default_constructible_v<T>,
                      "assay: the elements of a result need a default constructor; use the call's "
                      "`into` form with memory of your own");
        return type<T, rank>::from_shape(std::span{shape.begin(), shape.end()});
    }
};

}  // namespace detail

/// What a backend returns: on the host an xt::xtensor, or an xt::xarray for `any_rank`; on the
/// device a `device_tensor`.
template <class T, backend Backend, std::size_t rank = any_rank>
using result_tensor = typename detail::results_of<Backend>::template type<T, rank>;

namespace detail {

/// The element whose coordinates are all 0.
template <writable_tensor X>
stored_t<X>* data_of(X& x) {
    return const_cast<stored_t<X>*>(memory_of(x).data());
}

/// Memory that a kernel writes. No two of its elements share an address.
template <class T>
struct output {
    T* data;
    strided<T> layout;

    output(T* first, std::uint64_t size) : data{first}, layout{first, size} {}

    /// Refuses strides that could make two elements one, since the last write would win.
    template <writable_tensor X>
    output(X& x, std::string_view name) : data{nullptr}, layout{memory_of(x)} {
        data = const_cast<T*>(layout.data());
        if (layout.is_contiguous()) {
            return;
        }
        const strided<T> ordered = layout.in_memory_order();
        std::int64_t reach = 0;
        for (std::size_t i = ordered.rank(); i-- > 0;) {
            if (ordered[i].stride <= reach) {
                fail(name, " has a stride of ", ordered[i].stride,
                     ", which can make its elements overlap");
            }
            reach += ordered[i].stride * (ordered[i].extent - 1);
        }
    }
};

/// Calls `write(piece, index)`, which fills the piece that starts at that flat index. A stored
/// tensor is one piece; any other is assigned from a bounded buffer, on the calling thread.
template <writable_tensor X, class Write>
void write_pieces(X& x, std::string_view name, Write write) {
    using T = element_t<X>;
    if constexpr (stored_tensor<std::remove_const_t<X>>) {
        write(output<stored_t<X>>{x, name}, std::uint64_t{0});
    } else if (const std::uint64_t size = x.size(); size > 0) {
        std::array<T, 16384 / sizeof(T)> values;  // NOLINT(*-member-init): written first
        auto next = x.template begin<xt::layout_type::row_major>();
        for (std::uint64_t done = 0; done < size; done += values.size()) {
            const std::size_t count = std::min<std::uint64_t>(values.size(), size - done);
            write(output<T>{values.data(), count}, done);
            for (std::size_t i = 0; i < count; ++i, ++next) {
                *next = values[i];
            }
        }
    }
}

/// The size of a result; an error if the shape is not one, or no memory could hold it.
template <class T>
std::uint64_t size_of_result(const extents& shape) {
    const std::uint64_t size = size_of_shape(shape);
    if (size > std::numeric_limits<std::ptrdiff_t>::max() / sizeof(T)) {
        fail("the shape has ", size, " elements of ", sizeof(T),
             " bytes, which overflows the address space");
    }
    return size;
}

/// An uninitialised result on the backend's side.
template <class T, std::size_t rank = any_rank, backend Backend>
result_tensor<T, Backend, rank> make_result(const Backend& exec, const extents& shape) {
    size_of_result<T>(shape);
    return results_of<Backend>::template make<T, rank>(exec, shape);
}

}  // namespace detail
}  // namespace assay
