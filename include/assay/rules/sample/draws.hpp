#pragma once

// The draws. A draw is a function object that turns random bits into one sample, by the arithmetic
// that docs/formats.md guarantees.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <assay/core/host_device.hpp>
#include <assay/core/numbers.hpp>
#include <assay/rules/sample/philox.hpp>

namespace assay::detail {

/// Draws floats or doubles in [least, end), where least < end and both are finite.
template <std::floating_point T>
struct real_draw {
    using value_type = T;
    using bits_type = std::make_unsigned_t<word_t<T>>;
    static constexpr int spare_bits = 8 * sizeof(T) - std::numeric_limits<T>::digits;
    /// The distance between samples in [0, 1).
    static constexpr T unit = std::numeric_limits<T>::epsilon() / 2;

    /// Normally 1, but 2 where end - least would overflow. `base`, `width` and `cap` are stored
    /// divided by it.
    T scale = 1;
    T base = 0;
    T width = 1;
    /// The most that is added to `base`, so that no sum rounds up to `end`.
    T cap = 1;

    real_draw(T least, T end) {
        T top = step_float(end, -1);
        if (end / 2 - least / 2 > std::numeric_limits<T>::max() / 2) {
            scale = 2;
            least = opaque(least / 2);
            end = opaque(end / 2);
            top = opaque(top / 2);
        }
        base = least;
        width = end - least;
        cap = opaque(top - least);
        if (base + cap > top) {
            cap = step_float(cap, -1);
        }
    }

    /// The sample at `position` of the stream, given the Philox `block` that contains it. The `min`
    /// also keeps the compiler from fusing the product and the sum.
    [[nodiscard]] ASSAY_HOST_DEVICE T operator()(const philox& /*stream*/,
                                                 const philox_block& block,
                                                 std::uint64_t position) const {
        const T fraction = static_cast<T>(bits_at<bits_type>(block, position) >> spare_bits) * unit;
#ifdef __CUDA_ARCH__
        return (base + std::fmin(fraction * width, cap)) * scale;  // one instruction less
#else
        return (base + std::min(fraction * width, cap)) * scale;
#endif
    }
};

/// Draws 16-bit floats. It takes a float sample, raises it to at least `least`, which must be a
/// value of T, and rounds it down to T. If it `rounds_to_nearest`, it first lowers the sample to at
/// most `greatest`, also a value of T.
template <half_element T>
struct half_draw {
    using value_type = T;
    using bits_type = std::uint32_t;

    real_draw<float> wide;
    float least = 0;
    float greatest = 0;
    bool rounds_to_nearest = false;

    [[nodiscard]] ASSAY_HOST_DEVICE T operator()(const philox& stream, const philox_block& block,
                                                 std::uint64_t position) const {
        const float sample = std::max(wide(stream, block, position), least);
        return rounds_to_nearest ? narrowed<T>(std::min(sample, greatest))
                                 : narrowed_down<T>(sample);
    }
};

/// Draws integers in [low, low + span] by Lemire's method of multiplying and rejecting. Rejected
/// bits are replaced by encrypting the same block again, so no sample depends on another.
template <std::integral T, sample_bits Bits>
struct integer_draw {
    using value_type = T;
    using bits_type = Bits;

    T low = 0;
    /// The number of possible values, or 0 if that number is 2^32 or 2^64 and so does not fit.
    Bits choices = 0;
    /// Bits are rejected if the low half of their product with `choices` is below this.
    Bits threshold = 0;

    integer_draw(T least, Bits span)
        : low{least}, choices{span + 1}, threshold{choices == 0 ? 0 : ~span % choices} {}

    /// Returns low + distance. The sum is unsigned, since `distance` may not fit in T.
    [[nodiscard]] ASSAY_HOST_DEVICE T above_low(Bits distance) const {
        using modular = std::make_unsigned_t<T>;
        return static_cast<T>(static_cast<modular>(low) + static_cast<modular>(distance));
    }

    [[nodiscard]] ASSAY_HOST_DEVICE T operator()(const philox& stream, philox_block block,
                                                 std::uint64_t position) const {
        while (bits_at<Bits>(block, position) * choices < threshold) {
            block = stream.encrypt(block);
        }
        const Bits bits = bits_at<Bits>(block, position);
        const auto scaled = static_cast<Bits>(uint128{bits} * choices >> (8 * sizeof(Bits)));
        return above_low(choices == 0 ? bits : scaled);
    }
};

/// Draws `hit` where the random bits are at most `last`, and otherwise 0. For a probability of 0,
/// `hit` is 0 too.
template <class T>
struct bernoulli_draw {
    using value_type = T;
    using bits_type = std::uint32_t;

    std::uint32_t last = 0;
    T hit{};

    [[nodiscard]] ASSAY_HOST_DEVICE T operator()(const philox& /*stream*/,
                                                 const philox_block& block,
                                                 std::uint64_t position) const {
        return bits_at<bits_type>(block, position) <= last ? hit : T{};
    }
};

}  // namespace assay::detail
