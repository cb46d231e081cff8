#pragma once

// Makes tensors of std::mdspan, cuda::std::mdspan, Kokkos's mdspan and any other type with their
// members. It includes none of them.

#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>

#include <assay/adapt/result.hpp>
#include <assay/core/error.hpp>
#include <assay/core/tensor_adapter.hpp>
#include <assay/core/view.hpp>

namespace assay {
namespace detail {

/// A type with the members of `std::mdspan`, whose layout always has strides and whose elements are
/// plain memory. An accessor that scales or converts its elements does not count, since assay reads
/// the memory itself.
template <class M>
concept strided_mdspan = requires(const M& m, typename M::rank_type axis) {
    requires M::is_always_strided();
    requires std::same_as<typename M::reference, typename M::element_type&>;
    { m.data_handle() } -> std::convertible_to<typename M::element_type*>;
    m.extent(axis);
    m.mapping();
    m.accessor();
};

}  // namespace detail

/// Makes a tensor of an mdspan of host memory. It can be an output unless its elements are const.
/// For an mdspan of device memory, pass its pointer, extents and strides to `assay::device_view`.
template <detail::strided_mdspan M>
struct tensor_adapter<M> {
    /// The number of axes.
    static constexpr std::size_t rank = M::rank();

    /// Returns a view of the same elements. Throws `error` if the accessor moves them.
    static tensor_view<typename M::element_type> view(const M& m) {
        extents shape;
        extents strides;
        if constexpr (M::rank() > 0) {
            for (typename M::rank_type axis = 0; axis < M::rank(); ++axis) {
                shape.push_back(m.extent(axis));
                strides.push_back(m.stride(axis));
            }
        }
        if (detail::size_of_shape(shape) == 0) {
            return {nullptr, shape, strides};
        }
        return {checked_first(m, std::make_index_sequence<M::rank()>{}), shape, strides};
    }

    /// Returns an xt::xarray with the same elements, which a graph keeps in place of the mdspan.
    static auto copy(const M& m) { return detail::copy_to_xarray(view(m)); }

private:
    /// Returns the address of the element whose coordinates are all 0. It asks the mapping, since a
    /// layout need not put that element at `data_handle()`. An accessor may also place elements by
    /// a rule of its own, which shows in the distance to the last element, and is refused.
    template <std::size_t... axes>
    static typename M::element_type* checked_first(const M& m,
                                                   std::index_sequence<axes...> /*all*/) {
        using index = typename M::index_type;
        const auto address = [&](auto offset) {
            return std::addressof(
                m.accessor().access(m.data_handle(), static_cast<std::size_t>(offset)));
        };
        const auto first = m.mapping()(static_cast<index>(0 * axes)...);
        const auto last = m.mapping()(static_cast<index>(m.extent(axes) - 1)...);
        if (address(last) - address(first) != static_cast<std::ptrdiff_t>(last - first)) {
            detail::fail("the mdspan's accessor does not put its elements where its strides say");
        }
        return address(first);
    }
};

}  // namespace assay
