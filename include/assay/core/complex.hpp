#pragma once

// Kernels know only real numbers, so a complex tensor reaches them as its real and imaginary parts.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <assay/core/element.hpp>
#include <assay/core/side.hpp>
#include <assay/core/strided.hpp>
#include <assay/core/tensor.hpp>

namespace assay::detail {

template <class T>
struct part_type {
    using type = T;
};
template <complex_element T>
struct part_type<T> {
    using type = typename T::value_type;
};
template <complex_element T>
struct part_type<on_device<T>> {
    using type = on_device<typename T::value_type>;
};

/// The type of a complex number's parts, on either side. For any other type, T itself.
template <class T>
using part_t = typename part_type<T>::type;

template <class T>
inline constexpr std::uint64_t parts_per_element = complex_element<plain_t<T>> ? 2 : 1;

/// The same memory, with each complex element as a last axis of two reals.
template <class T>
strided<part_t<T>> as_reals(const strided<T>& x) {
    if constexpr (parts_per_element<T> == 1) {
        return x;
    } else {
        std::array<std::int64_t, max_rank + 1> shape{};
        std::array<std::int64_t, max_rank + 1> strides{};
        for (std::size_t i = 0; i < x.rank(); ++i) {
            shape[i] = x[i].extent;
            strides[i] = 2 * x[i].stride;
        }
        shape[x.rank()] = 2;
        strides[x.rank()] = 1;
        return {static_cast<const part_t<T>*>(static_cast<const void*>(x.data())),
                std::span{shape}.first(x.rank() + 1), strides};
    }
}

/// As `for_each_piece`, but the pieces of a complex tensor hold reals, and positions count reals.
template <tensor X, class Visit>
void for_each_real_piece(const X& x, Visit visit) {
    if constexpr (complex_element<element_t<X>>) {
        for_each_piece(x, [&](const auto& piece, std::uint64_t position) {
            return visit(as_reals(piece), 2 * position);
        });
    } else {
        for_each_piece(x, visit);
    }
}

}  // namespace assay::detail
