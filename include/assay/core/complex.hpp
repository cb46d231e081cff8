#pragma once

// Kernels know only real numbers, so a complex tensor reaches them as its real and imaginary parts.

#include <array>
#include <cstddef>
#include <cstdint>

#include <assay/core/element.hpp>
#include <assay/core/side.hpp>
#include <assay/core/strided.hpp>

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

/// The type of a complex number's parts, still marked `on_device` if T is. For any other type, it
/// is T itself.
template <class T>
using part_t = typename part_type<T>::type;

template <class T>
inline constexpr std::uint64_t parts_per_element = complex_element<plain_t<T>> ? 2 : 1;

/// Returns the same memory, with each complex element as a last axis of two reals.
template <class T>
    requires(parts_per_element<T> == 2)
strided<part_t<T>> as_reals(const strided<T>& x) {
    std::array<std::int64_t, max_rank + 1> shape{};
    std::array<std::int64_t, max_rank + 1> strides{};
    shape.fill(1);
    for (std::size_t i = 0; i < x.rank(); ++i) {
        shape[i] = x[i].extent;
        strides[i] = 2 * x[i].stride;
    }
    shape[x.rank()] = 2;
    strides[x.rank()] = 1;
    return {static_cast<const part_t<T>*>(static_cast<const void*>(x.data())), shape, strides};
}

/// Returns `x` itself, since its elements are already real. The result refers to the argument.
template <class T>
const strided<T>& as_reals(const strided<T>& x) {
    return x;  // NOLINT(*-return-const-ref-from-parameter): a copy would slow down small calls
}

}  // namespace assay::detail
