#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include <assay/core/error.hpp>
#include <assay/core/numbers.hpp>
#include <assay/histogram/common.hpp>

namespace assay::detail {

/// `count` magnitudes, spread evenly from `low` to `high`. They come from one bin, or from one side
/// of a bin that contains zero. `is_negative` is the sign of their values.
struct magnitude_band {
    double low;
    double high;
    double count;
    bool is_negative;
};

/// The distribution of the magnitudes of a histogram's values, as bands that may overlap.
struct magnitudes {
    std::vector<magnitude_band> bands;
    /// The sum of the bands' counts.
    double binned = 0;
    /// The greatest `high` of any band.
    double largest = 0;
    /// The number of values that are in no band because they are underflow or overflow.
    std::uint64_t outside = 0;
    /// A lower bound on the magnitudes of those values.
    double outside_from = std::numeric_limits<double>::max();

    /// Throws `assay::error`, naming `call`, if there would be no band.
    template <any_histogram Histogram>
    magnitudes(std::string_view call, const Histogram& h) : total_{static_cast<double>(h.total())} {
        const auto edges = h.edges();
        const bool is_magnitudes = h.options().abs;
        for (std::size_t bin = 0; bin < h.bins(); ++bin) {
            // A bin of magnitudes may begin below zero, but holds nothing there.
            const double low = is_magnitudes ? std::max(edges[bin], 0.0) : edges[bin];
            const bool is_closed = h.options().include_high && bin + 1 == h.bins();
            const bool is_one_value = !is_closed && holds_one_value(low, edges[bin + 1]);
            add_bin(low, is_one_value ? low : edges[bin + 1], h.counts()[bin]);
        }
        if (is_magnitudes) {
            // With `abs`, underflow lies between 0 and the first edge. In a streaming histogram it
            // is exactly 0, since every other finite magnitude has a bin.
            add_bin(0, streaming<Histogram> ? 0 : edges.front(), h.underflow());
        }
        if (bands.empty()) {
            fail(call, ": no value lies in a bin");
        }
        if (!is_magnitudes && h.underflow() > 0) {
            outside = h.underflow();
            outside_from = std::max(-edges.front(), 0.0);
        }
        if (h.overflow() > 0) {
            outside += h.overflow();
            outside_from = std::min(outside_from, std::max(edges.empty() ? 0 : edges.back(), 0.0));
        }
    }

    /// How many of the binned values are at most `threshold`.
    [[nodiscard]] double up_to(double threshold) const {
        double sum = 0;
        for (const magnitude_band& band : bands) {
            if (threshold >= band.high) {
                sum += band.count;
            } else if (threshold > band.low) {
                sum += opaque(band.count * ((threshold - band.low) / (band.high - band.low)));
            }
        }
        return sum;
    }

private:
    /// Whether [low, high) can hold only `low`, as the bin of constant data does. That is never so
    /// from 2^53 on, where 64-bit integers lie between neighbouring doubles.
    static bool holds_one_value(double low, double high) {
        return step_float(low, 1) == high && std::abs(low) < 0x1p53;
    }

    /// Adds a bin's band. A bin that contains zero gives two, which share its count by their
    /// widths.
    void add_bin(double low, double high, std::uint64_t given) {
        const auto count = static_cast<double>(given);
        const double reach = std::max(-low, high);
        if (low >= 0) {
            add_band({low, high, count, false});
        } else if (high <= 0) {
            add_band({-high, -low, count, true});
        } else {
            const double share = opaque(count * (-low / reach / (high / reach - low / reach)));
            // Adding and subtracting the total rounds the share so that every sum of counts is
            // exact. A sum that fell just short of a whole number would move a percentile to a
            // later bin.
            const double below = opaque(share + total_) - total_;
            add_band({0, -low, below, true});
            add_band({0, high, count - below, false});
        }
    }

    void add_band(const magnitude_band& band) {
        if (band.count > 0) {
            bands.push_back(band);
            binned += band.count;
            largest = std::max(largest, band.high);
        }
    }

    double total_;
};

}  // namespace assay::detail
