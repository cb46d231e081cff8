#pragma once

// The vector loops over the pairs of one block of two tensors. differences.hpp chooses among them.

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include <assay/backend/simd/summary/block_scan.hpp>
#include <assay/backend/simd/vector/values.hpp>
#include <assay/rules/summary/exact_numbers.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Contiguous elements of one side of a comparison.
struct compared_run {
    element_type type{};
    const void* values = nullptr;
    /// How many bytes after each element a scan prefetches.
    std::size_t ahead = tuning::prefetch_bytes;
};

/// Loads `lane_count` elements as doubles. Only 64-bit integers can be rounded.
template <class T>
batch_pair<double> load_doubles(const T* values) {
    if constexpr (std::same_as<T, double>) {
        return {load<double>(values), load<double>(values + lane_count / 2)};
    } else if constexpr (std::same_as<T, float>) {
        return load_widened(values);
    } else if constexpr (std::same_as<T, float16>) {
        return load_widened_float16(values);
    } else if constexpr (std::same_as<T, bfloat16>) {
        return load_widened_bfloat16(values);
    } else if constexpr (narrow_float<T>) {
        return widen(as<float>(load_bits(values)));
    } else {
        return integers_to_doubles<T>(load_bits(values));
    }
}

/// The result of the first pass over a block.
struct plain_differences {
    product_sums<double> sums;
    double greatest;
};

/// Scans `size` pairs, which is a multiple of `lane_count`.
template <class E, class G>
[[gnu::flatten, gnu::noinline]] plain_differences scan_pairs(const compared_run& first,
                                                             const compared_run& second,
                                                             std::size_t size) {
    const auto* const expected = static_cast<const E*>(first.values);
    const auto* const got = static_cast<const G*>(second.values);
    // Each half of a group has its own sums, so that the processor can work on both at once.
    using vector = batch<double>;
    const vector zero(0.0);
    std::array<vector, 4> low{zero, zero, zero, zero};
    std::array<vector, 4> high = low;
    vector greatest = zero;
    const auto add = [](std::array<vector, 4>& sums, const vector& e, const vector& g) {
        const vector error = g - e;
        sums = {xsimd::fma(e, e, sums[0]), xsimd::fma(g, g, sums[1]), xsimd::fma(e, g, sums[2]),
                xsimd::fma(error, error, sums[3])};
        return error;
    };
    for (std::size_t i = 0; i < size; i += lane_count) {
        prefetch_ahead<lane_count>(expected + i, first.ahead);
        prefetch_ahead<lane_count>(got + i, second.ahead);
        const batch_pair<double> e = load_doubles(expected + i);
        const batch_pair<double> g = load_doubles(got + i);
        greatest = xsimd::max(
            greatest, maximum_magnitude(add(low, e.first, g.first), add(high, e.second, g.second)));
    }
    return {{sum_of_lanes(low[0] + high[0]), sum_of_lanes(low[1] + high[1]),
             sum_of_lanes(low[2] + high[2]), sum_of_lanes(low[3] + high[3])},
            greatest_lane(greatest)};
}

/// Does what `scan_pairs` does for 8-bit integers that fill whole registers. The sums are exact.
template <class T>
[[gnu::flatten, gnu::noinline]] plain_differences scan_byte_pairs(const compared_run& first,
                                                                  const compared_run& second,
                                                                  std::size_t size) {
    static_assert(tuning::compared_block * 255 * 255 < 1U << 31, "the sums must fit a word");
    using bytes = batch<std::uint8_t>;
    using shorts = batch<std::conditional_t<std::is_signed_v<T>, std::int16_t, std::uint16_t>>;
    const auto* const expected = static_cast<const std::uint8_t*>(first.values);
    const auto* const got = static_cast<const std::uint8_t*>(second.values);
    // The bytes at even and at odd places, each extended to 16 bits.
    const auto split = [](const bytes& x) {
        const shorts both = as<typename shorts::value_type>(x);
        const shorts even = std::is_signed_v<T> ? both << 8 >> 8 : both & shorts(0xff);
        return batch_pair<std::int16_t>{as<std::int16_t>(even), as<std::int16_t>(both >> 8)};
    };
    const auto products = [](const batch_pair<std::int16_t>& a, const batch_pair<std::int16_t>& b) {
        return paired_products(a.first, b.first) + paired_products(a.second, b.second);
    };
    std::array<words, 3> sums{words(0), words(0), words(0)};
    bytes greatest(0);
    for (std::size_t i = 0; i < size; i += bytes::size) {
        prefetch_ahead<bytes::size>(expected + i, first.ahead);
        prefetch_ahead<bytes::size>(got + i, second.ahead);
        const bytes e = in_register(load<std::uint8_t>(expected + i));
        const bytes g = in_register(load<std::uint8_t>(got + i));
        const auto wide_e = split(e);
        const auto wide_g = split(g);
        sums = {sums[0] + products(wide_e, wide_e), sums[1] + products(wide_g, wide_g),
                sums[2] + products(wide_e, wide_g)};
        // Flipping the sign bits orders signed bytes as unsigned ones, for which SSE2 has `max`.
        const bytes flip(std::is_signed_v<T> ? 0x80 : 0);
        greatest =
            xsimd::max(greatest, xsimd::max(e ^ flip, g ^ flip) - xsimd::min(e ^ flip, g ^ flip));
    }
    const double squares_e = sum_of_lanes(sums[0]);
    const double squares_g = sum_of_lanes(sums[1]);
    const double both = sum_of_lanes(sums[2]);
    for (const int shift : {8, 16}) {
        greatest = xsimd::max(greatest, as<std::uint8_t>(as<std::uint32_t>(greatest) << shift));
    }
    return {
        {squares_e, squares_g, both, squares_e + squares_g - 2 * both},
        static_cast<double>(greatest_lane(as<std::int32_t>(as<std::uint32_t>(greatest) >> 24)))};
}

/// Converts `size` elements to doubles, and pads them with zeros to a multiple of `lane_count`.
template <class T>
[[gnu::flatten, gnu::noinline]] void convert_to_doubles(const void* from, std::size_t size,
                                                        double* to) {
    for_each_group<lane_count, true>(std::span{static_cast<const T*>(from), size}, T{},
                                     [&](const T* values) {
                                         const batch_pair<double> wide = load_doubles(values);
                                         store_anywhere(to, wide.first);
                                         store_anywhere(to + lane_count / 2, wide.second);
                                         to += lane_count;
                                     });
}

/// Copies `size` pairs of type T, which fill whole registers, to `cleared`, but with zeros for each
/// pair that has a NaN or an infinity. It counts such pairs in `found`.
template <class T>
[[gnu::flatten, gnu::noinline]] void clear_nonfinite(const void* expected, const void* got,
                                                     std::size_t size, std::array<void*, 2> cleared,
                                                     differences& found) {
    using layout = float_layout<T>;
    using lane = unsigned_of_size<sizeof(T)>;
    using bits = batch<lane>;
    constexpr int top = 8 * sizeof(T) - 1;
    // Each test leaves its answer in a lane's top bit. That needs no comparison, which SSE2 lacks
    // for 64 bits, and -ffast-math cannot remove it.
    const auto is_above = [](const bits& x, auto limit) {
        return (x & bits(lane{layout::magnitude})) +
               bits(static_cast<lane>(layout::magnitude - limit));
    };
    const bits zero(lane{0});
    bits bad = zero;
    bits mismatched = zero;
    for (std::size_t i = 0; i < size * sizeof(T); i += sizeof(bits)) {
        const bits e = in_register(load<lane>(static_cast<const std::byte*>(expected) + i));
        const bits g = in_register(load<lane>(static_cast<const std::byte*>(got) + i));
        const bits is_bad =
            (is_above(e, layout::infinity - 1) | is_above(g, layout::infinity - 1)) >> top;
        const bits are_nan = is_above(e, layout::infinity) & is_above(g, layout::infinity);
        const bits differ = (e ^ g) | (zero - (e ^ g));
        bad += is_bad;
        mismatched += is_bad & ((differ & ~are_nan) >> top);
        const bits kept = is_bad - bits(lane{1});
        store_anywhere(static_cast<std::byte*>(cleared[0]) + i, e & kept);
        store_anywhere(static_cast<std::byte*>(cleared[1]) + i, g & kept);
    }
    static_assert(tuning::compared_block < 1U << 16, "the counts must fit the narrowest lane");
    // Folding words adds their 16-bit halves separately, since no sum carries.
    const auto total = [](const bits& counts) -> std::uint64_t {
        if constexpr (sizeof(T) == 2) {
            const std::uint32_t both = sum_of_lanes(as<std::uint32_t>(counts));
            return (both & 0xffffU) + (both >> 16);
        } else {
            return sum_of_lanes(counts);
        }
    };
    found.finite -= total(bad);
    found.mismatches += total(mismatched);
}

}  // namespace assay::detail::inline ASSAY_TARGET
