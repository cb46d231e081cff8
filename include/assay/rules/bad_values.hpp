#pragma once

#include <concepts>
#include <cstdint>
#include <limits>

#include <assay/core/host_device.hpp>
#include <assay/core/numbers.hpp>

namespace assay::detail {

enum class flaw : std::uint8_t { none, nan, pos_inf, neg_inf, too_large };

/// Which values a guard objects to. `above` concerns finite magnitudes only.
struct flaw_rule {
    bool nan = true;
    bool pos_inf = true;
    bool neg_inf = true;
    double above = std::numeric_limits<double>::max();

    template <real_element T>
    [[nodiscard]] ASSAY_HOST_DEVICE flaw flaw_of(const T& x) const {
        if (is_finite(x)) {
            return widened(x) > above || widened(x) < -above ? flaw::too_large : flaw::none;
        }
        if (is_nan(x)) {
            return nan ? flaw::nan : flaw::none;
        }
        if (bits_of(x) < 0) {
            return neg_inf ? flaw::neg_inf : flaw::none;
        }
        return pos_inf ? flaw::pos_inf : flaw::none;
    }
};

struct bad_value {
    flaw kind = flaw::none;
    std::uint64_t position = 0;

    /// Keeps the earlier one.
    ASSAY_HOST_DEVICE bad_value& operator+=(const bad_value& other) {
        if (other.kind != flaw::none && (kind == flaw::none || other.position < position)) {
            *this = other;
        }
        return *this;
    }
};

}  // namespace assay::detail
