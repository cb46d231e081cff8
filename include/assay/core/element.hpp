#pragma once

#include <concepts>
#include <string>
#include <type_traits>

#include <assay/core/numbers.hpp>
#include <assay/core/text.hpp>

namespace assay {

/// What histograms take: float, double, the 16-bit floats, bool and every
/// integer type.
template <class T>
concept element = detail::real_element<T> || (std::integral<T> && sizeof(T) <= 8);

/// A complex number of two floats or two doubles, such as std::complex or thrust::complex.
template <class T>
concept complex_element =
    (std::same_as<typename T::value_type, float> || std::same_as<typename T::value_type, double>) &&
    sizeof(T) == 2 * sizeof(typename T::value_type) && std::is_trivially_copyable_v<T> &&
    requires(const T& z) {
        { z.real() } -> std::convertible_to<typename T::value_type>;
        { z.imag() } -> std::convertible_to<typename T::value_type>;
    };

/// What summaries, digests and monitors take. They read a complex number as a pair of reals.
template <class T>
concept readable_element = element<T> || complex_element<T>;

namespace detail {

/// numpy's name of the type.
template <readable_element T>
std::string type_name() {
    if constexpr (complex_element<T>) {
        return joined("complex", 8 * sizeof(T));
    } else if constexpr (std::same_as<T, bool>) {
        return "bool";
    } else if constexpr (std::same_as<own_t<T>, bfloat16>) {
        return "bfloat16";
    } else if constexpr (real_element<T>) {
        return joined("float", 8 * sizeof(T));
    } else {
        return joined(std::signed_integral<T> ? "int" : "uint", 8 * sizeof(T));
    }
}

}  // namespace detail
}  // namespace assay
