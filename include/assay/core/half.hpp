#pragma once

// The 16-bit floats. They convert in integer arithmetic, so no flag or processor changes a bit.

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <assay/core/host_device.hpp>

// NOLINTBEGIN(*-reserved-identifier, *-identifier-naming): CUDA's, known here without its headers
struct __half;
struct __nv_bfloat16;
// NOLINTEND(*-reserved-identifier, *-identifier-naming)

namespace assay {

template <int exponent_bits>
    requires(exponent_bits == 5 || exponent_bits == 8)
class basic_half;

/// IEEE 754's binary16: 11 digits, up to 65504.
using float16 = basic_half<5>;

/// The top half of a float: 8 digits, and a float's range.
using bfloat16 = basic_half<8>;

namespace detail {

/// The library's own type with the same bits; for any but a foreign 16-bit float, T itself.
template <class T>
struct own_type {
    using type = T;
};

template <>
struct own_type<::__half> : own_type<float16> {};

template <>
struct own_type<::__nv_bfloat16> : own_type<bfloat16> {};

// Before GCC 13, only C has it on processors other than x86.
#if defined(__FLT16_MANT_DIG__) && (defined(__SSE2__) || defined(__clang__) || __GNUC__ >= 13)
#define ASSAY_HAS_FLOAT16 1
template <>
struct own_type<_Float16> : own_type<float16> {};
#endif

template <class T>
using own_t = typename own_type<T>::type;

/// Two names for one 16-bit float, or equal types.
template <class A, class B>
concept same_element = std::same_as<own_t<A>, own_t<B>>;

}  // namespace detail

/// `float16`, `bfloat16`, CUDA's `__half` and `__nv_bfloat16`, and `_Float16`. The library touches
/// them only through their bits.
template <class T>
concept half_element =
    std::same_as<detail::own_t<T>, float16> || std::same_as<detail::own_t<T>, bfloat16>;

/// A type for storage: arithmetic and comparisons go through `float`, which holds every value.
template <int exponent_bits>
    requires(exponent_bits == 5 || exponent_bits == 8)
class basic_half {
public:
    basic_half() = default;

    /// To nearest, ties to even, in one rounding. Too large a value becomes infinity.
    ASSAY_HOST_DEVICE constexpr basic_half(float x) : bits_{nearest<std::uint32_t>(x)} {}
    ASSAY_HOST_DEVICE constexpr basic_half(double x) : bits_{nearest<std::uint64_t>(x)} {}

    template <std::integral Integer>
    ASSAY_HOST_DEVICE constexpr basic_half(Integer x) : basic_half{with_sticky_bit(x)} {}

    template <half_element Other>
        requires(!std::same_as<Other, basic_half>)
    ASSAY_HOST_DEVICE constexpr basic_half(const Other& x)
        : basic_half{float{std::bit_cast<detail::own_t<Other>>(x)}} {}

    ASSAY_HOST_DEVICE constexpr basic_half& operator+=(float x) { return *this = *this + x; }
    ASSAY_HOST_DEVICE constexpr basic_half& operator-=(float x) { return *this = *this - x; }
    ASSAY_HOST_DEVICE constexpr basic_half& operator*=(float x) { return *this = *this * x; }
    ASSAY_HOST_DEVICE constexpr basic_half& operator/=(float x) { return *this = *this / x; }

    ASSAY_HOST_DEVICE constexpr operator float() const {
        if constexpr (exponent_bits == 8) {
            return std::bit_cast<float>(std::uint32_t{bits_} << 16);
        } else {
            const std::uint32_t magnitude = bits_ & 0x7fffU;
            const std::uint32_t rebias = magnitude < infinity ? 127 - 15 : 255 - 31;
            const std::uint32_t wide =
                magnitude >> fraction_bits == 0
                    ? std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F)
                    : (magnitude << 13) + (rebias << 23);
            return std::bit_cast<float>(wide | (bits_ & 0x8000U) << 16);
        }
    }

    [[nodiscard]] ASSAY_HOST_DEVICE static constexpr basic_half from_bits(std::uint16_t bits) {
        return std::bit_cast<basic_half>(bits);
    }

    [[nodiscard]] ASSAY_HOST_DEVICE constexpr std::uint16_t bits() const { return bits_; }

private:
    static constexpr int fraction_bits = 15 - exponent_bits;
    static constexpr int top_field = (1 << exponent_bits) - 1;
    static constexpr std::uint32_t infinity = top_field << fraction_bits;

    template <class Word, class Real>
    ASSAY_HOST_DEVICE static constexpr std::uint16_t nearest(Real x) {
        constexpr int given_bits = std::numeric_limits<Real>::digits - 1;
        constexpr int given_bias = std::numeric_limits<Real>::max_exponent - 1;
        constexpr Word leading = Word{1} << given_bits;
        const Word sign = std::bit_cast<Word>(x) >> (8 * sizeof(Word) - 16) & 0x8000U;
        const Word magnitude = std::bit_cast<Word>(x) << 1 >> 1;
        const auto given_field = static_cast<int>(magnitude >> given_bits);
        const int field = std::max(given_field, 1) - given_bias + top_field / 2;
        if (field >= top_field) {
            const bool is_nan = magnitude > Word{2 * given_bias + 1} << given_bits;
            return static_cast<std::uint16_t>(sign | infinity |
                                              (is_nan ? 1U << (fraction_bits - 1) : 0));
        }
        const Word digits = magnitude % leading | (given_field > 0 ? leading : 0);
        const int dropped =
            std::min(given_bits - fraction_bits + std::max(1 - field, 0), given_bits + 2);
        const Word kept =
            (digits + (Word{1} << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
        // The leading digit and a carry out of the fraction both add to the exponent field.
        const auto below = static_cast<Word>(std::max(field, 1) - 1) << fraction_bits;
        return static_cast<std::uint16_t>(sign | (below + kept));
    }

    /// A double that rounds to 16 bits as `x` does.
    template <class Integer>
    ASSAY_HOST_DEVICE static constexpr double with_sticky_bit(Integer x) {
        const auto near = static_cast<double>(x);
        if constexpr (sizeof(Integer) >= 8) {
            if ((near > 0x1p52 || near < -0x1p52) && (x & 0x7ff) != 0) {
                return static_cast<double>((x >> 11 | 1) << 11);
            }
        }
        return near;
    }

    std::uint16_t bits_;
};

}  // namespace assay

// NOLINTBEGIN(*-identifier-naming, *-std-namespace-modification): the standard's own hook
template <int exponent_bits>
struct std::numeric_limits<assay::basic_half<exponent_bits>> : std::numeric_limits<float> {
private:
    using half = assay::basic_half<exponent_bits>;
    static constexpr std::uint16_t leading = 1 << (15 - exponent_bits);
    static constexpr std::uint16_t all_ones = 0x8000 - leading;

public:
    static constexpr bool is_iec559 = exponent_bits == 5;
    static constexpr int digits = 16 - exponent_bits;
    static constexpr int digits10 = exponent_bits == 5 ? 3 : 2;
    static constexpr int max_digits10 = digits10 + 2;
    static constexpr int max_exponent = 1 << (exponent_bits - 1);
    static constexpr int min_exponent = 3 - max_exponent;
    static constexpr int max_exponent10 = exponent_bits == 5 ? 4 : 38;
    static constexpr int min_exponent10 = exponent_bits == 5 ? -4 : -37;

    static constexpr half min() noexcept { return half::from_bits(leading); }
    static constexpr half max() noexcept { return half::from_bits(all_ones - 1); }
    static constexpr half lowest() noexcept { return half::from_bits(0x8000 + all_ones - 1); }
    static constexpr half epsilon() noexcept { return 1.0 / leading; }
    static constexpr half round_error() noexcept { return 0.5; }
    static constexpr half infinity() noexcept { return half::from_bits(all_ones); }
    static constexpr half quiet_NaN() noexcept { return half::from_bits(all_ones + leading / 2); }
    static constexpr half signaling_NaN() noexcept { return half::from_bits(all_ones + 1); }
    static constexpr half denorm_min() noexcept { return half::from_bits(1); }
};
// NOLINTEND(*-identifier-naming, *-std-namespace-modification)
