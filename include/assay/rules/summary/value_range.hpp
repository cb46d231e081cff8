#pragma once

// The partial result of finding a tensor's least and greatest values.

#include <algorithm>
#include <cstdint>

#include <assay/core/element.hpp>
#include <assay/core/exact_value.hpp>
#include <assay/core/host_device.hpp>
#include <assay/rules/summary/value_bounds.hpp>

namespace assay::detail {

/// Whether `value`, or its magnitude if `abs`, is finite and greater than zero.
template <element T>
ASSAY_HOST_DEVICE bool is_positive(const T& value, bool abs) {
    return is_finite(value) && exact_value(value, abs) > 0;
}

/// Selects the values that a `value_range` takes into account.
struct range_filter {
    /// Whether each value is replaced by its magnitude.
    bool abs = false;
    /// Whether only positive finite values are taken. The others are then not even counted.
    bool positive = false;
};

/// The least and greatest finite values in part of a tensor, and how many of its values are finite,
/// NaN and infinite. Parts are merged with `+=`.
template <element T>
struct value_range {
    std::uint64_t finite = 0;
    std::uint64_t nan = 0;
    std::uint64_t pos_inf = 0;
    std::uint64_t neg_inf = 0;
    /// `min` and `max` are meaningful only if `finite` is not 0.
    exact_t<T> min = 0;
    exact_t<T> max = 0;
    /// The bounds of all finite values and the number of zeros, whatever the filter.
    value_bounds bounds{};
    std::uint64_t zeros = 0;

    [[nodiscard]] std::uint64_t total() const { return finite + nan + pos_inf + neg_inf; }

    ASSAY_HOST_DEVICE void add(const T& value, range_filter filter = {}) {
        const bool abs = filter.abs;
        bounds.add(value);
        zeros += is_finite(value) && exact_value(value) == 0 ? 1U : 0U;
        if (filter.positive && !is_positive(value, abs)) {
            return;
        }
        if (is_finite(value)) {
            const exact_t<T> exact = exact_value(value, abs);
            min = finite > 0 ? std::min(min, exact) : exact;
            max = finite > 0 ? std::max(max, exact) : exact;
            ++finite;
        } else if (is_nan(value)) {
            ++nan;
        } else if (abs || widened(value) > widened_t<T>{0}) {
            ++pos_inf;
        } else {
            ++neg_inf;
        }
    }

    ASSAY_HOST_DEVICE value_range& operator+=(const value_range& other) {
        if (other.finite > 0) {
            min = finite > 0 ? std::min(min, other.min) : other.min;
            max = finite > 0 ? std::max(max, other.max) : other.max;
        }
        bounds += other.bounds;
        zeros += other.zeros;
        finite += other.finite;
        nan += other.nan;
        pos_inf += other.pos_inf;
        neg_inf += other.neg_inf;
        return *this;
    }
};

}  // namespace assay::detail
