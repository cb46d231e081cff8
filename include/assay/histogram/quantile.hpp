#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>

#include <assay/core/error.hpp>
#include <assay/core/numbers.hpp>
#include <assay/rules/histogram/bin_rule.hpp>
#include <assay/rules/summary/quantile_rank.hpp>

namespace assay::detail {

/// The point that lies `share` of the way from `low` to `high`, even if `high - low` overflows.
inline double interpolate(double low, double high, double share) {
    const double distance = high - low;
    return is_finite_value(distance) ? low + opaque(share * distance)
                                     : opaque(low * (1 - share)) + opaque(high * share);
}

/// Computes `histogram::quantile` from one count for each slot of the rule.
inline double quantile_of(const bin_rule& rule, std::span<const std::uint64_t> slots, double q) {
    if (!is_share(q)) {
        fail("quantile: q is ", q, ", but must lie in [0, 1]");
    }
    const std::uint64_t n = std::accumulate(slots.begin(), slots.end() - 1, std::uint64_t{0});
    if (n == 0) {
        fail("quantile: the histogram holds no values", slots.back() > 0 ? " but NaN" : "");
    }
    const double target = rank_at(q, static_cast<double>(n));
    const std::uint64_t rank = quantile_rank(q, n);
    std::size_t slot = 0;
    std::uint64_t before = 0;
    for (; before + slots[slot] < rank; ++slot) {
        before += slots[slot];
    }
    if (rule.bins() == 0) {
        fail("quantile: no value lies in a bin");
    }
    if (slot == 0 || slot == rule.overflow_slot()) {
        fail("quantile: q is ", q, ", and the value of rank ", rank, " of ", n, " lies in the ",
             slot == 0 ? "underflow, below " : "overflow, from ",
             slot == 0 ? rule.edges.front() : rule.edges.back());
    }
    const double low = rule.edges[slot - 1];
    const double high = rule.edges[slot];
    const bool closed = low == high || (rule.include_high && slot == rule.bins());
    const double share = (target - static_cast<double>(before)) / static_cast<double>(slots[slot]);
    return std::clamp(interpolate(low, high, share), low, closed ? high : step_float(high, -1));
}

}  // namespace assay::detail
