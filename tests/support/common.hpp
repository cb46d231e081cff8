#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <random>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <doctest/doctest.h>

// Graphs and monitors are left out, so that a change to them rebuilds only their own tests.
#include <assay/adapt/owned.hpp>
#include <assay/calibrate.hpp>
#include <assay/gather.hpp>
#include <assay/sample.hpp>
#include <assay/summary.hpp>

#ifndef __CUDACC__
#include <assay/backend/simd.hpp>
#endif

#include "text.hpp"

#define BACKENDS assay::scalar, decltype(support::vectors())

template <class T>
struct doctest::StringMaker<std::vector<T>> {
    static String convert(const std::vector<T>& values) {
        String text = "{";
        for (std::size_t i = 0; i < std::min<std::size_t>(values.size(), 40); ++i) {
            text += toString(values[i]) + " ";
        }
        return text + "}";
    }
};

namespace support {

/// The vector backend that this program tests. Where `assay::dispatch` is linked, the environment
/// variable ASSAY_TEST_ISA can name its instruction set. If the processor lacks that, the program
/// ends with the status of a skip.
#ifdef ASSAY_HAS_DISPATCH
inline assay::dispatch vectors(int threads = 1) {
    static const assay::isa limit = [] {
        const char* const wanted = std::getenv("ASSAY_TEST_ISA");  // NOLINT(concurrency-mt-unsafe)
        for (const auto each : {assay::isa::avx512, assay::isa::avx2, assay::isa::baseline}) {
            if (wanted == nullptr ||
                assay::dispatch{.limit = each}.name().find(wanted) != std::string::npos) {
                return each;
            }
        }
        std::exit(77);  // NOLINT(concurrency-mt-unsafe)
    }();
    return {threads, limit};
}
#elif !defined(__CUDACC__)
inline assay::simd vectors(int threads = 1) { return {threads}; }
#endif

using counts = std::vector<std::uint64_t>;
using doubles = std::vector<double>;
using engine = std::mt19937_64;

template <class T>
inline constexpr T quiet_nan = std::numeric_limits<T>::quiet_NaN();
template <class T>
inline constexpr T inf = std::numeric_limits<T>::infinity();
template <class T>
inline constexpr T greatest = std::numeric_limits<T>::max();

// The tests' own arithmetic is in long double, which must hold every element exactly.
static_assert(std::numeric_limits<long double>::digits >= 64);

template <class Range>
auto to_vector(const Range& range) {
    return std::vector<std::ranges::range_value_t<Range>>(range.begin(), range.end());
}

/// Underflow, the bins, overflow, NaN.
template <class Histogram>
counts slots_of(const Histogram& h) {
    counts slots(h.bins() + 3);
    slots.front() = h.underflow();
    std::ranges::copy(h.counts(), slots.begin() + 1);
    slots[h.bins() + 1] = h.overflow();
    slots.back() = h.nan();
    return slots;
}

/// What a histogram knows besides its counts, as bits.
template <class Histogram>
counts facts_of(const Histogram& h) {
    return {h.knows_values(), h.zeros(), std::bit_cast<std::uint64_t>(h.min()),
            std::bit_cast<std::uint64_t>(h.max())};
}

/// In [low, high), the same under every standard library.
inline double between(engine& random, double low, double high) {
    const double share = static_cast<double>(random() >> 11) * 0x1p-53;
    return low * (1 - share) + high * share;
}

/// Any bit pattern, so NaNs, subnormals and extremes too.
template <class T>
T any_value(engine& random) {
    if constexpr (std::is_same_v<T, float>) {
        return std::bit_cast<float>(static_cast<std::uint32_t>(random()));
    } else if constexpr (std::is_same_v<T, double>) {
        return std::bit_cast<double>(random());
    } else if constexpr (assay::half_element<T>) {
        return T::from_bits(static_cast<std::uint16_t>(random()));
    } else {
        return static_cast<T>(random());
    }
}

template <class T>
std::vector<T> any_values(engine& random, std::size_t size) {
    std::vector<T> values(size);
    std::generate(values.begin(), values.end(), [&] { return any_value<T>(random); });
    return values;
}

template <assay::half_element T>
std::vector<T> all_patterns() {
    std::vector<T> values(65536);
    std::ranges::generate(values,
                          [bits = std::uint16_t{0}]() mutable { return T::from_bits(bits++); });
    return values;
}

template <class T>
std::vector<T> values_between(engine& random, std::size_t size, double low, double high) {
    std::vector<T> values(size);
    std::generate(values.begin(), values.end(),
                  [&] { return static_cast<T>(between(random, low, high)); });
    return values;
}

}  // namespace support
