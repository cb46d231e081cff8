#pragma once

// The table in which kernels add up the cells of a joint or weighted histogram, and the exact
// arithmetic by which a weight enters it.
//
// A cell's sum is an integer of many limbs. Limb k is a signed 64-bit number of units of 2^(16 k),
// so it overlaps the next three, and can take many additions before its carry must be moved up. A
// plane holds the same limb of all cells.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include <assay/core/host_device.hpp>
#include <assay/core/numbers.hpp>

namespace assay::detail {

/// The binades from one plane to the next.
inline constexpr int plane_bits = 16;
/// One weight changes a limb by at most 2 to this power.
inline constexpr int piece_bits = 39;

/// A finite weight, which is `digits` times 2^`exponent`, without its sign.
struct weight_parts {
    std::uint64_t digits;
    int exponent;
};

template <std::floating_point W>
ASSAY_HOST_DEVICE weight_parts parts_of(const W& weight) {
    using layout = float_layout<W>;
    const auto field =
        static_cast<int>((bits_of(weight) & layout::magnitude) >> layout::fraction_bits);
    const auto fraction = static_cast<std::uint64_t>(bits_of(weight) & layout::fraction);
    return {field == 0 ? fraction : fraction + layout::fraction + 1,
            std::max(field, 1) - layout::exponent_bias - layout::fraction_bits};
}

/// A weight of any integer type.
struct integer_weight {
    std::uint64_t magnitude = 0;
    bool is_negative = false;

    /// `bits` are those of an `int64_t` if `is_signed`, and otherwise those of a `uint64_t`.
    ASSAY_HOST_DEVICE static integer_weight of(std::uint64_t bits, bool is_signed) {
        const bool is_negative = is_signed && bits >> 63 != 0;
        return {is_negative ? 0 - bits : bits, is_negative};
    }
};

/// The planes from `first` up to, but without, `end`.
struct plane_range {
    int first = 0;
    int end = 0;

    [[nodiscard]] ASSAY_HOST_DEVICE constexpr std::size_t size() const {
        return static_cast<std::size_t>(end - first);
    }
    friend bool operator==(const plane_range&, const plane_range&) = default;
};

inline plane_range covering(const plane_range& a, const plane_range& b) {
    if (a.size() == 0 || b.size() == 0) {
        return a.size() == 0 ? b : a;
    }
    return {std::min(a.first, b.first), std::max(a.end, b.end)};
}

/// A number of `bits` binary digits is added in this many pieces, which go to every second plane.
ASSAY_HOST_DEVICE constexpr int pieces_of(int bits) {
    return (bits + plane_bits - 1 - piece_bits + 31) / 32 + 1;
}

/// Returns the planes that weights of these magnitudes reach, or with a `power` of 2 their squares.
template <std::floating_point W>
plane_range planes_for(const W& least, const W& greatest, int power) {
    const int pieces = pieces_of(power * (float_layout<W>::fraction_bits + 1));
    return {power * parts_of(least).exponent >> 4,
            (power * parts_of(greatest).exponent >> 4) + 2 * pieces - 1};
}

/// Does the same for all integers of `size` bytes. They are added in pieces of 32 bits.
inline plane_range planes_for_integers(std::size_t size, int power) {
    return {0, 2 * ((power * static_cast<int>(size) + 3) / 4) - 1};
}

/// Refers to a table, in which `next_cell` numbers the cells. A table of counts has one plane.
struct cell_table {
    /// In the plane of weights that are not finite, the low half of a word counts +inf and the high
    /// half -inf. A NaN counts as both, as their sum is NaN.
    static constexpr std::uint64_t plus_infinity = 1;
    static constexpr std::uint64_t minus_infinity = std::uint64_t{1} << 32;

    /// The limbs are in two's complement.
    std::uint64_t* limbs = nullptr;
    std::size_t cells = 0;
    plane_range planes{};
    /// Whether the plane of weights that are not finite follows the others.
    bool has_nonfinite = false;

    [[nodiscard]] ASSAY_HOST_DEVICE std::size_t size() const {
        return cells * (planes.size() + (has_nonfinite ? 1 : 0));
    }

    /// Adds `weight` to a cell, or its square if `power` is 2. The table must have the planes for
    /// it.
    template <int power, class W>
    void add(std::size_t cell, const W& weight) const {
        split<power>(weight, [&](std::size_t plane, std::uint64_t piece) {
            limbs[plane * cells + cell] += piece;
        });
    }

    /// Calls `take(plane, piece)` for each addition that `add` makes. The table's first plane is 0.
    template <int power, std::floating_point W, class Take>
    ASSAY_HOST_DEVICE void split(const W& weight, const Take& take) const {
        const bool is_negative = power == 1 && bits_of(weight) < 0;
        if (!is_finite(weight)) {
            const std::uint64_t own = is_negative ? +minus_infinity : +plus_infinity;
            take(static_cast<std::uint32_t>(planes.size()),
                 is_nan(weight) ? plus_infinity + minus_infinity : own);
            return;
        }
        const weight_parts parts = parts_of(weight);
        if (parts.digits == 0) {
            return;
        }
        const int exponent = power * parts.exponent;
        uint128 rest = uint128{parts.digits} * (power == 2 ? parts.digits : 1)
                       << (exponent & (plane_bits - 1));
        const auto first = static_cast<std::uint32_t>((exponent >> 4) - planes.first);
        constexpr std::uint32_t pieces = pieces_of(power * (float_layout<W>::fraction_bits + 1));
        for (std::uint32_t i = 0; i < pieces; ++i, rest >>= 32) {
            const auto piece =
                static_cast<std::uint64_t>(i + 1 < pieces ? rest & 0xffffffffU : rest);
            take(first + 2 * i, is_negative ? 0 - piece : piece);
        }
    }

    template <int power, class Take>
    ASSAY_HOST_DEVICE void split(const integer_weight& weight, const Take& take) const {
        // This negates without a branch, which the signs of real weights would make hard to
        // predict.
        const std::uint64_t sign = power == 1 && weight.is_negative ? ~std::uint64_t{0} : 0;
        uint128 rest = uint128{weight.magnitude} * (power == 2 ? weight.magnitude : 1);
        for (auto plane = static_cast<std::uint32_t>(-planes.first); rest != 0;
             plane += 2, rest >>= 32) {
            take(plane, (static_cast<std::uint64_t>(rest & 0xffffffffU) ^ sign) - sign);
        }
    }
};

}  // namespace assay::detail
