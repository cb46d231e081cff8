#pragma once

// The vector loops of exact quantiles. Most values lie outside a bracket or repeat its common
// ordinals, so those are counted in registers. Only the rest reach the histogram's counters.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <assay/backend/simd/tuning.hpp>
#include <assay/backend/simd/vector/intrinsics.hpp>
#include <assay/rules/summary/brackets.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Does what `ordinal_rule::ordinal_of` does for a register of bits that are already extended, and
/// adds `more`. Unless `may_carry` is set, the rule must have no carry.
template <class Ordinal, bool may_carry = true>
class ordinal_maker {
public:
    explicit ordinal_maker(const ordinal_rule<Ordinal>& rule, Ordinal more = 0)
        : flip_(rule.flip), carry_(rule.carry), offset_(rule.offset + more) {}

    batch<Ordinal> operator()(const batch<Ordinal>& bits) const {
        using word = std::make_signed_t<Ordinal>;
        const batch<Ordinal> sign = as<Ordinal>(as<word>(bits) >> (8 * sizeof(word) - 1));
        const batch<Ordinal> sum = (bits ^ (sign & flip_)) + offset_;
        return may_carry ? sum + (sign & carry_) : sum;
    }

private:
    batch<Ordinal> flip_;
    batch<Ordinal> carry_;
    batch<Ordinal> offset_;
};

/// The finder for elements of 8 or 16 bits, which have a bin for each ordinal.
template <class Bits>
class narrow_ordinal_finder {
public:
    explicit narrow_ordinal_finder(const ordinal_rule<std::uint32_t>& rule)
        : ordinals_of_{rule}, nan_slot_(rule.greatest + 1) {}

    words operator()(const Bits* values) const {
        const words bits = load_extended<std::make_signed_t<Bits>>(values);
        return as<std::int32_t>(xsimd::min(ordinals_of_(as<std::uint32_t>(bits)), nan_slot_));
    }

private:
    ordinal_maker<std::uint32_t> ordinals_of_;
    unsigned_words nan_slot_;
};

/// The finder for positions that are known to lie in a bin. The first bin starts at `origin`.
template <class Ordinal>
class bin_finder {
public:
    bin_finder(Ordinal origin, int shift) : origin_(origin), shift_{shift} {}

    words operator()(const Ordinal* values) const {
        if constexpr (sizeof(Ordinal) == 4) {
            return as<std::int32_t>(bins_at(values));
        } else {
            return low_words(
                batch_pair<Ordinal>{bins_at(values), bins_at(values + lane_count / 2)});
        }
    }

private:
    [[nodiscard]] batch<Ordinal> bins_at(const Ordinal* values) const {
        return (load<Ordinal>(values) - origin_) >> shift_;
    }

    batch<Ordinal> origin_;
    int shift_;
};

/// The values that a sieve has counted itself.
struct sieve_counts {
    std::uint64_t nan = 0;
    std::uint64_t below = 0;
    /// Those that have each of the bracket's common ordinals.
    std::array<std::uint64_t, most_common> repeats{};
};

/// The sieve turns an ordinal into a position, which is its distance from the bracket's low end
/// plus this number. As signed integers, which every instruction set can compare, positions are in
/// the order: inside the bracket, above it, NaN, and below it.
template <class Ordinal>
inline constexpr Ordinal sieve_origin = Ordinal{1} << (8 * sizeof(Ordinal) - 1);

/// Does what `sieve` does, for a whole number of cache lines. The bracket has `commons` common
/// ordinals. Only the slowest form, with `most_common`, takes fewer too, or a rule with a carry.
template <std::size_t commons, class Ordinal>
[[gnu::flatten, gnu::noinline]] Ordinal* sieve_lines(const Ordinal* values, std::size_t size,
                                                     const ordinal_rule<Ordinal>& rule,
                                                     const bracket<Ordinal>& plan,
                                                     sieve_counts& counts, Ordinal* to) {
    using word = std::make_signed_t<Ordinal>;
    using vector = batch<word>;
    const Ordinal to_position = sieve_origin<Ordinal> - plan.low;
    const auto position_of = [=](Ordinal ordinal) {
        return vector(static_cast<word>(ordinal + to_position));
    };
    const ordinal_maker<Ordinal, commons == most_common> positions_of{rule, to_position};
    const vector last_inside = position_of(plan.high);
    const vector last_above = position_of(rule.greatest);
    const vector last_nan = position_of(~Ordinal{0});
    const bool has_common = commons == 1 || (commons > 1 && !plan.common.empty());
    const vector first_common = position_of(has_common ? plan.common.front() : 0);
    const vector last_common = position_of(has_common ? plan.common.back() : 0);
    vector nan_or_below(0);
    vector below(0);
    vector first_repeats(0);
    vector last_repeats(0);
    constexpr std::size_t line = 64 / sizeof(Ordinal);
    for (const Ordinal* next = values; next != values + size; next += line) {
        prefetch_ahead<line>(next, tuning::sieve_prefetch_bytes);
#pragma GCC unroll 4
        for (std::size_t i = 0; i < line; i += vector::size) {
            const vector positions = as<word>(positions_of(in_register(load<Ordinal>(next + i))));
            count_where(last_above < positions, nan_or_below);
            count_where(last_nan < positions, below);
            auto passes = at_most(positions, last_inside);
            if (has_common) {
                const auto is_first = positions == first_common;
                count_where(is_first, first_repeats);
                passes = passes & ~is_first;
            }
            if (has_common && commons > 1) {
                const auto is_last = positions == last_common;
                count_where(is_last, last_repeats);
                passes = passes & ~is_last;
            }
            to += store_where(passes, positions, to);
        }
    }
    const auto total = [](const vector& x) { return static_cast<std::uint64_t>(sum_of_lanes(x)); };
    counts.nan += total(nan_or_below - below);
    counts.below += total(below);
    counts.repeats[0] += total(first_repeats);
    counts.repeats[1] += total(last_repeats);
    return to;
}

/// Reads `size` elements, fewer than 2^31. Writes to `to` the positions of those that lie in the
/// bracket and are not common, and returns their end. `to` must have room for all the elements.
template <class Ordinal>
Ordinal* sieve(const Ordinal* values, std::size_t size, const ordinal_rule<Ordinal>& rule,
               const bracket<Ordinal>& plan, sieve_counts& counts, Ordinal* to) {
    const std::size_t whole = size - size % (64 / sizeof(Ordinal));
    switch (rule.carry == 0 ? plan.common.size() : most_common) {
        case 0: to = sieve_lines<0>(values, whole, rule, plan, counts, to); break;
        case 1: to = sieve_lines<1>(values, whole, rule, plan, counts, to); break;
        default: to = sieve_lines<most_common>(values, whole, rule, plan, counts, to); break;
    }
    for (std::size_t i = whole; i < size; ++i) {
        const Ordinal ordinal = rule.ordinal_of(values[i]);
        counts.nan += ordinal > rule.greatest ? 1U : 0U;
        counts.below += ordinal < plan.low ? 1U : 0U;
        if (const auto found = std::ranges::find(plan.common, ordinal);
            found != plan.common.end()) {
            ++counts.repeats[static_cast<std::size_t>(found - plan.common.begin())];
        } else if (ordinal >= plan.low && ordinal <= plan.high) {
            *to++ = ordinal - plan.low + sieve_origin<Ordinal>;
        }
    }
    return to;
}

/// Applies a packing to the distances of `size` positions from `origin`, and writes those that stay
/// to `packed`, which may be `positions`. Removes the others from `sieved` too, and returns how
/// many stay.
template <class Ordinal>
[[gnu::flatten, gnu::noinline]] std::size_t pack(bin_packing packing, const Ordinal* moves,
                                                 const Ordinal* positions, Ordinal origin,
                                                 std::size_t size, Ordinal* packed,
                                                 Ordinal* sieved) {
    using vector = batch<Ordinal>;
    const bin_finder<Ordinal> bins_of{origin, packing.shift};
    const vector dropped(bin_packing::dropped);
    std::size_t kept = 0;
    const auto keep = [&](std::size_t first, const vector& move) {
        const vector position = load<Ordinal>(positions + first) - vector(origin) + move;
        store_where(move != dropped, load<Ordinal>(sieved + first), sieved + kept);
        kept += store_where(move != dropped, position, packed + kept);
    };
    std::size_t i = 0;
    for (; i + lane_count <= size; i += lane_count) {
        const lanes<Ordinal> move = gather(moves + packing.first, bins_of(positions + i));
        if constexpr (sizeof(Ordinal) == 4) {
            keep(i, move);
        } else {
            keep(i, move.first);
            keep(i + vector::size, move.second);
        }
    }
    for (; i < size; ++i) {
        if (Ordinal position = positions[i] - origin; packing.apply(position, moves)) {
            packed[kept] = position;
            sieved[kept++] = sieved[i];
        }
    }
    return kept;
}

}  // namespace assay::detail::inline ASSAY_TARGET
