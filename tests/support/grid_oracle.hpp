#pragma once

// The edges that a streaming histogram must have, by trying one grid after another on all the
// values. Shares no code with the library.

#include "bin_oracle.hpp"

namespace support {

inline double double_below(long double x) {
    const auto near = static_cast<double>(x);
    return near > x ? std::nextafter(near, -inf<double>) : near;
}

inline doubles linear_grid(double least, double most, std::size_t bins) {
    const double largest = std::max({-least, most, std::numeric_limits<double>::min()});
    long double width = std::ldexp(1.0L, std::ilogb(largest) - 52);
    while (std::floor(most / width) - std::floor(least / width) >= bins) {
        width *= 2;
    }
    doubles edges;
    for (std::int64_t cell = std::llround(std::floor(least / width)); (cell - 1) * width <= most;
         ++cell) {
        const long double edge = cell * width;
        edges.push_back(static_cast<double>(
            std::clamp<long double>(edge, -greatest<double>, greatest<double>)));
    }
    return edges;
}

inline doubles logarithmic_grid(double least, double most, std::size_t bins) {
    const auto low = std::bit_cast<std::uint64_t>(least);
    const auto high = std::bit_cast<std::uint64_t>(most);
    std::uint64_t step = 1;
    while (high / step - low / step >= bins) {
        step *= 2;
    }
    doubles edges;
    for (std::uint64_t cell = low / step; cell <= high / step + 1; ++cell) {
        edges.push_back(std::bit_cast<double>(std::clamp<std::uint64_t>(
            cell * step, 1, std::bit_cast<std::uint64_t>(greatest<double>))));
    }
    return edges;
}

/// Checks a histogram's exact range and zeros.
template <class Histogram, class T>
void check_facts(const Histogram& h, const std::vector<T>& values) {
    double least = quiet_nan<double>;
    double most = least;
    double zeros = 0;
    for (const T value : values) {
        if (const auto x = static_cast<double>(value); std::isfinite(x)) {
            least = least <= x ? least : x;
            most = most >= x ? most : x;
            zeros += x == 0 ? 1 : 0;
        }
    }
    const doubles expected{least, most, zeros};
    const doubles got{h.min(), h.max(), static_cast<double>(h.zeros())};
    REQUIRE(h.knows_values());
    REQUIRE_MESSAGE(
        (got == expected || (std::isnan(expected[0]) && std::isnan(got[0]) && std::isnan(got[1]))),
        got, expected);
}

template <class Stream, class T>
void check_stream(const Stream& s, const std::vector<T>& values) {
    constexpr bool is_linear = std::is_same_v<typename Stream::spacing_type, assay::linear>;
    doubles binned;
    for (const T value : values) {
        const auto wide = static_cast<long double>(value);
        const long double x = s.options().abs ? std::fabs(wide) : wide;
        if (std::isfinite(x) && (is_linear || x > 0)) {
            binned.push_back(double_below(x));
        }
    }
    REQUIRE(s.total() == values.size());
    check_facts(s, values);
    if (binned.empty()) {
        REQUIRE(s.edges().empty());
        REQUIRE(s.underflow() + s.overflow() + s.nan() == values.size());
        return;
    }
    const auto [least, most] = std::ranges::minmax(binned);
    REQUIRE(to_vector(s.edges()) ==
            (is_linear ? linear_grid : logarithmic_grid)(least, most, s.most_bins()));
    REQUIRE(slots_of(s) == search_edges<Stream, T>(s, values));
}

}  // namespace support
