#pragma once

// Logarithmic bins that are described by their bounds alone, as even_bins.hpp does for linear ones.

#include <cstddef>
#include <cstdint>

#include <assay/core/element.hpp>
#include <assay/core/exact_value.hpp>
#include <assay/rules/histogram/edges.hpp>
#include <assay/rules/histogram/fine_log_plan.hpp>

namespace assay::detail {

/// Assigns values to the same slots as the `bin_rule` with the logarithmic edges from `low` to
/// `high`. Kernels may use it only if `has_estimate` is true.
struct even_log_bins {
    std::size_t bins = 0;
    double low = 0;
    double high = 0;
    bool include_high = false;
    bool abs = false;

    /// Whether `estimate` is set.
    bool has_estimate = false;
    fine_log_estimate estimate{};

    [[nodiscard]] std::size_t overflow_slot() const { return bins + 1; }
    [[nodiscard]] std::size_t nan_slot() const { return bins + 2; }

    /// Sets up the estimate if it holds for these bins. It is the same for every element type.
    template <element T>
    void choose_method() {
        if (bins > most_bins_for_powers) {
            return;
        }
        if (const auto fitted = fine_log_estimate::fit(bins, low, high)) {
            estimate = *fitted;
            has_estimate = true;
        }
    }

    /// Whether a value that lies near the lower edge of `slot` belongs to the slot before.
    template <class Exact>
    [[nodiscard]] bool is_before(Exact value, std::int32_t slot) const {
        const auto index = static_cast<std::size_t>(slot - 1);
        if (index == bins) {
            return include_high ? !is_above(value, high) : is_below(value, high);
        }
        return index == 0 ? is_below(value, low)
                          : is_below_log_edge(round_down(value), index, bins, low, high);
    }
};

}  // namespace assay::detail
