#pragma once

#include <concepts>

namespace assay {

/// What histograms, summaries and digests take: float, double, bool and every integer type.
template <class T>
concept element =
    std::same_as<T, float> || std::same_as<T, double> || (std::integral<T> && sizeof(T) <= 8);

}  // namespace assay
