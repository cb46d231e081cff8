#pragma once

// The kernels that reduce a tensor to a few numbers, each in one pass.

#include <concepts>
#include <cstdint>
#include <optional>

#include <assay/backend/device/walk.hpp>
#include <assay/rules/bad_values.hpp>
#include <assay/rules/census.hpp>
#include <assay/rules/digest_mix.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

template <class T>
struct range_share {
    device_elements<T> x;
    range_filter filter;

    ASSAY_DEVICE value_range<T> operator()(worker own) const {
        value_range<T> range;
        x.for_share(own, [&](const T& value, std::uint64_t) { range.add(value, filter); });
        return range;
    }
};

template <class T>
value_range<T> find_range(const device& exec, const strided<on_device<T>>& x, range_filter filter) {
    return sum_over_tensor<value_range<T>, range_share<T>>(exec, x, filter);
}

template <class T>
struct census_share {
    device_elements<T> x;

    ASSAY_DEVICE census<T> operator()(worker own) const {
        census<T> result;
        exact_t<T> origin = 0;
        deviation_sums sums;
        x.for_share(own, [&](const T& value, std::uint64_t) {
            result.range.add(value);
            if (is_finite(value)) {
                origin = result.range.finite == 1 ? exact_value(value) : origin;
                sums.add(value, origin, 1);
                result.zeros += exact_value(value) == 0 ? 1U : 0U;
            }
        });
        if (result.range.finite == 0) {
            return result;
        }
        const double scale = moment_scale(result.range);
        if (std::same_as<T, double> && scale != 1 && result.zeros < result.range.finite) {
            sums = scaled_sums(own, origin, scale);
        }
        result.spread = moments::of_block(result.range.finite, origin, scale, sums);
        return result;
    }

    /// Only doubles whose squares would overflow or vanish are read again.
    [[nodiscard]] ASSAY_DEVICE deviation_sums scaled_sums(worker own, exact_t<T> origin,
                                                          double scale) const {
        deviation_sums sums;
        x.for_share(own, [&](const T& value, std::uint64_t) {
            if (is_finite(value)) {
                sums.add(value, origin, scale);
            }
        });
        return sums;
    }
};

template <class T>
census<T> take_census(const device& exec, const strided<on_device<T>>& x) {
    return sum_over_tensor<census<T>, census_share<T>>(exec, x);
}

template <class T>
struct digest_share {
    device_elements<T> x;
    std::uint64_t offset;

    ASSAY_DEVICE std::uint64_t operator()(worker own) const {
        digest_sum sum;
        x.for_share(own, [&](const T& value, std::uint64_t position) {
            sum.add(value, offset + position);
        });
        return sum.total();
    }
};

template <class T>
std::uint64_t digest_of(const device& exec, const strided<on_device<T>>& x,
                        std::uint64_t position) {
    return sum_over_tensor<std::uint64_t, digest_share<T>>(exec, x, position);
}

template <class T>
struct bad_value_share {
    device_elements<T> x;
    flaw_rule rule;

    ASSAY_DEVICE bad_value operator()(worker own) const {
        bad_value first;
        x.for_share(own, [&](const T& value, std::uint64_t position) {
            first += {rule.flaw_of(value), position};
        });
        return first;
    }
};

template <real_element T>
bad_value find_bad_value(const device& exec, const strided<on_device<T>>& x,
                         const flaw_rule& rule) {
    return sum_over_tensor<bad_value, bad_value_share<T>>(exec, x, rule);
}

template <real_element T>
std::optional<std::uint64_t> find_nonfinite(const device& exec, const strided<on_device<T>>& x) {
    const bad_value first = find_bad_value(exec, x, {});
    return first.kind == flaw::none ? std::nullopt : std::optional{first.position};
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
