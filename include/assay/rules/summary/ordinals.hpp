#pragma once

// An ordinal is an unsigned integer that is made from a value's bits, and that sorts as the values
// do. Exact quantiles are found among ordinals, so their kernels depend only on an element's size,
// and no floating-point flag or mode affects them.

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <assay/core/host_device.hpp>
#include <assay/core/numbers.hpp>

namespace assay::detail {

/// The type of the ordinals of T: 64 bits if T has that many, and otherwise 32.
template <class T>
using ordinal_t = std::make_unsigned_t<word_t<T>>;

/// Maps the values of one element type, or their magnitudes, to the ordinals from 0 to `greatest`.
/// Each NaN maps to an ordinal above those, and -0 to the one below that of +0. The default rule is
/// for elements that are ordinals already.
template <class Ordinal>
struct ordinal_rule {
    /// An element's bits are first extended with their top bit. If that is set, the bits of `flip`
    /// are inverted, and `carry` is added. Last, `offset` is added to every element.
    Ordinal flip = 0;
    Ordinal carry = 0;
    Ordinal offset = 0;
    Ordinal greatest = std::numeric_limits<Ordinal>::max();

    /// A bool is ordered as its byte.
    template <class T>
    static ordinal_rule of(bool abs) {
        constexpr Ordinal all = std::numeric_limits<unsigned_of_size<sizeof(T)>>::max();
        constexpr Ordinal magnitude = all / 2;
        if constexpr (real_element<T>) {
            constexpr auto nan = static_cast<Ordinal>(float_layout<T>::least_nan);
            return abs ? ordinal_rule{~magnitude, 0, 0, nan - 1}
                       : ordinal_rule{magnitude, 0, nan, 2 * nan - 1};
        } else if constexpr (std::is_signed_v<T>) {
            return abs ? ordinal_rule{~Ordinal{0}, 1, 0, magnitude + 1}
                       : ordinal_rule{0, 0, magnitude + 1, all};
        } else {
            return ordinal_rule{~all, 0, 0, all};
        }
    }

    template <std::unsigned_integral Bits>
    [[nodiscard]] ASSAY_HOST_DEVICE Ordinal ordinal_of(Bits bits) const {
        // NOLINTNEXTLINE(*-signed-char-misuse): these are numbers, and the sign is to be extended
        return turned(static_cast<Ordinal>(static_cast<std::make_signed_t<Bits>>(bits))) + offset;
    }

    /// Returns the value or the magnitude that has this ordinal. The magnitude of a signed type's
    /// least value does not fit the type, and gives that least value.
    template <class T>
    [[nodiscard]] T value_of(Ordinal ordinal) const {
        if constexpr (std::same_as<T, bool>) {
            return ordinal != 0;
        } else {
            return std::bit_cast<T>(
                static_cast<unsigned_of_size<sizeof(T)>>(turned(ordinal - offset)));
        }
    }

private:
    [[nodiscard]] ASSAY_HOST_DEVICE Ordinal turned(Ordinal bits) const {
        const Ordinal sign = 0 - (bits >> (8 * sizeof(Ordinal) - 1));
        return (bits ^ (sign & flip)) + (sign & carry);
    }
};

}  // namespace assay::detail
