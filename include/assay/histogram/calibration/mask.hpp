#pragma once

// Attention scores are often masked with a finite constant in place of -inf. Levels that reached
// the constant would turn every real score into 0, so calibration leaves it out as it does -inf.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include <assay/histogram/calibration/magnitudes.hpp>

namespace assay::detail {

/// A mask is the floats at or below -8192, if all others are at least 16 times smaller and not all
/// zero. Language models also have a few real activations of that size, so the mask must be a
/// customary constant, or make up a quarter of the values.
template <class = void>
class finite_mask {
public:
    explicit finite_mask(const magnitudes<>& values) {
        const bool may_have_one =
            values.type >= element_type::float16 &&
            (values.knows_signs ||
             (values.facts.is_exact && values.facts.bounds.greatest < least_magnitude));
        if (!may_have_one || values.largest < least_magnitude) {
            return;
        }
        double count = 0;
        double real_reach = 0;
        bool has_real = false;
        nearest_ = values.largest;
        for (const magnitude_band& band : values.bands) {
            if (band.low >= least_magnitude && (band.is_negative || !values.knows_signs)) {
                count += band.count;
                nearest_ = std::min(nearest_, band.high);
            } else {
                real_.push_back(band);
                real_reach = std::max(real_reach, band.low);
                has_real = has_real || band.high > 0;
            }
        }
        if (has_real && real_reach < std::min(nearest_ / 16, least_magnitude) &&
            (is_customary(nearest_) || 4 * count >= values.binned)) {
            count_ = static_cast<std::uint64_t>(std::min(count, 0x1p63));
        }
    }

    /// The number of masked values, which is 0 if there is no mask.
    [[nodiscard]] std::uint64_t count() const { return count_; }

    /// Takes the mask out of the values in which it was found. Throws `assay::error`, naming
    /// `call`, if it has made the bins too wide to show the others.
    void remove_from(magnitudes<>& values, std::string_view call) const {
        if (count_ == 0) {
            return;
        }
        values.set_bands(real_);
        values.facts.bounds.least = -values.largest;
        for (const magnitude_band& band : real_) {
            if (band.high - band.low > values.largest / 4) {
                fail(call, ": a mask of about ", text_of(-nearest_, 3), " in ",
                     counted(count_, "value"),
                     " makes the bins too wide for the others; mask with -inf, or count the values "
                     "in logarithmic bins with abs");
            }
        }
    }

private:
    static constexpr double least_magnitude = 8192;

    /// Those are -1e4, the lowest float16, and anything from -1e8 down. The scores may have been
    /// added to them.
    static bool is_customary(double magnitude) {
        return std::abs(magnitude - 1e4) <= 200 || std::abs(magnitude - 65504) <= 200 ||
               magnitude >= 0.99e8;
    }

    std::vector<magnitude_band> real_;
    std::uint64_t count_ = 0;
    /// The least magnitude in the mask, to within a band.
    double nearest_ = 0;
};

}  // namespace assay::detail
