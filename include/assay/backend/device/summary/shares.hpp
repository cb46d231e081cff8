#pragma once

// For each kind of summary, the functor that computes one worker's partial result from its share of
// a tensor. runtime/launch.hpp defines workers and shares.

#include <concepts>
#include <cstdint>

#include <assay/backend/device/runtime/elements.hpp>
#include <assay/rules/summary/bad_values.hpp>
#include <assay/rules/summary/digest.hpp>
#include <assay/rules/summary/statistics.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

template <class T>
struct range_share {
    device_elements<T> x;
    range_filter filter;

    ASSAY_DEVICE value_range<T> operator()(worker own) const {
        value_range<T> range;
        x.for_each_in_share(own, [&](const T& value, std::uint64_t) { range.add(value, filter); });
        return range;
    }
};

template <class T>
struct statistics_share {
    device_elements<T> x;

    ASSAY_DEVICE statistics<T> operator()(worker own) const {
        statistics<T> result;
        exact_t<T> origin = 0;
        deviation_sums sums;
        x.for_each_in_share(own, [&](const T& value, std::uint64_t) {
            result.range.add(value);
            if (is_finite(value)) {
                origin = result.range.finite == 1 ? exact_value(value) : origin;
                sums.add(value, origin, 1);
            }
        });
        if (result.range.finite == 0) {
            return result;
        }
        const double scale = moment_scale(result.range);
        if (std::same_as<T, double> && scale != 1 && result.range.zeros < result.range.finite) {
            sums = scaled_sums(own, origin, scale);
        }
        result.spread = moments::of_block(result.range.finite, origin, scale, sums);
        return result;
    }

    /// Reads the share a second time, with a scale. Only doubles whose squares would overflow or
    /// underflow need this.
    [[nodiscard]] ASSAY_DEVICE deviation_sums scaled_sums(worker own, exact_t<T> origin,
                                                          double scale) const {
        deviation_sums sums;
        x.for_each_in_share(own, [&](const T& value, std::uint64_t) {
            if (is_finite(value)) {
                sums.add(value, origin, scale);
            }
        });
        return sums;
    }
};

template <class T>
struct digest_share {
    device_elements<T> x;
    std::uint64_t offset;

    ASSAY_DEVICE std::uint64_t operator()(worker own) const {
        digest_sum sum;
        x.for_each_in_share(own, [&](const T& value, std::uint64_t position) {
            sum.add(value, offset + position);
        });
        return sum.total();
    }
};

template <class T>
struct bad_value_share {
    device_elements<T> x;
    bad_value_rule rule;

    ASSAY_DEVICE bad_value operator()(worker own) const {
        bad_value first;
        x.for_each_in_share(own, [&](const T& value, std::uint64_t position) {
            first += {rule.kind_of(value), position};
        });
        return first;
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
