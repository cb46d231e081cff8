#pragma once

// The rank that a quantile stands for. Exact quantiles and those of histograms share this rule.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <assay/core/numbers.hpp>

namespace assay::detail {

/// Whether `q` lies in [0, 1].
inline bool is_share(double q) { return is_finite_value(q) && q >= 0 && q <= 1; }

/// Returns `share * count`, made whole if it is within rounding error of a whole number. Shares
/// such as 0.55 are not exact doubles, so 0.55 * 100 comes out just above 55, and would otherwise
/// be rounded up to rank 56.
inline double rank_at(double share, double count) {
    const double product = opaque(share * count);
    const double whole = std::round(product);
    return std::abs(product - whole) <= whole * 0x1p-51 ? whole : product;
}

/// Returns `max(1, ceil(q * n))`, the rank of the quantile `q` among `n` values. The least value
/// has rank 1.
inline std::uint64_t quantile_rank(double q, std::uint64_t n) {
    const double target = rank_at(q, static_cast<double>(n));
    return target >= static_cast<double>(n)
               ? n
               : std::max<std::uint64_t>(1, static_cast<std::uint64_t>(std::ceil(target)));
}

}  // namespace assay::detail
