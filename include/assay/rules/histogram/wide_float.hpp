#pragma once

// Floating-point arithmetic done with integers. Edges are computed with it, so that no compiler
// flag and no C library can change them.

#include <algorithm>
#include <bit>
#include <cstdint>

#include <assay/core/numbers.hpp>

namespace assay::detail {

/// A double as mantissa * 2^exponent, with |mantissa| in [2^52, 2^53) unless the value is zero.
struct unpacked_double {
    std::int64_t mantissa = 0;
    int exponent = 0;
};

/// Splits a finite double into its mantissa and exponent. Subnormals are normalised.
inline unpacked_double unpack(double x) {
    using layout = float_layout<double>;
    const std::int64_t bits = bits_of(x);
    const auto field = static_cast<int>((bits & layout::magnitude) >> layout::fraction_bits);
    const std::int64_t digits = (bits & layout::fraction) | (field > 0 ? layout::fraction + 1 : 0);
    const int shift = std::countl_zero(static_cast<std::uint64_t>(digits)) - 11;
    return {(bits < 0 ? -digits : digits) << shift, std::max(field, 1) - 1075 - shift};
}

/// The double nearest digits * 2^exponent, ties to even, or infinity if that overflows. `digits`
/// must have its top bit set, and also its lowest bit if any lower digits were cut off.
inline double nearest_double(std::uint64_t digits, int exponent, bool negative = false) {
    const int field = exponent + 63 + float_layout<double>::exponent_bias;
    const int dropped = 11 + std::max(1 - field, 0);  // subnormals keep fewer digits
    std::uint64_t bits = 0;
    if (field > 2046) {
        bits = float_layout<double>::infinity;
    } else if (dropped <= 64) {
        const std::uint64_t kept = (digits >> 1) >> (dropped - 1);
        const std::uint64_t rest = digits << (64 - dropped);
        const bool round_up = rest > (std::uint64_t{1} << 63) - (kept & 1);
        // The leading digit and a carry out of the fraction both add to the exponent field.
        bits =
            (static_cast<std::uint64_t>(std::max(field, 1) - 1) << 52) + kept + (round_up ? 1 : 0);
    }
    return std::bit_cast<double>(negative && bits != 0 ? bits | (std::uint64_t{1} << 63) : bits);
}

inline int bit_length(uint128 x) {
    const auto high = static_cast<std::uint64_t>(x >> 64);
    return high != 0 ? 128 - std::countl_zero(high)
                     : 64 - std::countl_zero(static_cast<std::uint64_t>(x));
}

/// Computes x * 2^shift, and sets the lowest bit (the sticky bit) if digits were shifted out.
/// Rounding the result at a higher bit then gives the same as rounding the exact value.
inline int128 shift_sticky(int128 x, int shift) {
    if (shift >= 0) {
        return x << shift;
    }
    const int right = std::min(-shift, 127);
    const int128 kept = x >> right;
    return kept | ((kept << right) != x ? 1 : 0);
}

/// The double nearest x * 2^exponent.
inline double nearest_double(int128 x, int exponent) {
    if (x == 0) {
        return 0;
    }
    const int128 magnitude = x < 0 ? -x : x;
    const int shift = 64 - bit_length(static_cast<uint128>(magnitude));
    return nearest_double(static_cast<std::uint64_t>(shift_sticky(magnitude, shift)),
                          exponent - shift, x < 0);
}

/// The top 128 bits of the 256-bit product. The result may be up to 2 too low.
inline uint128 multiply_high(uint128 a, uint128 b) {
    const auto a_low = static_cast<std::uint64_t>(a);
    const auto b_low = static_cast<std::uint64_t>(b);
    return (a >> 64) * (b >> 64) + (((a >> 64) * b_low) >> 64) + (((b >> 64) * a_low) >> 64);
}

/// A positive number with 128 binary digits: (mantissa / 2^127) * 2^exponent, where the first
/// factor is in [1, 2).
struct wide_float {
    static constexpr uint128 one = uint128{1} << 127;

    uint128 mantissa = one;
    int exponent = 0;

    /// Converts a positive, finite double exactly.
    static wide_float of(double x) {
        const unpacked_double parts = unpack(x);
        return {static_cast<uint128>(parts.mantissa) << 75, parts.exponent + 52};
    }

    [[nodiscard]] double rounded() const {
        const bool inexact = static_cast<std::uint64_t>(mantissa) != 0;
        return nearest_double(static_cast<std::uint64_t>(mantissa >> 64) | (inexact ? 1 : 0),
                              exponent - 63, false);
    }

    friend wide_float operator*(const wide_float& a, const wide_float& b) {
        const uint128 product = multiply_high(a.mantissa, b.mantissa);
        const auto carry = static_cast<int>(product >> 127);
        return {carry != 0 ? product : product << 1, a.exponent + b.exponent + carry};
    }

    friend bool operator<(const wide_float& a, const wide_float& b) {
        return a.exponent != b.exponent ? a.exponent < b.exponent : a.mantissa < b.mantissa;
    }
};

/// Logarithms are fixed-point numbers with this many bits after the point.
inline constexpr int log_fraction_bits = 112;

/// Computes log2(x) in fixed point. Each squaring moves one bit of the logarithm into the exponent.
inline int128 wide_log2(wide_float x) {
    int128 logarithm = x.exponent;
    for (int bit = 0; bit < log_fraction_bits; ++bit) {
        x.exponent = 0;
        x = x * x;
        logarithm = 2 * logarithm + x.exponent;
    }
    return logarithm;
}

/// Computes 2 to the power of a fixed-point logarithm. Thirty terms of the Taylor series leave an
/// error below 2^-120.
inline wide_float wide_exp2(int128 logarithm) {
    constexpr uint128 ln2 = (uint128{0xb17217f7d1cf79ab} << 64) | 0xc9e3b39803f2f6af;
    const uint128 fraction = static_cast<uint128>(logarithm) << (128 - log_fraction_bits);
    const uint128 argument = multiply_high(fraction, ln2);
    uint128 sum = wide_float::one;
    for (unsigned term = 30; term > 0; --term) {
        sum = wide_float::one + multiply_high(argument, sum) / term;
    }
    return {sum, static_cast<int>(logarithm >> log_fraction_bits)};
}

}  // namespace assay::detail
