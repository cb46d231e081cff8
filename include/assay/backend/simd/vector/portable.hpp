#pragma once

// Portable forms of the vector operations that xsimd lacks. They define what intrinsics.hpp must
// compute, and are used wherever it has no faster form.

#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <assay/backend/simd/vector/lanes.hpp>

namespace assay::detail::inline ASSAY_TARGET::portable {

/// The vector whose lane `i` is `lane(i)`, converted to V.
template <class V, class F>
lanes<V> generate(F lane) {
    std::array<V, lane_count> values{};
    for (std::size_t i = 0; i < lane_count; ++i) {
        values[i] = static_cast<V>(lane(i));  // NOLINT(*-signed-char-misuse): numbers, not text
    }
    return same_bits<lanes<V>>(values);
}

/// Loads `lane_count` integers of the 8-bit or 16-bit type T and extends them to 32 bits, with
/// their sign if T is signed.
template <class T>
words load_extended(const void* from) {
    std::array<T, lane_count> values{};
    std::memcpy(values.data(), from, sizeof values);
    return generate<std::int32_t>([&](std::size_t i) { return values[i]; });
}

/// Packs the high 16 bits of every lane of the pair into one register, in order.
inline words top_halves(const batch_pair<std::int32_t>& x) {
    const auto halves = same_bits<std::array<std::uint16_t, 4 * lane_count>>(x);
    std::array<std::uint16_t, 2 * lane_count> tops{};
    for (std::size_t i = 0; i < tops.size(); ++i) {
        tops[i] = halves[2 * i + 1];
    }
    return load<std::int32_t>(tops.data());
}

/// Converts the float16 in the low 16 bits of each lane to a float; the high bits must be 0. No
/// step involves a subnormal float, so flush-to-zero cannot affect it.
inline batch<float> float16_to_floats(const words& bits) {
    const words magnitude = bits & words(0x7fff);
    const words all_ones = (magnitude + 0x400) << 16 >> 31;
    const words subnormal = (magnitude - 0x400) >> 31;
    const words rebias(112 << 23);
    const words normal = (magnitude << 13) + rebias + (rebias & all_ones);
    const words tiny = as<std::int32_t>(xsimd::to_float(magnitude) * 0x1p-24F);
    return as<float>((tiny & subnormal) | (normal & ~subnormal) | (bits ^ magnitude) << 16);
}

/// Rounds floats down to float16, and returns the bits in the low half of each lane. The floats
/// must lie within the finite range of float16.
inline words floats_to_float16(const batch<float>& x) {
    const words negative = as<std::int32_t>(x) >> 31;
    const words magnitude = as<std::int32_t>(x) & words(0x7fffffff);
    const words subnormal = (magnitude - (113 << 23)) >> 31;
    const words normal = (magnitude - (112 << 23) + (negative & words(0x1fff))) >> 13;
    const batch<float> units = as<float>(magnitude & subnormal) * 0x1p24F;
    const words whole = xsimd::to_int(units);
    const words inexact =
        (as<std::int32_t>(xsimd::to_float(whole)) - as<std::int32_t>(units)) >> 31;
    return (whole - (inexact & negative)) | (normal & ~subnormal) | (negative & words(0x8000));
}

/// Does the same, but rounds to nearest, with ties to even. Adding 1/2 to a tiny magnitude rounds
/// it to a multiple of 2^-24, which is the step of a subnormal float16.
inline words floats_to_nearest_float16(const batch<float>& x) {
    const words magnitude = as<std::int32_t>(x) & words(0x7fffffff);
    const words subnormal = (magnitude - (113 << 23)) >> 31;
    const words normal = (magnitude - (112 << 23) + 0xfff + ((magnitude >> 13) & words(1))) >> 13;
    const words tiny = as<std::int32_t>(as<float>(magnitude) + 0.5F) - (126 << 23);
    return (tiny & subnormal) | (normal & ~subnormal) |
           ((as<std::int32_t>(x) >> 16) & words(0x8000));
}

/// Converts floats or 32-bit integers to doubles, which is exact.
template <class V>
    requires(sizeof(V) == 4)
batch_pair<double> widen(const batch<V>& x) {
    return generate<double>([values = to_array(x)](std::size_t i) { return values[i]; });
}

/// The high 32 bits of each 64-bit lane.
template <class V>
words high_words(const batch_pair<V>& x) {
    const auto values = same_bits<std::array<std::int64_t, lane_count>>(x);
    return generate<std::int32_t>([&](std::size_t i) { return values[i] >> 32; });
}

/// The low 32 bits of each 64-bit lane.
template <class V>
words low_words(const batch_pair<V>& x) {
    const auto values = same_bits<std::array<std::int64_t, lane_count>>(x);
    return generate<std::int32_t>([&](std::size_t i) { return values[i]; });
}

/// The mask of a < b for 64-bit lanes, in the form that selects among 32-bit lanes.
template <class V>
word_mask less(const batch_pair<V>& a, const batch_pair<V>& b) {
    const auto left = same_bits<std::array<V, lane_count>>(a);
    const auto right = same_bits<std::array<V, lane_count>>(b);
    return generate<std::int32_t>([&](std::size_t i) { return left[i] < right[i]; }) != words(0);
}

/// Loads `table[index[i]]` into lane `i`. Every index must lie within the table.
template <class V>
lanes<V> gather(const V* table, const words& index) {
    return generate<V>([&, at = to_array(index)](std::size_t i) { return table[at[i]]; });
}

/// Stores the lanes of `x` in which `mask` is set one after another, and returns their number. It
/// may overwrite a whole register's worth of memory. The lanes have 32 or 64 bits.
template <class V>
std::size_t store_where(const typename batch<V>::batch_bool_type& mask, const batch<V>& x,
                        void* to) {
    const auto steps = to_array(xsimd::select(mask, batch<V>(1), batch<V>(0)));
    const auto values = to_array(x);
    std::size_t stored = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < values.size(); ++i) {
        std::memcpy(static_cast<V*>(to) + stored, &values[i], sizeof(V));
        stored += static_cast<std::size_t>(steps[i]);
    }
    return stored;
}

/// Multiplies the low 32 bits of each lane of `a` and `b`, giving the full 64-bit products.
inline batch<std::uint64_t> multiply_low_halves(const batch<std::uint64_t>& a,
                                                const batch<std::uint64_t>& b) {
    const batch<std::uint64_t> half(0xffffffffU);
    return (a & half) * (b & half);
}

/// Multiplies the 16-bit lanes of `a` and `b`, and adds the two products within each word. The sums
/// may wrap.
inline words paired_products(const batch<std::int16_t>& a, const batch<std::int16_t>& b) {
    const words x = as<std::int32_t>(a);
    const words y = as<std::int32_t>(b);
    return wrapping_sum((x >> 16) * (y >> 16), (x << 16 >> 16) * (y << 16 >> 16));
}

/// Exchanges the high and low 32 bits of each lane.
inline wide_words swap_halves(const wide_words& x) { return (x >> 32) | (x << 32); }

/// The 64-bit lane at `index` in the order 0, 2, 4, ..., 1, 3, 5, ...
constexpr std::size_t interleaved_lane(std::size_t index) {
    constexpr std::size_t half = wide_words::size / 2;
    return index % half * 2 + index / half;
}

/// Moves lane `i` to `interleaved_lane(i)`. Applied to the inputs of `interleave_low_words`, this
/// makes its output follow the original order of the lanes.
inline wide_words for_interleaving(const wide_words& x) {
    std::array<std::uint64_t, wide_words::size> moved{};
    for (std::size_t i = 0; i < moved.size(); ++i) {
        moved[interleaved_lane(i)] = to_array(x)[i];
    }
    return load<std::uint64_t>(moved.data());
}

/// Takes one lane of each of the four vectors at a time, and lists their low 32 bits. The lanes are
/// taken in the order of `interleaved_lane`, so that on x86 no word crosses a 128-bit boundary.
inline batch_pair<std::uint64_t> interleave_low_words(const std::array<wide_words, 4>& x) {
    std::array<std::uint32_t, 2 * lane_count> values{};
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = static_cast<std::uint32_t>(to_array(x[i % 4])[interleaved_lane(i / 4)]);
    }
    return same_bits<batch_pair<std::uint64_t>>(values);
}

/// Converts x >> 11 to a double, exactly. The high 32 bits and the next 21 are each written into
/// the fraction of a power of two, and the two powers are then subtracted.
inline batch<double> top_53_bits(const wide_words& x) {
    const auto in_fraction_of = [](double power, const wide_words& part) {
        return as<double>(part | wide_words(std::bit_cast<std::uint64_t>(power)));
    };
    const batch<double> high = in_fraction_of(0x1p73, x >> 32) - (0x1p73 + 0x1p52);
    return high + in_fraction_of(0x1p52, (x >> 11) & wide_words(0x1fffffU));
}

/// Returns each lane's square root, exactly rounded. On NEON, xsimd's is an estimate for floats.
template <std::floating_point V>
batch<V> square_root(const batch<V>& x) {
    auto values = to_array(x);
    for (V& value : values) {
        value = std::sqrt(value);
    }
    return load<V>(values.data());
}

}  // namespace assay::detail::inline ASSAY_TARGET::portable
