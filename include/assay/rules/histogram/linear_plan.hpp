#pragma once

// The two methods that find the slot of a linear bin by a formula. Each formula is monotone, so
// testing it on both sides of every cut proves its result for every value.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <assay/core/host_device.hpp>
#include <assay/core/numbers.hpp>
#include <assay/rules/histogram/bin_rule.hpp>
#include <assay/rules/histogram/bucket_map.hpp>
#include <assay/rules/histogram/cuts.hpp>
#include <assay/rules/histogram/estimate.hpp>

namespace assay::detail {

/// The number of bins per unit of value. Halving the bounds first keeps their difference finite.
inline double linear_scale(const bin_rule& rule) {
    return static_cast<double>(rule.bins()) / 2 / (rule.edges.back() / 2 - rule.edges.front() / 2);
}

/// An upper bound, in bins, on the rounding errors of a formula and of the edges together. A
/// formula that adds it can err only upwards. `reach` bounds the values that the formula computes.
inline double linear_bias(const bin_rule& rule, double reach) {
    const double largest = std::max(std::abs(rule.edges.front()), std::abs(rule.edges.back()));
    return 0x1p-51 * (reach + largest * linear_scale(rule) * 2);
}

/// The fastest method: a `bucket_map` whose bucket is the slot. At two edges, described below, the
/// bucket may be one too high, so kernels also compare each key with those cuts.
struct exact_formula {
    bucket_map buckets;
    /// The slot whose lower edge is nearest zero. Floats lie closer together there than the formula
    /// can resolve, so float keys are compared with this slot's cut.
    std::size_t slot_nearest_zero = 1;
    /// Whether the upper bound belongs to the last bin. The formula puts it in the overflow slot,
    /// so keys are then compared with that slot's cut.
    bool closed = false;

    /// Returns nothing if the formula would misplace a key, which happens in the rare case that one
    /// lies less than the bias below an edge; or if there are about 2^20 bins or more.
    template <class Key>
    static std::optional<exact_formula> fit(const bin_rule& rule, const cut_list<Key>& cuts) {
        const std::size_t overflow = rule.overflow_slot();
        if (overflow >= (1U << high_word_fraction_bits)) {
            return std::nullopt;
        }
        const double bias = linear_bias(rule, 4 * static_cast<double>(overflow));
        exact_formula formula{
            .buckets = bucket_map::uniform(rule.edges.front(), 1 + bias, linear_scale(rule),
                                           static_cast<std::uint32_t>(overflow)),
            .closed = rule.include_high && cuts.last_slot() == overflow};
        if (!formula.buckets.is_usable()) {
            return std::nullopt;
        }
        const double zero = 1.5 - rule.edges.front() * formula.buckets.scale;
        formula.slot_nearest_zero =
            static_cast<std::size_t>(std::clamp(zero, 1.0, static_cast<double>(overflow)));
        return formula.holds(cuts, overflow) ? std::optional{formula} : std::nullopt;
    }

private:
    /// Counts the cuts that the map puts before their slot, and the keys just below a cut that it
    /// puts in the cut's slot or later. The loop has no branch and is not inlined, so it is
    /// vectorised.
    template <std::floating_point Key>
    [[gnu::noinline]] static std::int32_t count_misplaced(bucket_map map, const Key* cuts,
                                                          std::int32_t last) {
        std::int32_t misplaced = 0;
        for (std::int32_t slot = 1; slot <= last; ++slot) {
            misplaced += int{map.bucket(cuts[slot]) < slot} +
                         int{map.bucket(step_float(cuts[slot], -1)) >= slot};
        }
        return misplaced;
    }

    /// Whether the formula places every key correctly. The key just below a cut may land one slot
    /// too high if kernels compare with that cut anyway.
    template <std::floating_point Key>
    [[nodiscard]] bool holds(const cut_list<Key>& cuts, std::size_t overflow) const {
        const auto tolerated = [&](std::size_t slot) {
            return int{static_cast<std::size_t>(buckets.bucket(cuts.key_before(slot))) == slot};
        };
        return count_misplaced(buckets, cuts.data(), static_cast<std::int32_t>(overflow)) ==
               tolerated(slot_nearest_zero) +
                   (closed && slot_nearest_zero != overflow ? tolerated(overflow) : 0);
    }

    template <std::integral Key>
    [[nodiscard]] bool holds(const cut_list<Key>& cuts, std::size_t overflow) const {
        const auto bucket = [&](Key key) {
            return static_cast<std::size_t>(buckets.bucket(cuts.real(key)));
        };
        for (std::size_t slot = 1; slot <= std::min(cuts.last_slot() + 1, overflow); ++slot) {
            if (slot <= cuts.last_slot() && bucket(cuts[slot]) < slot) {
                return false;
            }
            if (cuts.has_key_before(slot) &&
                bucket(cuts.key_before(slot)) >= slot + (closed && slot == overflow ? 1 : 0)) {
                return false;
            }
        }
        return true;
    }
};

/// The method for linear bins where `exact_formula` fails. It estimates the slot in fixed point, as
/// (x + offset) * scale, clamped and rounded to an integer; see `estimate_format`.
struct linear_estimate {
    /// Adding this to a small, non-negative double leaves the nearest integer in the sum's low 32
    /// bits.
    static constexpr double rounder = 0x1p52;

    estimate_format format;
    double offset = 0;
    double scale = 1;
    /// The estimate that kernels use for zero: the middle of its slot. Zeros are common and often
    /// lie on an edge, where each would otherwise need a comparison with the cut.
    double at_zero = 0;

    /// Sets the margin by testing the formula on both sides of every cut. Returns nothing if the
    /// bins are so narrow that rounding errors exceed half a bin, or that the formula overflows.
    template <class Key>
    static std::optional<linear_estimate> fit(const bin_rule& rule, const cut_list<Key>& cuts) {
        const std::size_t overflow = rule.overflow_slot();
        const double bias = linear_bias(rule, static_cast<double>(overflow));
        linear_estimate estimate{.format = estimate_format::for_slots(overflow)};
        estimate.offset = (1 + bias) / linear_scale(rule) - rule.edges.front();
        estimate.scale = linear_scale(rule) * estimate.format.one();
        if (!is_finite_value(estimate.offset) || !is_finite_value(estimate.scale)) {
            return std::nullopt;
        }
        estimate.at_zero = (static_cast<double>(rule.slot_of(0.0)) + 0.5) * estimate.format.one();
        std::int32_t& margin = estimate.format.margin;
        for (std::size_t slot = 1; slot <= std::min(cuts.last_slot() + 1, overflow); ++slot) {
            const std::int32_t start = static_cast<std::int32_t>(slot) * estimate.format.one();
            if (slot <= cuts.last_slot() && estimate.at(cuts.real(cuts[slot])) < start) {
                return std::nullopt;
            }
            if (cuts.has_key_before(slot)) {
                margin =
                    std::max(margin, estimate.at(cuts.real(cuts.key_before(slot))) - start + 1);
            }
        }
        return margin <= estimate.format.one() / 2 ? std::optional{estimate} : std::nullopt;
    }

    [[nodiscard]] ASSAY_HOST_DEVICE std::int32_t at(double x) const {
        const double clamped = std::clamp<double>((x + offset) * scale, format.least, format.most);
        return static_cast<std::int32_t>(bits_of(clamped + rounder));
    }
};

}  // namespace assay::detail
