#pragma once

// The edges of each spacing. Bounds are finite, and there are 1 to 2^24 bins.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <assay/core/error.hpp>
#include <assay/core/numbers.hpp>
#include <assay/rules/histogram/spacing.hpp>
#include <assay/rules/histogram/wide_float.hpp>

namespace assay::detail {

/// The double nearest (low * (bins - i) + high * i) / bins, ties to even.
inline double exact_linear_edge(unpacked_double low, unpacked_double high, std::int64_t i,
                                std::int64_t bins) {
    // The larger term fills at most 125 bits. The smaller loses digits only if it is 2^24 times
    // smaller still, and then its sticky bit is all that the rounding needs.
    const int unit = std::max(low.exponent, high.exponent) - 48;
    const int128 sum = shift_sticky(int128{low.mantissa} * (bins - i), low.exponent - unit) +
                       shift_sticky(int128{high.mantissa} * i, high.exponent - unit);
    const int128 magnitude = sum < 0 ? -sum : sum;
    const int shift = 126 - bit_length(static_cast<uint128>(magnitude));
    const int128 dividend = magnitude << shift;
    const int128 quotient = (dividend / bins) | (dividend % bins != 0 ? 1 : 0);
    return nearest_double(sum < 0 ? -quotient : quotient, unit - shift);
}

/// Whether low * (bins - i) + high * i is exact in doubles, as for bounds with few digits. One
/// division then rounds it rightly, unless the compiler may multiply by a reciprocal instead.
inline bool has_exact_sums([[maybe_unused]] unpacked_double low,
                           [[maybe_unused]] unpacked_double high,
                           [[maybe_unused]] std::size_t bins) {
#if defined(__FAST_MATH__) || defined(__RECIPROCAL_MATH__) || defined(__clang__)
    return false;  // Clang does not tell of -freciprocal-math
#else
    int top = -1100;
    int bottom = 1100;
    for (const unpacked_double bound : {low, high}) {
        if (bound.mantissa != 0) {
            top = std::max(top, bound.exponent + 53);
            bottom =
                std::min(bottom, bound.exponent +
                                     std::countr_zero(static_cast<std::uint64_t>(bound.mantissa)));
        }
    }
    return top < 900 && bottom > -900 && top + bit_length(bins) + 1 - bottom <= 53;
#endif
}

/// Each edge is the double nearest its exact value. `low` may exceed `high`.
inline std::vector<double> make_edges(linear /*spacing*/, std::size_t bins, double low,
                                      double high) {
    std::vector<double> edges(bins + 1, low);
    edges[bins] = high;
    const unpacked_double first = unpack(low);
    const unpacked_double last = unpack(high);
    const auto count = static_cast<std::int64_t>(bins);
    if (has_exact_sums(first, last, bins)) {
        const auto n = static_cast<double>(count);
        double* const edge = edges.data();
        for (std::int32_t i = 1; i < static_cast<std::int32_t>(count); ++i) {
            edge[i] = (low * n + (high - low) * i) / n;
        }
        return edges;
    }

    // Walk in fixed point with the larger bound at 126 bits. The walk drifts by under 2^25 units,
    // so its top word settles the rounding unless the edge is next to a tie or close to zero.
    const int unit = std::max(first.exponent, last.exponent) - 73;
    const int deepest = std::min(31, unit + 127 + 1022);  // subnormals have their ties elsewhere
    int128 position = shift_sticky(first.mantissa, first.exponent - unit);
    const int128 step = (shift_sticky(last.mantissa, last.exponent - unit) - position) / count;
    for (std::int64_t i = 1; i < count; ++i) {
        position += step;
        const auto magnitude = static_cast<uint128>(position < 0 ? -position : position);
        const int shift = std::countl_zero(static_cast<std::uint64_t>(magnitude >> 64) | 1);
        const auto digits = static_cast<std::uint64_t>((magnitude << shift) >> 64);
        const bool is_rounding_certain = shift <= deepest && ((digits + 1) & 0x7fe) != 0x400;
        edges[static_cast<std::size_t>(i)] =
            is_rounding_certain ? nearest_double(digits, unit + 64 - shift, position < 0)
                                : exact_linear_edge(first, last, i, count);
    }
    return edges;
}

/// low * (high / low)^(i / bins), computed to 85 bits or more and then rounded, so an edge whose
/// exact value is a double, such as 100 between 1 and 1000, is that double. `low` is positive.
inline std::vector<double> make_edges(logarithmic /*spacing*/, std::size_t bins, double low,
                                      double high) {
    std::vector<double> edges(bins + 1, low);
    edges[bins] = high;
    wide_float edge = wide_float::of(low);
    const int128 octaves = wide_log2(wide_float::of(high)) - wide_log2(edge);
    const wide_float ratio = wide_exp2(octaves / bins);
    for (std::size_t i = 1; i < bins; ++i) {
        edge = edge * ratio;
        edges[i] = edge.rounded();
    }
    return edges;
}

/// A user's spacing: the inverse of linear edges between the mapped bounds. A step backwards that
/// rounding explains is flattened; a larger one is an error.
template <mapped_spacing Spacing>
std::vector<double> make_edges(const Spacing& spacing, std::size_t bins, double low, double high) {
    const double from = spacing.forward(low);
    const double to = spacing.forward(high);
    if (!is_finite_value(from) || !is_finite_value(to)) {
        fail("histogram: the spacing maps the bounds ", low, " and ", high, " to ", from, " and ",
             to, ", but both must be finite");
    }
    std::vector<double> edges = make_edges(linear{}, bins, from, to);
    // Wide enough for a mapping that is computed in float.
    const double slack = 1e-5 * std::max(std::abs(low), std::abs(high));
    for (std::size_t i = 0; i <= bins; ++i) {
        const double previous = i == 0 ? low : edges[i - 1];
        const double least = i == bins ? high : previous;
        const double most = i == 0 ? low : high;
        const double edge = spacing.inverse(edges[i]);
        if (!is_finite_value(edge) || edge < least - slack || edge > most + slack) {
            fail("histogram: the spacing puts edge ", i, " at ", edge, ", outside [", least, ", ",
                 most, "]; inverse must undo forward, and both must be monotone");
        }
        edges[i] = std::clamp(edge, least, most);
    }
    return edges;
}

}  // namespace assay::detail
