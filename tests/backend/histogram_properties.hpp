#pragma once

// The histogram properties that hold for every element type.

#include <array>
#include <utility>

#include "../support/bin_oracle.hpp"

namespace support {

inline assay::histogram_options any_options(engine& random) {
    return {.include_high = random() % 2 == 0, .abs = random() % 3 == 0};
}

inline std::size_t any_bins(engine& random) {
    return static_cast<std::size_t>(std::exp2(between(random, 0, 10)));
}

/// Everyday bounds, those at the ends of the types, and those too narrow for their bins.
inline std::vector<std::pair<double, double>> bounds_to_try(engine& random) {
    constexpr double most = greatest<double>;
    std::vector<std::pair<double, double>> bounds{{-4, 4},
                                                  {0, 1},
                                                  {-5, 10},
                                                  {0, 49},
                                                  {-128, 128},
                                                  {0, 255},
                                                  {0.7, 1.7},
                                                  {1e-3, 1e3},
                                                  {1e-24, 9},
                                                  {-3e38, 3e38},
                                                  {1, 1e39},
                                                  {-most, most},
                                                  {5e-324, most},
                                                  {5e-324, 1e-320},
                                                  {-1e-44, 1e-43},
                                                  {1e-41, 1e-36},
                                                  {1, 1 + 1e-15},
                                                  {1, 1.0001},
                                                  {1000, 1000.02},
                                                  {-0x1p31, 0x1p31},
                                                  {1, 0x1p32},
                                                  {-0x1p63, 0x1p63},
                                                  {1, 0x1p64},
                                                  {1e30, 1e31},
                                                  {-1e31, -1e30},
                                                  {0x1p62, 0x1p62 + 4096},
                                                  {0x1p31 - 9, 0x1p31 + 9},
                                                  {1.5e15, 1.6e15},
                                                  {-1e-300, 1},
                                                  {0x1p24 - 256, 0x1p24},
                                                  {0x1p24 - 255, 0x1p24 + 1},
                                                  {-0x1p-92, 0},
                                                  {-0x1p107, 0x1p107},
                                                  {-0x1p-140, 0x1p-140}};
    for (int i = 0; i < 30; ++i) {
        const double size = std::exp2(between(random, -10, i % 2 == 0 ? 16 : 66));
        const double low = between(random, -size, size);
        bounds.emplace_back(low, low + size * std::exp2(between(random, i % 3 == 0 ? -30 : -1, 2)));
    }
    return bounds;
}

template <class T>
void check_every_spacing() {
    engine random{1};
    for (const auto& [low, high] : bounds_to_try(random)) {
        check_around_edges(assay::histogram<T>{256, low, high, any_options(random)}, random);
        for (const std::size_t bins : {std::size_t{1}, std::size_t{49}, any_bins(random)}) {
            check_around_edges(assay::histogram<T>{bins, low, high, any_options(random)}, random);
            if (low > 0) {
                check_around_edges(
                    assay::histogram<T, assay::logarithmic>{bins, low, high, any_options(random)},
                    random);
            }
        }
        doubles edges{low, low, high};  // one repeat, and edges that crowd towards `low`
        for (std::size_t i = any_bins(random); i > 0; --i) {
            const double share = std::pow(between(random, 0, 1), low > 0 ? 8 : 1);
            edges.push_back(std::clamp(low * (1 - share) + high * share, low, high));
        }
        std::ranges::sort(edges);
        check_around_edges(assay::histogram<T, assay::irregular>{edges, any_options(random)},
                           random);
    }
}

template <class T>
void check_every_length_and_alignment() {
    engine random{2};
    std::vector<T> values = values_between<T>(random, 700, 0, 127);
    std::ranges::copy(special_values<T>(), values.begin() + 5);
    const assay::histogram<T> linear{37, 3, 120};
    const assay::histogram<T, assay::logarithmic> logarithmic{37, 3, 120};
    const assay::histogram<T, assay::irregular> irregular{doubles{1, 2, 4, 50, 51, 120}};
    for (std::size_t start = 0; start <= 64 / sizeof(T); ++start) {
        for (std::size_t size = 0; size < 600; size += size < 70 || start < 2 ? 1 : 61) {
            const std::span<const T> part{values.data() + start, size};
            check_against_search(linear, vectors(), part);
            check_against_search(logarithmic, vectors(), part);
            check_against_search(irregular, vectors(), part);
        }
    }
}

/// Long enough for copied counters, pairs, tables of values and threads, and for 16-bit counters to
/// wrap.
template <class T>
void check_long_inputs() {
    engine random{3};
    std::vector<T> spread = any_values<T>(random, 600'011);
    // Stretches of equal values, with and without another among them, change how they are counted.
    for (std::size_t start = 50'000; start < 200'000; start += 9001) {
        std::fill_n(&spread[start], 5000, any_value<T>(random));
        spread[start + 4000 + start % 64] = any_value<T>(random);
    }
    const std::vector<T> constant(2'200'003, T{64});
    for (const auto* values : {&std::as_const(spread), &constant}) {
        const std::span<const T> all{*values};
        for (const bool abs : {false, true}) {
            const auto exec = vectors(abs ? 2 : 1);
            check_against_search(assay::histogram<T>{100, -100.5, 20000, {abs, abs}}, exec, all);
            check_against_search(assay::histogram<T>{abs ? 5 : 87, -9, 99, {abs, abs}}, exec, all);
            check_against_search(assay::histogram<T>{300, -128, 127, {!abs, abs}}, exec, all);
        }
        check_against_search(assay::histogram<T, assay::logarithmic>{9000, 1, 1e9}, vectors(3),
                             all);
    }
}

}  // namespace support

#define HISTOGRAM_PROPERTIES(...)                                                     \
    TEST_CASE_TEMPLATE("histograms equal a binary search", T, __VA_ARGS__) {          \
        SUBCASE("on both sides of every edge") { support::check_every_spacing<T>(); } \
        SUBCASE("at every length and alignment") {                                    \
            support::check_every_length_and_alignment<T>();                           \
        }                                                                             \
        SUBCASE("for long inputs") { support::check_long_inputs<T>(); }               \
    }
