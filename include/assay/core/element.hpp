#pragma once

#include <concepts>
#include <string>

#include <assay/core/numbers.hpp>
#include <assay/core/text.hpp>

namespace assay {

/// What histograms, summaries and digests take: float, double, the 16-bit floats, bool and every
/// integer type.
template <class T>
concept element = detail::real_element<T> || (std::integral<T> && sizeof(T) <= 8);

namespace detail {

/// numpy's name of the type.
template <element T>
std::string type_name() {
    if constexpr (std::same_as<T, bool>) {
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
