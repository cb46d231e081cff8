#pragma once

// The vector form of `cell_table::add`. Vector code cuts weights into the pieces that their limbs
// get, and scalar code then adds those.

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <assay/backend/simd/histogram/point_cells.hpp>
#include <assay/backend/simd/vector/intrinsics.hpp>
#include <assay/rules/histogram/cell_table.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The pieces of some weights of type W, or with a `power` of 2 of their squares, and the index in
/// the table of each one's first limb. Those of weight i of a block are at i % `size`.
template <class W, int power = 1>
struct alignas(64) weight_pieces {
    static constexpr std::size_t count = pieces_of(power * (float_layout<W>::fraction_bits + 1));
    /// How many weights the additions are behind the cutting. A block is padded to a multiple.
    static constexpr std::size_t lag = 64;
    static constexpr std::size_t size = 2 * lag;

    std::array<std::uint32_t, size> limbs;
    std::array<std::array<std::uint64_t, size>, count> pieces;

    /// Makes the vector of weights at `place` add nothing.
    void clear(std::size_t place) {
        store_anywhere(&limbs[place], words(0));
#pragma GCC unroll 4
        for (auto& piece : pieces) {
            store_anywhere(&piece[place], words(0));
            store_anywhere(&piece[place + lane_count / 2], words(0));
        }
    }

    /// Calls `add(limb, pieces)` for `count_step` weights from `place` on.
    template <class Add>
    void take_step(std::size_t place, const Add& add) const {
#pragma GCC unroll 16
        for (std::size_t j = 0; j < count_step; ++j) {
            std::array<std::uint64_t, count> own{};
#pragma GCC unroll 4
            for (std::size_t k = 0; k < count; ++k) {
                own[k] = (pieces[k].data() + place)[j];
            }
            add((limbs.data() + place)[j], own);
        }
    }

    /// Does the same, but with one call for the sums of the pieces if they all go to one limb.
    template <class Add>
    void take_summed_step(std::size_t place, const Add& add) const {
        unsigned_words others(0U);
#pragma GCC unroll 4
        for (std::size_t j = 0; j < count_step; j += lane_count) {
            others =
                others | (load<std::uint32_t>(&limbs[place + j]) ^ unsigned_words(limbs[place]));
        }
        if (xsimd::any(others != unsigned_words(0U))) [[unlikely]] {
            take_step(place, add);
            return;
        }
        std::array<std::uint64_t, count> sums{};
#pragma GCC unroll 4
        for (std::size_t k = 0; k < count; ++k) {
            wide_words sum = load<std::uint64_t>(&pieces[k][place]);
#pragma GCC unroll 8
            for (std::size_t j = wide_words::size; j < count_step; j += wide_words::size) {
                sum = sum + load<std::uint64_t>(&pieces[k][place + j]);
            }
            sums[k] = sum_of_lanes(sum);
        }
        add(limbs[place], sums);
    }
};

/// Returns a constant that stays in a register or on the stack. GCC would otherwise build it anew
/// in each turn of a loop.
template <class V>
batch<V> kept(V value) {
    return in_register(batch<V>(value));
}

/// Cuts weights into their pieces, a vector at a time. It first multiplies a weight by the inverse
/// of its plane's unit, which makes it a whole number.
class weight_cutter {
    using reals = batch<double>;

    /// A weight is *tiny* if it is not zero and its exponent field is below these. The factor for
    /// its plane would overflow. That of a zero wraps around to a finite number, which does no
    /// harm.
    static constexpr int least_float_field = 38;
    static constexpr int least_double_field = 67;

    /// Returns a cutter of doubles, in which `cut(bits, to, place)` writes the pieces of half a
    /// vector of weights, none of them tiny or not finite.
    template <int power, class Cut>
    [[nodiscard]] auto for_doubles(const Cut& cut) const {
        return [*this, cut, no_sign = kept(0x7fffffff), least_field = kept(least_double_field),
                last_field = kept(2046), first_field = in_register(first_exponent_ + power * 1075)](
                   const double* weights, const std::int32_t* cells,
                   weight_pieces<double, power>& to, std::size_t at) {
            const batch_pair<std::uint64_t> bits{load<std::uint64_t>(weights),
                                                 load<std::uint64_t>(weights + lane_count / 2)};
            const words top = high_words(bits) & no_sign;
            const words field = top >> 20;
            if (xsimd::any(((last_field - field) | (field - least_field)) < words(0)))
                [[unlikely]] {
                const words is_extreme = ((last_field - field) | (field - least_field)) >> 31;
                if (xsimd::any(((top | low_words(bits)) & is_extreme) != words(0))) {
                    return false;
                }
            }
            const words exponent = (power == 2 ? field + field : field) - first_field;
            store_anywhere(&to.limbs[at], limb_indices(exponent >> 4, cells));
            cut(bits.first, to, at);
            cut(bits.second, to, at + lane_count / 2);
            return true;
        };
    }

public:
    explicit weight_cutter(const cell_table& table)
        : first_exponent_{kept(table.planes.first * plane_bits)},
          cells_{kept(static_cast<std::uint32_t>(table.cells))},
          rounder_{kept(0x1.8p52)} {}

    /// Returns the cutter for floats. It writes the pieces of a vector of weights to the places
    /// from `at` on, or returns false if a weight is tiny or not finite.
    [[nodiscard]] auto for_type(const weight_pieces<float>& /*to*/) const {
        return
            [*this, no_sign = kept(0x7fffffff), greatest = kept(0x7f7fffff),
             least = kept(std::numeric_limits<std::int32_t>::min() + (least_float_field << 23) - 1),
             first_field = in_register(first_exponent_ + 150),
             first_factor = in_register(as<std::uint32_t>(127 - first_exponent_) << 23)](
                const float* weights, const std::int32_t* cells, weight_pieces<float>& to,
                std::size_t at) {
                const words bits = load<std::int32_t>(weights);
                const words magnitude = bits & no_sign;
                // The sum wraps around to the least integers, in order, for every magnitude but
                // zero.
                if (xsimd::any((magnitude > greatest) | (least > wrapping_sum(magnitude, no_sign))))
                    [[unlikely]] {
                    return false;
                }
                const words plane = ((magnitude >> 23) - first_field) >> 4;
                const unsigned_words factor = first_factor - (as<std::uint32_t>(plane) << 27);
                const batch_pair<std::uint64_t> pieces =
                    whole_floats_to_integers(as<float>(bits) * as<float>(factor));
                store_anywhere(&to.limbs[at], limb_indices(plane, cells));
                store_anywhere(&to.pieces[0][at], pieces.first);
                store_anywhere(&to.pieces[0][at + lane_count / 2], pieces.second);
                return true;
            };
    }

    /// Returns the one for doubles. The unit of a weight's plane has the exponent
    /// 16 * floor((field - 3) / 16) - 1072.
    [[nodiscard]] auto for_type(const weight_pieces<double>& /*to*/) const {
        return for_doubles<1>(
            [*this, three = kept(std::uint64_t{3} << 52), planes = kept(std::uint64_t{0x7f0} << 52),
             first_factor = kept(std::uint64_t{1023 + 1072} << 52), high_rounder = kept(0x1.8p84),
             both_rounders = kept(0x1.8p84 + 0x1.8p52)](
                const wide_words& own, weight_pieces<double>& to, std::size_t place) {
                const reals factor = as<double>(first_factor - ((own - three) & planes));
                // The product is exact, so it does not matter whether it is fused with the sums.
                const reals high = in_register(xsimd::fma(as<double>(own), factor, high_rounder));
                const reals low = in_register(
                    xsimd::fma(as<double>(own), factor, in_register(both_rounders - high)));
                store_anywhere(&to.pieces[0][place], integers_in(low, rounder_));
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

    /// Returns the index of the limbs in planes that count from the first one. A zero may lie
    /// below that plane, and goes to it.
    [[nodiscard]] unsigned_words limb_indices(const words& planes,
                                              const std::int32_t* cells) const {
        return as<std::uint32_t>(xsimd::max(planes, words(0))) * cells_ +
               load<std::uint32_t>(cells);
    }

    words first_exponent_;
    unsigned_words cells_;
    reals rounder_;
};

/// Adds one at a time the vectors of weights that start at the indices `firsts`.
template <int power, class W>
[[gnu::cold, gnu::noinline]] void add_uncut_weights(const cell_table table, const W* weights,
                                                    const std::int32_t* cells,
                                                    std::span<const std::uint32_t> firsts) {
    for (const std::size_t first : firsts) {
        for (std::size_t i = first; i < first + lane_count; ++i) {
            table.add<power>(static_cast<std::uint32_t>(cells[i]), weights[i]);
        }
    }
}

/// Calls `add_step(weight_pieces, place)` for each `count_step` weights, while it cuts later ones.
/// Weights that cannot be cut are added after the loop, since a call inside it would keep its
/// constants out of the registers.
template <int power, class W, class Lookahead, class AddStep>
void for_each_cut(const cell_table& table, const W* weights, const cell_block& block,
                  const Lookahead& look_ahead, const AddStep& add_step) {
    using ring = weight_pieces<W, power>;
    ring cut;  // NOLINT(*-member-init): written before it is read
    std::array<std::uint32_t, tuning::point_block / lane_count> uncut;  // NOLINT(*-member-init)
    std::size_t uncut_count = 0;
    const auto cut_weights = weight_cutter{table}.for_type(cut);
    const bool has_short_indices = table.size() >> 31 == 0;
    const std::size_t end = block.padded_size();
    for (std::size_t i = 0; i < end; i += count_step) {
        look_ahead(i);
        prefetch_ahead<count_step>(weights + i);
        const std::size_t place = i % ring::size;
#pragma GCC unroll 2
        for (std::size_t j = 0; j < count_step; j += lane_count) {
            if (!cut_weights(weights + i + j, block.cells + i + j, cut, place + j) ||
                !has_short_indices) [[unlikely]] {
                cut.clear(place + j);
                uncut[uncut_count++] = static_cast<std::uint32_t>(i + j);
            }
        }
        if (i >= ring::lag) [[likely]] {
            add_step(cut, place ^ ring::lag);
        }
    }
#pragma GCC unroll 1
    for (std::size_t i = end - ring::lag; i < end; i += count_step) {
        add_step(cut, i % ring::size);
    }
    if (uncut_count > 0) {
        add_uncut_weights<power>(table, weights, block.cells, {uncut.data(), uncut_count});
    }
}

/// Adds the `count` pieces of a weight to a table.
template <std::size_t count>
class piece_adder {
public:
    explicit piece_adder(const cell_table& table) {
#pragma GCC unroll 4
        for (std::size_t k = 0; k < count; ++k) {
            planes_[k] = table.limbs + 2 * k * table.cells;
            // If GCC saw how these are related, it would compute each address by an addition.
            asm("" : "+r"(planes_[k]));  // NOLINT(*-no-assembler)
        }
    }

    void operator()(std::size_t limb, const std::array<std::uint64_t, count>& pieces) const {
#pragma GCC unroll 4
        for (std::size_t k = 0; k < count; ++k) {
            planes_[k][limb] += pieces[k];
        }
    }

private:
    std::array<std::uint64_t*, count> planes_{};
};

/// Adds the weights of a block in one cell.
template <int power, class W>
[[gnu::flatten, gnu::noinline]] void add_to_one_cell(const cell_table table, const W* weights,
                                                     const cell_block block) {
    const piece_adder<weight_pieces<W, power>::count> add{table};
    for_each_cut<power>(
        table, weights, block, [](std::size_t) {},
        [&](const auto& cut, std::size_t place) { cut.take_summed_step(place, add); });
}

/// Adds the weights of a block to their cells, or with a `power` of 2 their squares.
template <int power, class W, class Lookahead>
[[gnu::flatten, gnu::noinline]] void add_weights(const cell_table table, const W* weights,
                                                 const cell_block block, const Lookahead& given) {
    if (block.is_one_cell) {
        add_to_one_cell<power>(table, weights, block);
        return;
    }
    const Lookahead look_ahead = given;  // no addition can change a copy, so it stays in registers
    const piece_adder<weight_pieces<W, power>::count> add{table};
    for_each_cut<power>(table, weights, block, look_ahead,
                        [&](const auto& cut, std::size_t place) { cut.take_step(place, add); });
}

}  // namespace assay::detail::inline ASSAY_TARGET
