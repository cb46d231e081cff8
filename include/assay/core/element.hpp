#pragma once

#include <concepts>
#include <string>

#include <assay/core/text.hpp>

namespace assay {

/// What histograms, summaries and digests take: float, double, bool and every integer type.
template <class T>
concept element =
    std::same_as<T, float> || std::same_as<T, double> || (std::integral<T> && sizeof(T) <= 8);

namespace detail {

/// numpy's name of the type.
template <element T>
std::string type_name() {
    if constexpr (std::same_as<T, bool>) {
        return "bool";
    } else if constexpr (std::floating_point<T>) {
        return joined("float", 8 * sizeof(T));
    } else {
        return joined(std::signed_integral<T> ? "int" : "uint", 8 * sizeof(T));
    }
}

}  // namespace detail
}  // namespace assay
