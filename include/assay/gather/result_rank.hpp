#pragma once

// The rank of a gather's results, which follows that of its data.

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <assay/adapt/result.hpp>
#include <assay/core/error.hpp>

namespace assay::detail {

/// Returns the number of axes that every tensor of type X has, or else `any_rank`.
template <tensor X>
consteval std::size_t fixed_rank() {
    using shape = std::remove_cvref_t<decltype(traits_t<X>::shape(std::declval<const X&>()))>;
    if constexpr (requires { std::size_t{tensor_adapter<X>::rank}; }) {
        return tensor_adapter<X>::rank;
    } else if constexpr (requires { std::size_t{traits_t<X>::rank}; }) {
        return traits_t<X>::rank;
    } else if constexpr (requires { sizeof(std::tuple_size<shape>); }) {
        return std::tuple_size_v<shape>;
    } else {
        return any_rank;
    }
}

/// The argument `data_rank` in the type of a result for this data. A `device_tensor` has no rank in
/// its type, so results on the device always have the default.
template <tensor Data>
inline constexpr std::size_t data_rank_for = device_memory<Data> ? 1 : fixed_rank<Data>();

/// The rank of a result that has `more` axes than the data.
constexpr std::size_t rank_plus(std::size_t data_rank, std::size_t more) {
    return data_rank == any_rank ? any_rank : data_rank + more;
}

/// Moves the elements of `x` into a tensor of a fixed rank. Throws `error` if `x` has another.
template <std::size_t rank, class T>
xt::xtensor<T, rank> with_fixed_rank(xt::xarray<T>&& x) {
    if (x.dimension() != rank) {
        fail("a gather's result has the shape ", shape_text(shape_of(x)),
             ", but is converted to a type with the rank ", rank);
    }
    return xt::xtensor<T, rank>(std::move(x));
}

}  // namespace assay::detail
