#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <tuple>
#include <unordered_map>
#include <vector>

#include <assay/histogram/calibration/magnitudes.hpp>

namespace program {

/// Groups values by their sign, their exponent and their first 11 binary digits, and keeps the
/// count and the exact range of each group. That is slower than a histogram, but no outlier or mask
/// can make it coarse, and few values need little memory.
class value_cells {
public:
    /// Estimates the memory that this many values need.
    static std::uint64_t bytes_for(std::uint64_t values) {
        return sizeof(value_cells) + 64 * std::min<std::uint64_t>(values, 1 << 15);
    }

    void add(double value) {
        if (!assay::detail::is_finite(value)) {
            ++nonfinite_;
            return;
        }
        const double magnitude = std::abs(value);
        // No other value has the key of zero.
        const std::int64_t key = value == 0 ? 1 << 30 : assay::detail::bits_of(value) >> 42;
        band& own = cells_.try_emplace(key, band{magnitude, magnitude, 0, value < 0}).first->second;
        own.low = std::min(own.low, magnitude);
        own.high = std::max(own.high, magnitude);
        ++own.count;
    }

    /// The bands are sorted, so that the order of the values cannot change a sum over them.
    [[nodiscard]] assay::detail::magnitudes<> magnitudes(assay::detail::element_type type) const {
        std::vector<band> bands;
        bands.reserve(cells_.size());
        for (const auto& [key, each] : cells_) {
            bands.push_back(each);
        }
        std::ranges::sort(bands, {},
                          [](const band& each) { return std::tuple{each.is_negative, each.low}; });
        return {type, bands, nonfinite_};
    }

private:
    using band = assay::detail::magnitude_band;

    std::unordered_map<std::int64_t, band> cells_;
    std::uint64_t nonfinite_ = 0;
};

}  // namespace program
