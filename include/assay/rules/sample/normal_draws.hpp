#pragma once

// The draws of normal samples, by the arithmetic that docs/formats.md guarantees. They use no
// library function but the square root, which is exactly rounded everywhere.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <assay/core/host_device.hpp>
#include <assay/core/numbers.hpp>
#include <assay/rules/sample/normal_coefficients.hpp>
#include <assay/rules/sample/philox.hpp>

namespace assay::detail {

/// Sums every second term of a polynomial, from the one with the index `first`, by Horner's rule.
template <const auto& coefficients, std::size_t first, class T>
ASSAY_HOST_DEVICE T alternate_terms(T square) {
    constexpr T own = coefficients[first];
    if constexpr (first + 2 < coefficients.size()) {
        return rounded_product(alternate_terms<coefficients, first + 2>(square), square) + own;
    } else {
        return own;
    }
}

/// Evaluates the even and the odd terms apart, which halves the chain of dependent operations.
template <const auto& coefficients, class T>
ASSAY_HOST_DEVICE T polynomial_at(T x) {
    const T square = rounded_product(x, x);
    return alternate_terms<coefficients, 0>(square) +
           rounded_product(alternate_terms<coefficients, 1>(square), x);
}

/// The bits of the square root of 1/2, at which the logarithm splits its argument.
template <std::floating_point T>
inline constexpr word_t<T> root_of_half_bits =
    std::bit_cast<word_t<T>>(static_cast<T>(0.70710678118654752));

/// Returns the f for which `y` is 1 + f times a power of two, with 1 + f within a factor of the
/// square root of 2 of 1.
template <std::floating_point T>
ASSAY_HOST_DEVICE T split_fraction(T y) {
    const word_t<T> above = bits_of(y) - root_of_half_bits<T>;
    return from_bits<T>((above & float_layout<T>::fraction) + root_of_half_bits<T>) - 1;
}

/// Returns -log2(y) for a positive, normal `y`. `f` is its `split_fraction`, which the caller may
/// know to more digits than `y` holds.
template <std::floating_point T>
ASSAY_HOST_DEVICE T minus_log2(T y, T f) {
    const auto exponent =
        static_cast<T>((bits_of(y) - root_of_half_bits<T>) >> float_layout<T>::fraction_bits);
    if constexpr (std::same_as<T, float>) {
        return -exponent - rounded_product(f, polynomial_at<normal_coefficients<T>::logarithm>(f));
    } else {
        const T s = f / (f + 2);
        return -exponent - rounded_product(s, polynomial_at<normal_coefficients<T>::logarithm>(
                                                  rounded_product(s, s)));
    }
}

// The next five functions give the z above which a standard normal value lies with the probability
// `q`, of at most 1/2. It is a ratio times 1 - 2q, and the ratio is a polynomial in a variable w,
// or in the tail in its root. The form in w follows Giles, "Approximating the erfinv function"
// (2011).

template <std::floating_point T>
ASSAY_HOST_DEVICE T quantile_variable(T q) {
    const T y = rounded_product(q, 1 - q);
    return minus_log2(y, split_fraction(y)) - 2;
}

/// The ratio for a `w` below `tail_from`.
template <std::floating_point T>
ASSAY_HOST_DEVICE T centre_ratio(T w) {
    return polynomial_at<normal_coefficients<T>::centre>(w - normal_coefficients<T>::centre_middle);
}

template <std::floating_point T>
ASSAY_HOST_DEVICE T tail_ratio(T w) {
#ifdef __CUDA_ARCH__
    const T root = std::same_as<T, float> ? __fsqrt_rn(w) : __dsqrt_rn(w);
#else
    const T root = std::sqrt(w);
#endif
    return polynomial_at<normal_coefficients<T>::tail>(root - normal_coefficients<T>::tail_middle);
}

template <std::floating_point T>
ASSAY_HOST_DEVICE T quantile_of_ratio(T ratio, T q) {
    return rounded_product(ratio, 1 - (q + q));
}

template <std::floating_point T>
ASSAY_HOST_DEVICE T upper_quantile(T q) {
    const T w = quantile_variable(q);
    return quantile_of_ratio(
        w < normal_coefficients<T>::tail_from ? centre_ratio(w) : tail_ratio(w), q);
}

/// Draws floats or doubles from a normal distribution that is cut to `[least, greatest]`.
///
/// A sample's probability is measured from the nearer end of the whole distribution, where it keeps
/// its digits: from below if the random bits are at most `last_below`, and otherwise from above.
template <std::floating_point T>
struct normal_draw {
    using value_type = T;
    using bits_type = std::make_unsigned_t<word_t<T>>;
    /// A double drops its lowest random bits.
    static constexpr int spare_bits = std::same_as<T, float> ? 0 : 11;

    /// All ones if the distribution is mirrored, so that most of its interval is below the mean.
    /// The bits are then inverted, and `stddev` is negative.
    bits_type mirror = 0;
    bits_type last_below = std::numeric_limits<bits_type>::max() / 2;
    /// The probabilities below and above the interval, and that of each value of the bits.
    T below = 0;
    T above = 0;
    T step = 0;
    T mean = 0;
    T stddev = 1;
    T least = std::numeric_limits<T>::lowest();
    T greatest = std::numeric_limits<T>::max();

    [[nodiscard]] ASSAY_HOST_DEVICE T operator()(const philox& /*stream*/,
                                                 const philox_block& block,
                                                 std::uint64_t position) const {
        return from(bits_at<bits_type>(block, position));
    }

    [[nodiscard]] ASSAY_HOST_DEVICE T from(bits_type given) const {
        return sample_at(given, upper_quantile(probability_of(given)));
    }

    /// The probability between the sample of these bits and the nearer end of the distribution.
    [[nodiscard]] ASSAY_HOST_DEVICE T probability_of(bits_type given) const {
        const bits_type bits = given ^ mirror;
        const bool is_below = bits <= last_below;
        const T steps = static_cast<T>((is_below ? bits : ~bits) >> spare_bits) + T{0.5};
        return (is_below ? below : above) + rounded_product(steps, step);
    }

    /// The sample of these bits, given the `upper_quantile` of their probability.
    [[nodiscard]] ASSAY_HOST_DEVICE T sample_at(bits_type given, T z) const {
        const bool is_below = (given ^ mirror) <= last_below;
        return std::min(std::max(mean + rounded_product(stddev, is_below ? -z : z), least),
                        greatest);
    }
};

/// Draws normal samples that all lie near one bound, because the interval is far from the mean or
/// narrow beside the deviation. It computes a sample's distance from that bound, which keeps the
/// digits that `normal_draw` would lose by starting from the mean.
///
/// The distance is a polynomial in the logarithm of the probability that lies beyond the sample.
/// sample/near_bound.hpp fits it to the interval.
template <std::floating_point T>
struct near_bound_draw {
    using value_type = T;
    using bits_type = typename normal_draw<T>::bits_type;
    static constexpr int spare_bits = normal_draw<T>::spare_bits;
    static constexpr std::size_t terms = std::same_as<T, float> ? 8 : 16;
    /// A probability above this has no power of two for the logarithm to split off.
    static constexpr T near_one = 0.75;

    /// All ones if the bound is the upper one. The bits are then inverted, and `reach` is negative.
    bits_type mirror = 0;
    /// The probability beyond the other bound, and that of each value of the bits. Both are shares
    /// of all that lies beyond the near bound.
    T beyond = 0;
    T step = 0;
    /// Scales the logarithm to the range from 0 to 1.
    T scale = 0;
    /// The polynomial, from its linear term up. It goes from 0 to 1 over that range.
    std::array<T, terms> coefficients{};
    T bound = 0;
    /// The distance from the bound at which the polynomial is 1.
    T reach = 0;
    T least = 0;
    T greatest = 0;

    [[nodiscard]] ASSAY_HOST_DEVICE T operator()(const philox& /*stream*/,
                                                 const philox_block& block,
                                                 std::uint64_t position) const {
        return from(bits_at<bits_type>(block, position));
    }

    [[nodiscard]] ASSAY_HOST_DEVICE T from(bits_type given) const {
        const bits_type bits = given ^ mirror;
        const T before = rounded_product(static_cast<T>(bits >> spare_bits) + T{0.5}, step);
        const T after =
            beyond + rounded_product(static_cast<T>(~bits >> spare_bits) + T{0.5}, step);
        const T x = rounded_product(
            minus_log2(after, after > near_one ? -before : split_fraction(after)), scale);
        T share = rounded_product(coefficients[terms - 1], x);
        for (std::size_t i = terms - 1; i-- > 0;) {
            share = rounded_product(share + coefficients[i], x);
        }
        return std::min(std::max(bound + rounded_product(reach, share), least), greatest);
    }
};

/// Draws 16-bit floats, by rounding a float sample to nearest. The bounds of `wide` are values of
/// T.
template <half_element T, class Wide>
struct half_normal_draw {
    using value_type = T;
    using bits_type = std::uint32_t;

    Wide wide;

    [[nodiscard]] ASSAY_HOST_DEVICE T operator()(const philox& stream, const philox_block& block,
                                                 std::uint64_t position) const {
        return narrowed<T>(wide(stream, block, position));
    }
};

}  // namespace assay::detail
