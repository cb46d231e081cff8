#pragma once

// Index formulas for linear bins. Each is monotone, so trying it on both sides of every edge
// proves what it does for every value.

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

/// Bins per unit. Halving first keeps the width finite.
inline double linear_scale(const bin_rule& rule) {
    return static_cast<double>(rule.bins()) / 2 / (rule.edges.back() / 2 - rule.edges.front() / 2);
}

/// More than the rounding errors of a formula and of the edges together, in bins. Adding it makes
/// a formula err upwards only. `reach` bounds the formula's own values.
inline double linear_bias(const bin_rule& rule, double reach) {
    const double largest = std::max(std::abs(rule.edges.front()), std::abs(rule.edges.back()));
    return 0x1p-51 * (reach + largest * linear_scale(rule) * 2);
}

/// A formula whose cell is the slot, apart from two edges that are compared outright.
struct exact_formula {
    bucket_map buckets;
    /// Floats crowd around zero more closely than the formula resolves.
    std::size_t slot_nearest_zero = 1;
    /// The upper bound itself belongs below its edge.
    bool closed = false;

    /// Nothing if some value lies within the bias below an edge, which is rare.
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
    /// How many cuts land before their slot, and how many keys before a cut land in its slot or
    /// later. With no branch, and compiled apart from its caller, the loop is vectorised.
    template <std::floating_point Key>
    [[gnu::noinline]] static std::int32_t count_faults(bucket_map bucket_count, const Key* cuts,
                                                       std::int32_t last) {
        std::int32_t faults = 0;
        for (std::int32_t slot = 1; slot <= last; ++slot) {
            faults += int{bucket_count.bucket(cuts[slot]) < slot} +
                      int{bucket_count.bucket(step_float(cuts[slot], -1)) >= slot};
        }
        return faults;
    }

    /// A key may land one slot too high just before an edge that is compared outright.
    template <std::floating_point Key>
    [[nodiscard]] bool holds(const cut_list<Key>& cuts, std::size_t overflow) const {
        const auto excused = [&](std::size_t slot) {
            return int{static_cast<std::size_t>(buckets.bucket(cuts.key_before(slot))) == slot};
        };
        return count_faults(buckets, cuts.data(), static_cast<std::int32_t>(overflow)) ==
               excused(slot_nearest_zero) +
                   (closed && slot_nearest_zero != overflow ? excused(overflow) : 0);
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

/// The slot in fixed point: (x + offset) * scale, clamped to [least, most] and rounded.
struct linear_estimate {
    /// Adding this leaves the nearest integer in a double's low word.
    static constexpr double rounder = 0x1p52;

    estimate_format format;
    double offset = 0;
    double scale = 1;
    /// Zeros are common and often lie on an edge, so they get the middle of their slot instead.
    double at_zero = 0;

    /// Nothing if bins are so narrow that rounding spans a whole one.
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
