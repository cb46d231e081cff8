#pragma once

// The operations that xsimd lacks, lane by lane. They define what intrinsics.hpp must compute, and
// stand in for it on other processors.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <assay/backend/simd/vector/lanes.hpp>

namespace assay::detail::inline ASSAY_TARGET::portable {

template <class V, class F>
lanes<V> generate(F lane) {
    std::array<V, lane_count> values{};
    for (std::size_t i = 0; i < lane_count; ++i) {
        values[i] = static_cast<V>(lane(i));  // NOLINT(*-signed-char-misuse): numbers, not text
    }
    return std::bit_cast<lanes<V>>(values);
}

/// 8-bit or 16-bit integers of type T, sign-extended if that is signed.
template <class T>
words load_extended(const void* from) {
    std::array<T, lane_count> values{};
    std::memcpy(values.data(), from, sizeof values);
    return generate<std::int32_t>([&](std::size_t i) { return values[i]; });
}

/// The high 16 bits of each lane of both, in one register.
inline words top_halves(const batch_pair<std::int32_t>& x) {
    const auto halves = std::bit_cast<std::array<std::uint16_t, 4 * lane_count>>(x);
    std::array<std::uint16_t, 2 * lane_count> tops{};
    for (std::size_t i = 0; i < tops.size(); ++i) {
        tops[i] = halves[2 * i + 1];
    }
    return load<std::int32_t>(tops.data());
}

/// The floats for the float16s in the low halves of the lanes, without a subnormal on the way.
inline batch<float> float16_to_floats(const words& bits) {
    const words magnitude = bits & words(0x7fff);
    const words all_ones = (magnitude + 0x400) << 16 >> 31;
    const words subnormal = (magnitude - 0x400) >> 31;
    const words rebias(112 << 23);
    const words normal = (magnitude << 13) + rebias + (rebias & all_ones);
    const words tiny = as<std::int32_t>(xsimd::to_float(magnitude) * 0x1p-24F);
    return as<float>((tiny & subnormal) | (normal & ~subnormal) | (bits ^ magnitude) << 16);
}

/// Rounds floats in the range of float16 down to it, in the low halves of the lanes.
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

template <class V>
    requires(sizeof(V) == 4)
batch_pair<double> widen(const batch<V>& x) {
    return generate<double>([values = to_array(x)](std::size_t i) { return values[i]; });
}

template <class V>
words high_words(const batch_pair<V>& x) {
    const auto values = std::bit_cast<std::array<std::int64_t, lane_count>>(x);
    return generate<std::int32_t>([&](std::size_t i) { return values[i] >> 32; });
}

template <class V>
words low_words(const batch_pair<V>& x) {
    const auto values = std::bit_cast<std::array<std::int64_t, lane_count>>(x);
    return generate<std::int32_t>([&](std::size_t i) { return values[i]; });
}

template <class V>
word_mask less(const batch_pair<V>& a, const batch_pair<V>& b) {
    const auto left = std::bit_cast<std::array<V, lane_count>>(a);
    const auto right = std::bit_cast<std::array<V, lane_count>>(b);
    return generate<std::int32_t>([&](std::size_t i) { return left[i] < right[i]; }) != words(0);
}

template <class V>
lanes<V> gather(const V* table, const words& index) {
    return generate<V>([&, at = to_array(index)](std::size_t i) { return table[at[i]]; });
}

/// The 64-bit products of the low halves of each 64-bit lane.
inline batch<std::uint64_t> multiply_low_halves(const batch<std::uint64_t>& a,
                                                const batch<std::uint64_t>& b) {
    const batch<std::uint64_t> half(0xffffffffU);
    return (a & half) * (b & half);
}

inline wide_words swap_halves(const wide_words& x) { return (x >> 32) | (x << 32); }

/// The even 64-bit lanes first, then the odd ones.
constexpr std::size_t interleaved_lane(std::size_t index) {
    constexpr std::size_t half = wide_words::size / 2;
    return index % half * 2 + index / half;
}

/// Moves lanes to where `interleave_low_words` takes them from, so that they come out in order.
inline wide_words for_interleaving(const wide_words& x) {
    std::array<std::uint64_t, wide_words::size> moved{};
    for (std::size_t i = 0; i < moved.size(); ++i) {
        moved[interleaved_lane(i)] = to_array(x)[i];
    }
    return load<std::uint64_t>(moved.data());
}

/// The low words of all four, lane after lane, in an order that crosses no 128-bit boundary.
inline batch_pair<std::uint64_t> interleave_low_words(const std::array<wide_words, 4>& x) {
    std::array<std::uint32_t, 2 * lane_count> values{};
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = static_cast<std::uint32_t>(to_array(x[i % 4])[interleaved_lane(i / 4)]);
    }
    return std::bit_cast<batch_pair<std::uint64_t>>(values);
}

/// x >> 11, exactly. Each part becomes the fraction of a power of two, which is then taken away.
inline batch<double> top_53_bits(const wide_words& x) {
    const auto beneath = [](double power, const wide_words& part) {
        return as<double>(part | wide_words(std::bit_cast<std::uint64_t>(power)));
    };
    const batch<double> high = beneath(0x1p73, x >> 32) - (0x1p73 + 0x1p52);
    return high + beneath(0x1p52, (x >> 11) & wide_words(0x1fffffU));
}

}  // namespace assay::detail::inline ASSAY_TARGET::portable
