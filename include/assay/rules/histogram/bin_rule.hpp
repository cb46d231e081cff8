#pragma once

// The definition of a histogram with fixed edges: which counter each value goes to.

#include <algorithm>
#include <cstddef>
#include <vector>

#include <assay/core/element.hpp>
#include <assay/core/exact_value.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/numbers.hpp>

namespace assay::detail {

/// Assigns every value to a slot, which is the index of one of a histogram's counters. Slot 0 is
/// underflow, slot i + 1 is bin i, and the last two slots are overflow and NaN.
///
/// A bin includes its lower edge and excludes its upper one, except that `include_high` closes the
/// last bin. With `abs`, magnitudes are counted.
struct bin_rule {
    /// The edges, in ascending order. Only a streaming histogram with no bins yet has none.
    std::vector<double> edges{};
    bool include_high = false;
    bool abs = false;

    friend bool operator==(const bin_rule& a, const bin_rule& b) {
        return a.include_high == b.include_high && a.abs == b.abs &&
               in_standard_mode([&] { return a.edges == b.edges; });
    }

    [[nodiscard]] std::size_t bins() const { return std::max<std::size_t>(edges.size(), 1) - 1; }
    [[nodiscard]] std::size_t overflow_slot() const { return bins() + 1; }
    [[nodiscard]] std::size_t nan_slot() const { return bins() + 2; }
    [[nodiscard]] std::size_t slot_count() const { return bins() + 3; }

    /// Finds the slot by a binary search with exact comparisons. Every faster method must agree
    /// with this one.
    template <element T>
    [[nodiscard]] std::size_t slot_of(const T& x) const {
        if (is_nan(x)) {
            return nan_slot();
        }
        if (!is_finite(x)) {
            return abs || widened(x) > widened_t<T>{0} ? overflow_slot() : 0;
        }
        const exact_t<T> value = exact_value(x, abs);
        const auto passed = [value](double edge) { return !is_below(value, edge); };
        const auto slot = static_cast<std::size_t>(
            std::partition_point(edges.begin(), edges.end(), passed) - edges.begin());
        const bool on_closed_end =
            include_high && slot == overflow_slot() && !is_above(value, edges.back());
        return on_closed_end ? bins() : slot;
    }
};

}  // namespace assay::detail
