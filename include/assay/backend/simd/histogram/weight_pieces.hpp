#pragma once

// The vector form of `cell_table::add`. Vector code cuts weights into the pieces that their limbs
// get, and scalar code then adds those.

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <assay/backend/simd/vector/intrinsics.hpp>
#include <assay/rules/histogram/cell_table.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The pieces of some weights of type W, or with a `power` of 2 of their squares, and the index in
/// the table of each one's first limb. Those of weight i of a block are at i % `size`.
template <class W, int power = 1>
struct alignas(64) weight_pieces {
    static constexpr std::size_t count = pieces_of(power * (float_layout<W>::fraction_bits + 1));
    /// How many weights the additions are behind the cutting.
    static constexpr std::size_t lag = 64;
    static constexpr std::size_t size = 2 * lag;

    std::array<std::uint32_t, size> limbs;
    std::array<std::array<std::uint64_t, size>, count> pieces;
};

/// Returns a constant that stays in a register or on the stack. GCC would otherwise build it anew
/// in each turn of a loop.
template <class V>
batch<V> kept(V value) {
    return in_register(batch<V>(value));
}

/// Cuts weights into their pieces, a vector at a time.
class weight_cutter {
    using reals = batch<double>;

    /// Returns a cutter of doubles, in which `cut(bits, to, place)` writes the pieces of half a
    /// vector of weights that are normal or zero.
    template <int power, class Cut>
    [[nodiscard]] auto for_doubles(const Cut& cut) const {
        return [*this, cut, no_sign = kept(0x7fffffff), last_field = kept(2046),
                first_field = in_register(first_exponent_ + power * 1075)](
                   const double* weights, const std::int32_t* cells,
                   weight_pieces<double, power>& to, std::size_t at) {
            const batch_pair<std::uint64_t> bits{load<std::uint64_t>(weights),
                                                 load<std::uint64_t>(weights + lane_count / 2)};
            const words top = high_words(bits) & no_sign;
            const words field = top >> 20;
            if (xsimd::any(((last_field - field) | (field - one_)) < words(0))) [[unlikely]] {
                const words is_extreme = ((last_field - field) | (field - one_)) >> 31;
                if (xsimd::any(((top | low_words(bits)) & is_extreme) != words(0))) {
                    return false;
                }
            }
            store_anywhere(&to.limbs[at],
                           limb_indices((power == 2 ? field + field : field) - first_field, cells));
            cut(bits.first, to, at);
            cut(bits.second, to, at + lane_count / 2);
            return true;
        };
    }

public:
    explicit weight_cutter(const cell_table& table)
        : first_exponent_{kept(table.planes.first * plane_bits)},
          cells_{kept(static_cast<std::uint32_t>(table.cells))},
          one_{kept(1)},
          rounder_{kept(0x1.8p52)} {}

    /// Returns the cutter for floats. It writes the pieces of a vector of weights to the places
    /// from `at` on, or returns false if a weight is not finite.
    [[nodiscard]] auto for_type(const weight_pieces<float>& /*to*/) const {
        return [*this, no_sign = kept(0x7fffffff), greatest = kept(0x7f7fffff),
                places = kept(15 << 23), unit = kept(127 << 23),
                first_field = in_register(first_exponent_ + 150)](
                   const float* weights, const std::int32_t* cells, weight_pieces<float>& to,
                   std::size_t at) {
            const words bits = load<std::int32_t>(weights);
            const words magnitude = bits & no_sign;
            if (xsimd::any(magnitude > greatest)) [[unlikely]] {
                return false;
            }
            const words field = xsimd::max(magnitude >> 23, one_);
            const words exponent = field - first_field;
            // The factor is 2 to the power of the exponent's place in its plane, with the weight's
            // sign.
            const words factor = (((exponent << 23) & places) + unit) | (bits ^ magnitude);
            const batch_pair<double> pieces =
                widen(xsimd::to_float(magnitude - ((field - one_) << 23)) * as<float>(factor));
            store_anywhere(&to.limbs[at], limb_indices(exponent, cells));
            store_anywhere(&to.pieces[0][at], integers_in(pieces.first + rounder_, rounder_));
            store_anywhere(&to.pieces[0][at + lane_count / 2],
                           integers_in(pieces.second + rounder_, rounder_));
            return true;
        };
    }

    /// Returns the one for doubles, which also declines subnormal weights.
    [[nodiscard]] auto for_type(const weight_pieces<double>& /*to*/) const {
        return for_doubles<1>(
            [*this, unit = kept(std::uint64_t{1075} << 52), places = kept(std::uint64_t{15} << 52),
             no_field = kept(~(std::uint64_t{2047} << 52)), high_rounder = kept(0x1.8p84)](
                const wide_words& own, weight_pieces<double>& to, std::size_t place) {
                // This moves the exponent to its place in its plane, which makes the weight a whole
                // number.
                const wide_words scaled = (own & no_field) | (((own - unit) & places) + unit);
                const reals whole =
                    choose(as<double>(own) == reals(0.0), reals(0.0), as<double>(scaled));
                const reals high = in_register(whole + high_rounder);
                store_anywhere(
                    &to.pieces[0][place],
                    integers_in(in_register(whole - in_register(high - high_rounder)) + rounder_,
                                rounder_));
                store_anywhere(&to.pieces[1][place], integers_in(high, high_rounder));
            });
    }

    /// Returns the one for the squares of doubles. It shifts a weight's digits by half of the
    /// square's place in its plane, and squares them by long multiplication in base 2^32.
    [[nodiscard]] auto for_type(const weight_pieces<double, 2>& /*to*/) const {
        return for_doubles<2>(
            [*this, unit = kept(std::uint64_t{1075} << 52), places = kept(std::uint64_t{7} << 52),
             one = kept(1.0), top_fraction = kept(std::uint64_t{0xfffff}),
             leading_digit = kept(std::uint64_t{1} << 20),
             low_half = kept(std::uint64_t{0xffffffff})](
                const wide_words& own, weight_pieces<double, 2>& to, std::size_t place) {
                const reals shift = as<double>(((own - unit) & places) + as<std::uint64_t>(one));
                // The low half of this is the shift as an integer factor, or 0 for a weight of 0.
                const wide_words factor = as<std::uint64_t>(
                    choose(as<double>(own) == reals(0.0), reals(0.0), shift) + rounder_);
                const wide_words low = multiply_low_halves(own, factor);
                const wide_words high =
                    multiply_low_halves(((own >> 32) & top_fraction) | leading_digit, factor) +
                    (low >> 32);
                const wide_words bottom = multiply_low_halves(low, low);
                const wide_words middle = multiply_low_halves(low, high + high) + (bottom >> 32);
                const wide_words top = multiply_low_halves(high, high) + (middle >> 32);
                store_anywhere(&to.pieces[0][place], bottom & low_half);
                store_anywhere(&to.pieces[1][place], middle & low_half);
                store_anywhere(&to.pieces[2][place], top & low_half);
                store_anywhere(&to.pieces[3][place], top >> 32);
            });
    }

private:
    /// Returns x as a whole number of units, given `sum`, which is x + `rounder`. A rounder is a
    /// double so much greater than x that the sum has its exponent, and the unit is its last place.
    /// The addition has then rounded x to units, and their number is the difference of the bits.
    static wide_words integers_in(const reals& sum, const reals& rounder) {
        return as<std::uint64_t>(sum) - as<std::uint64_t>(rounder);
    }

    /// Returns the index of the limbs for exponents that count from the first plane. A zero may lie
    /// below that plane, and goes to it.
    [[nodiscard]] unsigned_words limb_indices(const words& exponents,
                                              const std::int32_t* cells) const {
        return as<std::uint32_t>(xsimd::max(exponents >> 4, words(0))) * cells_ +
               load<std::uint32_t>(cells);
    }

    words first_exponent_;
    unsigned_words cells_;
    words one_;
    reals rounder_;
};

/// Adds weights one at a time, and leaves pieces of 0 in their places.
template <class W, int power>
[[gnu::cold, gnu::noinline]] void add_uncut_weights(const cell_table table, const W* weights,
                                                    const std::int32_t* cells,
                                                    weight_pieces<W, power>& to, std::size_t at) {
    for (std::size_t i = 0; i < lane_count; ++i) {
        table.add<power>(static_cast<std::uint32_t>(cells[i]), weights[i]);
        to.limbs[at + i] = 0;
        for (auto& piece : to.pieces) {
            piece[at + i] = 0;
        }
    }
}

/// Calls `add(limb, pieces)` with an array of the pieces of each weight, while it cuts later ones.
template <int power, class W, class Add>
void for_each_cut(const cell_table& table, const W* weights, const std::int32_t* cells,
                  std::size_t size, const Add& add) {
    using ring = weight_pieces<W, power>;
    ring cut;  // NOLINT(*-member-init): written before it is read
    const auto cut_weights = weight_cutter{table}.for_type(cut);
    const std::size_t end = (size + lane_count - 1) / lane_count * lane_count;
    for (std::size_t i = 0; i < end + ring::lag; i += lane_count) {
        if (i < end) [[likely]] {
            prefetch_ahead<lane_count>(weights + i);
            if (table.size() >> 31 != 0 ||
                !cut_weights(weights + i, cells + i, cut, i % ring::size)) [[unlikely]] {
                add_uncut_weights(table, weights + i, cells + i, cut, i % ring::size);
            }
        }
        if (i >= ring::lag) [[likely]] {
            const std::size_t first = (i - ring::lag) % ring::size;
#pragma GCC unroll 16
            for (std::size_t j = 0; j < lane_count; ++j) {
                std::array<std::uint64_t, ring::count> pieces{};
#pragma GCC unroll 4
                for (std::size_t k = 0; k < ring::count; ++k) {
                    pieces[k] = cut.pieces[k][first + j];
                }
                add(cut.limbs[first + j], pieces);
            }
        }
    }
}

/// Adds `size` weights to their `cells`, or with a `power` of 2 their squares. Both arrays must go
/// on to the next multiple of `lane_count`, the weights with zeros.
template <int power, class W>
[[gnu::flatten, gnu::noinline]] void add_weights(const cell_table table, const W* weights,
                                                 const std::int32_t* cells, std::size_t size,
                                                 bool is_one_cell) {
    constexpr std::size_t count = weight_pieces<W, power>::count;
    using piece_list = std::array<std::uint64_t, count>;
    const auto add = [table](std::size_t limb, const piece_list& pieces) {
#pragma GCC unroll 4
        for (std::size_t k = 0; k < count; ++k) {
            (table.limbs + 2 * k * table.cells)[limb] += pieces[k];
        }
    };
    if (!is_one_cell) {
        for_each_cut<power>(table, weights, cells, size, add);
        return;
    }
    // Pieces for the same limb as the one before them are added up in registers.
    std::size_t last = 0;
    piece_list sums{};
    const auto add_up = [&](std::size_t limb, const piece_list& pieces) {
        if (limb != last) [[unlikely]] {
            add(std::exchange(last, limb), sums);
            sums = {};
        }
#pragma GCC unroll 4
        for (std::size_t k = 0; k < count; ++k) {
            sums[k] += pieces[k];
        }
    };
    for_each_cut<power>(table, weights, cells, size, add_up);
    add(last, sums);
}

}  // namespace assay::detail::inline ASSAY_TARGET
