#pragma once

// Linear bins that are described by their bounds alone. Making a `bin_plan` takes time for every
// bin, which a histogram that gets few values never wins back. This takes constant time.

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include <assay/core/element.hpp>
#include <assay/core/exact_value.hpp>
#include <assay/core/numbers.hpp>
#include <assay/rules/histogram/edges.hpp>
#include <assay/rules/histogram/linear_plan.hpp>

namespace assay::detail {

/// Whether every value of the element type T is exactly a float.
template <class T>
inline constexpr bool is_exact_in_float = sizeof(T) <= 2 || std::same_as<T, float>;

/// True for a backend whose `count_slots` also takes `even_bins` or `even_log_bins` as its plan.
template <class Backend>
inline constexpr bool takes_even_bins = false;

/// Assigns values to the same slots as the `bin_rule` with the linear edges from `low` to `high`.
/// Kernels may use it only if `has_float_edges` or `has_estimate` is true.
struct even_bins {
    std::size_t bins = 0;
    double low = 0;
    double high = 0;
    bool include_high = false;
    bool abs = false;

    /// Whether the elements are exactly floats, and each edge is `low + i * width` with no rounding
    /// in float arithmetic. That is so for bounds with few digits and a power of two of bins, and
    /// for whole-numbered edges.
    bool has_float_edges = false;
    double width = 0;

    /// Whether `estimate` is set. Its margin comes from a bound on the rounding errors, and not
    /// from a trial at every edge.
    bool has_estimate = false;
    linear_estimate estimate{};

    [[nodiscard]] std::size_t overflow_slot() const { return bins + 1; }
    [[nodiscard]] std::size_t nan_slot() const { return bins + 2; }

    /// Sets up the faster of the two methods that holds for elements of type T, if either does.
    template <element T>
    void choose_method() {
        if (std::max(-low, high) > 0x1p900) {
            return;
        }
        width = (high - low) / static_cast<double>(bins);
        has_float_edges = is_exact_in_float<T> && edges_are_floats();
        if (!has_float_edges && width > 0x1p-900) {
            fit_estimate();
        }
    }

    /// Whether a value that lies near the lower edge of `slot` belongs to the slot before.
    template <class Exact>
    [[nodiscard]] bool is_before(Exact value, std::int32_t slot) const {
        const double lower = edge(slot - 1);
        const bool is_closed = include_high && static_cast<std::size_t>(slot) == overflow_slot();
        return is_closed ? !is_above(value, lower) : is_below(value, lower);
    }

private:
    /// The exponent of the lowest set bit of `x`, or a large number if `x` is 0.
    static int lowest_bit(double x) {
        const auto [mantissa, exponent] = unpack(x);
        return mantissa == 0 ? 1000
                             : exponent + std::countr_zero(static_cast<std::uint64_t>(mantissa));
    }

    /// Every edge, and every distance between two, is a multiple of one power of two. If that
    /// multiple is at most 2^24, it is a float, and so is the product that is checked here.
    [[nodiscard]] bool edges_are_floats() const {
        const int unit = std::min(lowest_bit(low), lowest_bit(width));
        if (width <= 0 || std::abs(unit) > 100 || bins > std::size_t{1} << 20) {
            return false;
        }
        const auto most = from_bits<double>(std::int64_t{1023 + 24 + unit} << 52);
        const double span = opaque(width * static_cast<double>(bins));
        return std::max({-low, high, span}) <= most && opaque(low + span) == high;
    }

    void fit_estimate() {
        const double scale = 1 / width;
        // This is four times the bound of `linear_bias`, in bins.
        const double bias =
            0x1p-49 * (static_cast<double>(overflow_slot()) + 2 * std::max(-low, high) * scale);
        estimate.format = estimate_format::for_slots(overflow_slot());
        const double one = estimate.format.one();
        const double margin = 2 * bias * one + 2;
        if (margin > one / 16) {
            return;
        }
        estimate.format.margin = static_cast<std::int32_t>(margin);
        estimate.offset = (1 + bias) * width - low;
        estimate.scale = scale * one;
        const std::int32_t zero = estimate.at(0);
        const std::int32_t slot = zero >> estimate.format.fraction_bits;
        const bool is_too_high = estimate.format.is_near_edge(zero) && is_before(0.0, slot);
        estimate.at_zero = (slot + (is_too_high ? -0.5 : 0.5)) * one;
        has_estimate = true;
    }

    /// The edge with this index, with the same bits as `make_edges` gives it.
    [[nodiscard]] double edge(std::int32_t index) const {
        const auto count = static_cast<std::int64_t>(bins);
        if (index == 0 || index == count) {
            return index == 0 ? low : high;
        }
        if (has_exact_sums(unpack(low), unpack(high), bins)) {
            const auto n = static_cast<double>(count);
            return opaque(low * n + (high - low) * index) / opaque(n);
        }
        return exact_linear_edge(unpack(low), unpack(high), index, count);
    }
};

}  // namespace assay::detail
