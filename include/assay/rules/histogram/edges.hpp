#pragma once

// Computes the bin edges of each spacing, as docs/formats.md defines them. Every function here
// needs finite bounds and 1 to 2^24 bins.

#include <algorithm>
#include <array>
#include <bit>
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
    // The larger term fills at most 125 bits. The smaller one loses digits only if it is 2^24 times
    // smaller still, and then rounding needs only its sticky bit (see `shift_sticky`).
    const int unit = std::max(low.exponent, high.exponent) - 48;
    const int128 sum = shift_sticky(int128{low.mantissa} * (bins - i), low.exponent - unit) +
                       shift_sticky(int128{high.mantissa} * i, high.exponent - unit);
    const int128 magnitude = sum < 0 ? -sum : sum;
    const int shift = 126 - bit_length(static_cast<uint128>(magnitude));
    const int128 dividend = magnitude << shift;
    const int128 quotient = (dividend / bins) | (dividend % bins != 0 ? 1 : 0);
    return nearest_double(sum < 0 ? -quotient : quotient, unit - shift);
}

/// Whether low * (bins - i) + high * i is exact in doubles for every i, as it is for bounds with
/// few digits. One division then gives the correctly rounded edge.
inline bool has_exact_sums(unpacked_double low, unpacked_double high, std::size_t bins) {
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
}

// In a loop, some flags let the compiler multiply by the reciprocal in place of dividing. Clang has
// no macro that reveals -freciprocal-math.
#if defined(__FAST_MATH__) || defined(__RECIPROCAL_MATH__) || defined(__clang__)
#define ASSAY_LOOPS_DIVIDE_EXACTLY false
#else
#define ASSAY_LOOPS_DIVIDE_EXACTLY true
#endif

/// Linear edges, each the double nearest its exact value. `low` may exceed `high`.
inline std::vector<double> make_edges(linear /*spacing*/, std::size_t bins, double low,
                                      double high) {
    std::vector<double> edges(bins + 1, low);
    edges[bins] = high;
    const unpacked_double first = unpack(low);
    const unpacked_double last = unpack(high);
    const auto count = static_cast<std::int64_t>(bins);
    if (ASSAY_LOOPS_DIVIDE_EXACTLY && has_exact_sums(first, last, bins)) {
        const auto n = static_cast<double>(count);
        double* const edge = edges.data();
        for (std::int32_t i = 1; i < static_cast<std::int32_t>(count); ++i) {
            edge[i] = (low * n + (high - low) * i) / n;
        }
        return edges;
    }

    // Steps from edge to edge in fixed point, with the larger bound scaled to 126 bits. The error
    // stays under 2^25 units, so the top 64 bits decide the rounding, unless the edge is near a tie
    // or near zero. Those edges are computed exactly instead.
    const int unit = std::max(first.exponent, last.exponent) - 73;
    const int deepest = std::min(31, unit + 127 + 1022);  // subnormals round at another bit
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

/// The ratio of each logarithmic edge to the one before.
inline wide_float log_edge_ratio(std::size_t bins, double low, double high) {
    const int128 octaves = wide_log2(wide_float::of(high)) - wide_log2(wide_float::of(low));
    return wide_exp2(octaves / bins);
}

/// Logarithmic edges, for a positive `low`. Edge i is low * (high / low)^(i / bins), computed to 85
/// bits or more and then rounded. An edge whose exact value is a double, such as 100 between 1 and
/// 1000, is therefore that double.
inline std::vector<double> make_edges(logarithmic /*spacing*/, std::size_t bins, double low,
                                      double high) {
    std::vector<double> edges(bins + 1, low);
    edges[bins] = high;
    wide_float edge = wide_float::of(low);
    const wide_float ratio = log_edge_ratio(bins, low, high);
    for (std::size_t i = 1; i < bins; ++i) {
        edge = edge * ratio;
        edges[i] = edge.rounded();
    }
    return edges;
}

/// With more bins than this, the exponents in `is_below_log_edge` could overflow.
inline constexpr std::size_t most_bins_for_powers = std::size_t{1} << 20;

/// Whether `x`, a positive normal double, is less than the inner logarithmic edge with this index.
/// It agrees with `make_edges`, but takes time only for each binary digit of `bins`.
[[gnu::noinline]] inline bool is_below_log_edge(double x, std::size_t index, std::size_t bins,
                                                double low, double high) {
    const wide_float first = wide_float::of(low);
    const wide_float last = wide_float::of(high);
    const auto octaves = static_cast<std::size_t>(last.exponent - first.exponent) * index;
    if (first.mantissa == last.mantissa && octaves % bins == 0) {  // the edge is exactly a double
        return wide_float::of(x) <
               wide_float{first.mantissa, first.exponent + static_cast<int>(octaves / bins)};
    }
    // The edge rounds to more than x if it is past the midpoint between x and the next double.
    // Their powers are compared, since edge^bins is low^(bins - index) * high^index. A factor 2
    // that both exponents have is left out.
    wide_float midpoint = wide_float::of(x);
    midpoint.mantissa |= uint128{1} << 74;
    const int shared = std::countr_zero(index | bins);
    const std::size_t whole = bins >> shared;
    const std::size_t part = index >> shared;
    const std::array factors{wide_float{}, first, last, first * last};
    const auto factor_at = [&](int bit) {
        return factors[((whole - part) >> bit & 1) + 2 * (part >> bit & 1)];
    };
    const int top = bit_length(whole) - 1;
    wide_float of_midpoint = midpoint;
    wide_float of_edge = factor_at(top);
    for (int bit = top - 1; bit >= 0; --bit) {
        of_midpoint = of_midpoint * of_midpoint;
        if ((whole >> bit & 1) != 0) {
            of_midpoint = of_midpoint * midpoint;
        }
        of_edge = of_edge * of_edge * factor_at(bit);
    }
    // `make_edges` has 85 correct bits, so it rounds to the same side unless the two share 79.
    const wide_float slack{wide_float::one + (uint128{whole} << 48)};
    const bool is_past = of_midpoint < of_edge;
    if (is_past ? of_midpoint * slack < of_edge : of_edge * slack < of_midpoint) {
        return is_past;
    }
    wide_float edge = first;
    const wide_float ratio = log_edge_ratio(bins, low, high);
    for (std::size_t i = 0; i < index; ++i) {
        edge = edge * ratio;
    }
    return x < edge.rounded();
}

/// The edges of a user's spacing: `inverse` of the linear edges between the mapped bounds. An edge
/// that is out of order by a rounding error is clamped. Throws `assay::error` if it is out by more,
/// or if the mapping gives a value that is not finite.
template <mapped_spacing Spacing>
std::vector<double> make_edges(const Spacing& spacing, std::size_t bins, double low, double high) {
    const double from = spacing.forward(low);
    const double to = spacing.forward(high);
    if (!is_finite_value(from) || !is_finite_value(to)) {
        fail("histogram: the spacing maps the bounds ", low, " and ", high, " to ", from, " and ",
             to, ", but both must be finite");
    }
    std::vector<double> edges = make_edges(linear{}, bins, from, to);
    // The slack allows for the rounding errors of a mapping that is computed in float.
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

#undef ASSAY_LOOPS_DIVIDE_EXACTLY
