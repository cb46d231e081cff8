#pragma once

// Compares a histogram with a binary search of its published edges. Shares no code with the
// library.

#include <cmath>

#include "common.hpp"

namespace support {

template <class Histogram, class T = typename Histogram::value_type>
counts search_edges(const Histogram& h, std::span<const T> values) {
    const std::span<const double> edges = h.edges();
    counts slots(h.bins() + 3);
    for (const T value : values) {
        const auto wide = static_cast<long double>(value);
        const long double x = h.options().abs ? std::fabs(wide) : wide;
        if (std::isnan(x)) {
            ++slots.back();
        } else if (h.options().include_high && x == edges.back()) {
            ++slots[h.bins()];
        } else {
            ++slots[static_cast<std::size_t>(std::upper_bound(edges.begin(), edges.end(), x) -
                                             edges.begin())];
        }
    }
    return slots;
}

template <class Histogram, class Backend, class T = typename Histogram::value_type>
void check_against_search(Histogram h, const Backend& exec, std::span<const T> values) {
    h.add(exec, values);
    REQUIRE(slots_of(h) == search_edges(h, values));
}

/// The value of T that is `steps` places from the one nearest `x`, as far as T reaches.
template <class T>
T neighbour(long double x, int steps) {
    using limits = std::numeric_limits<T>;
    [[maybe_unused]] const auto bounded = [](auto v) {
        return static_cast<T>(std::clamp<long double>(v, limits::lowest(), limits::max()));
    };
    if constexpr (std::is_integral_v<T>) {
        return bounded(std::rint(x) + steps);
    } else if constexpr (assay::half_element<T>) {
        const T near =
            static_cast<double>(std::clamp<long double>(x, limits::lowest(), limits::max()));
        const int outward = std::signbit(near) ? -steps : steps;
        return T::from_bits(
            static_cast<std::uint16_t>(near.bits() + (near == 0 ? std::abs(steps) : outward)));
    } else {
        return steps == 0 ? bounded(x) : std::nextafter(bounded(x), steps < 0 ? -inf<T> : inf<T>);
    }
}

template <class T>
std::vector<T> special_values() {
    using limits = std::numeric_limits<T>;
    if constexpr (std::is_integral_v<T>) {
        return {0, 1, static_cast<T>(-1), limits::min(), limits::min() + 1, limits::max()};
    } else {
        return {0,
                -T{0},
                quiet_nan<T>,
                -quiet_nan<T>,
                inf<T>,
                -inf<T>,
                limits::max(),
                limits::lowest(),
                limits::min(),
                -limits::min(),
                limits::denorm_min(),
                -limits::denorm_min(),
                limits::signaling_NaN()};
    }
}

/// Each side of the edges is counted apart, so that an error one way cannot hide one the other way.
template <class Histogram, class T = typename Histogram::value_type>
void check_around_edges(const Histogram& h, engine& random) {
    // A histogram that has not been asked for its edges counts a few values without making them.
    const Histogram fresh = h;  // NOLINT(*-unnecessary-copy-initialization)
    const std::span<const double> edges = h.edges();
    INFO(h.bins(), " bins over ", edges.front(), ", ", edges.back(), "; abs ", h.options().abs,
         ", include_high ", h.options().include_high);
    std::vector<std::vector<T>> groups{any_values<T>(random, 200)};
    for (const int steps : {-1, 0, 1}) {
        std::vector<T>& group = groups.emplace_back();
        for (const double edge : edges) {
            group.push_back(neighbour<T>(edge, steps));
            group.push_back(neighbour<T>(-edge, -steps));
        }
    }
    // Values at every distance from an edge, where an estimate stops being in doubt.
    std::vector<T>& near = groups.emplace_back();
    for (std::size_t i = 0; i < 2000; ++i) {
        const std::size_t bin = random() % h.bins();
        const long double share = std::exp2(between(random, -24, 0));
        const long double weight = i % 2 == 0 ? share : 1 - share;
        near.push_back(neighbour<T>(edges[bin] * (1 - weight) + edges[bin + 1] * weight, 0));
    }
    for (const std::vector<T>& group : groups) {
        check_against_search(h, vectors(), std::span{group});
        check_against_search(h, assay::scalar{}, std::span{group});
        if constexpr (assay::detail::even_spacing<typename Histogram::spacing_type>) {
            const std::size_t most = 4 * h.bins() + 100;
            for (std::size_t first = 0; first < group.size(); first += most) {
                const auto few =
                    std::span{group}.subspan(first, std::min(most, group.size() - first));
                REQUIRE(slots_of(Histogram{fresh}.add(vectors(), few)) == search_edges(h, few));
            }
        }
    }
    if (h.bins() <= 4096) {
        // Alone, a value gets no help from a neighbour that is in doubt.
        Histogram sum = h;
        const std::vector<T> specials = special_values<T>();
        for (const T value : near) {
            sum.add(vectors(), std::vector<T>(16, value));
        }
        counts expected = search_edges(h, std::span<const T>{near});
        std::ranges::for_each(expected, [](std::uint64_t& count) { count *= 16; });
        REQUIRE(slots_of(sum) == expected);
        for (const T& value : specials) {
            check_against_search(h, vectors(), std::span{&value, 1});
            check_against_search(fresh, vectors(), std::span{&value, 1});
        }
    }
}

}  // namespace support
