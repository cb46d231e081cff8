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

/// The pieces of some weights of type W, and the index in the table of each one's first limb. Those
/// of weight i of a block are at i % `size`.
template <class W>
struct alignas(64) weight_pieces {
    /// How many weights the additions are behind the cutting.
    static constexpr std::size_t lag = 64;
    static constexpr std::size_t size = 2 * lag;

    std::array<std::uint32_t, size> limbs;
    std::array<std::array<std::uint64_t, size>, sizeof(W) / 4> pieces;
};

/// Returns a constant that stays in a register or on the stack. GCC would otherwise build it anew
/// in each turn of a loop.
template <class V>
batch<V> kept(V value) {
    return in_register(batch<V>(value));
}

/// Cuts weights into their pieces, a vector at a time.
class weight_cutter {
public:
    explicit weight_cutter(const cell_table& table)
        : first_exponent_{kept(table.planes.first * plane_bits)},
          cells_{kept(static_cast<std::uint32_t>(table.cells))},
          one_{kept(1)},
          rounder_{kept(0x1.8p52)} {}

    /// Returns the cutter for floats. It writes the pieces of a vector of weights to the places
    /// from `at` on, or returns false if a weight is not finite.
    [[nodiscard]] auto for_type(const float* /*weights*/) const {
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
    [[nodiscard]] auto for_type(const double* /*weights*/) const {
        return [*this, no_sign = kept(0x7fffffff), last_field = kept(2046),
                first_field = in_register(first_exponent_ + 1075),
                unit = kept(std::uint64_t{1075} << 52), places = kept(std::uint64_t{15} << 52),
                no_field = kept(~(std::uint64_t{2047} << 52)),
                high_rounder = kept(0x1.8p84)](const double* weights, const std::int32_t* cells,
                                               weight_pieces<double>& to, std::size_t at) {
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
            store_anywhere(&to.limbs[at], limb_indices(field - first_field, cells));
            const auto cut = [&](const wide_words& own, std::size_t place) {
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
            };
            cut(bits.first, at);
            cut(bits.second, at + lane_count / 2);
            return true;
        };
    }

private:
    using reals = batch<double>;

    /// Adding a rounder to a much smaller double puts the nearest multiple of the rounder's last
    /// place in its fraction.
    static wide_words integers_in(const reals& sum, const reals& rounder) {
        return as<std::uint64_t>(sum) - as<std::uint64_t>(rounder);
    }

    /// Returns the index of the limbs for exponents that count from the first plane. A zero may lie
    /// below that plane, and goes to it.
    [[nodiscard]] unsigned_words limb_indices(const words& exponents,
                                              const std::int32_t* cells) const {
        return as<std::uint32_t>(xsimd::max(exponents >> 4, words(0))) * cells_ +
               load<std::uint32_t>(cells) + as<std::uint32_t>(one_);
    }

    words first_exponent_;
    unsigned_words cells_;
    words one_;
    reals rounder_;
};

/// Adds weights one at a time, and leaves pieces of 0 in their places.
template <class W>
[[gnu::cold, gnu::noinline]] void add_uncut_weights(const cell_table table, const W* weights,
                                                    const std::int32_t* cells, weight_pieces<W>& to,
                                                    std::size_t at) {
    for (std::size_t i = 0; i < lane_count; ++i) {
        table.add<1>(static_cast<std::uint32_t>(cells[i]) + 1U, weights[i], plain_addition{});
        to.limbs[at + i] = 0;
        to.pieces.front()[at + i] = to.pieces.back()[at + i] = 0;
    }
}

/// Calls `add(limb, low, high)` with the pieces of each weight, while it cuts later ones. A float
/// has no high piece.
template <class W, class Add>
void for_each_cut(const cell_table& table, const W* weights, const std::int32_t* cells,
                  std::size_t size, const Add& add) {
    using ring = weight_pieces<W>;
    ring cut;  // NOLINT(*-member-init): written before it is read
    const auto cut_weights = weight_cutter{table}.for_type(weights);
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
                add(cut.limbs[first + j], cut.pieces.front()[first + j],
                    cut.pieces.back()[first + j]);
            }
        }
    }
}

/// Adds `size` weights to their `cells`. Both arrays must go on to the next multiple of
/// `lane_count`, the weights with zeros.
template <class W>
[[gnu::flatten, gnu::noinline]] void add_weights(const cell_table table, const W* weights,
                                                 const std::int32_t* cells, std::size_t size,
                                                 bool is_one_cell) {
    const auto add = [table](std::size_t limb, std::uint64_t low,
                             [[maybe_unused]] std::uint64_t high) {
        table.limbs[limb] += low;
        if constexpr (sizeof(W) == 8) {
            (table.limbs + 2 * table.cells)[limb] += high;
        }
    };
    if (!is_one_cell) {
        for_each_cut(table, weights, cells, size, add);
        return;
    }
    // Pieces for the same limb as the one before them are added up in registers.
    std::size_t last = 0;
    std::uint64_t lows = 0;
    std::uint64_t highs = 0;
    for_each_cut(
        table, weights, cells, size, [&](std::size_t limb, std::uint64_t low, std::uint64_t high) {
            if (limb != last) [[unlikely]] {
                add(std::exchange(last, limb), std::exchange(lows, 0), std::exchange(highs, 0));
            }
            lows += low;
            highs += high;
        });
    add(last, lows, highs);
}

}  // namespace assay::detail::inline ASSAY_TARGET
