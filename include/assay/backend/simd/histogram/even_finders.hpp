#pragma once

// The two finders (see counting.hpp) for `even_bins` and `even_log_bins`. Neither reads a table.

#include <array>
#include <cstdint>

#include <assay/backend/simd/histogram/locators.hpp>
#include <assay/backend/simd/vector/values.hpp>
#include <assay/rules/histogram/doubtful_values.hpp>
#include <assay/rules/histogram/even_bins.hpp>
#include <assay/rules/histogram/even_log_bins.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The finder for bins with `has_float_edges`. It estimates which edge is nearest, computes that
/// edge exactly, and compares the value with it. All of that is in float, so a register holds twice
/// as many values as for the methods of a `bin_plan`.
template <class T>
class float_edge_finder {
public:
    explicit float_edge_finder(const even_bins& bins)
        : decode_{bins.abs},
          low_{static_cast<float>(bins.low)},
          width_{static_cast<float>(bins.width)},
          scale_{1 / width_},
          overflow_cut_(step_float(static_cast<float>(bins.high), bins.include_high ? 1 : 0)),
          last_edge_{slot_lanes(first_edge + bins.bins - 1)},
          nan_slot_{slot_lanes(bins.nan_slot())} {}

    words operator()(const T* values) const {
        const words bits = load_bits(values);
        const floats x = value_of(bits);
        const words nearest =
            clamped(xsimd::fma(in_register(x - low_), floats(scale_), floats(rounder)));
        const floats edge =
            xsimd::fma(in_register(as<float>(nearest) - rounder), floats(width_), floats(low_));
        const words below = step_back(less(x, overflow_cut_), words(2 - first_edge));
        const words slots = step_back(less(x, edge), nearest + below);
        if constexpr (real_element<T>) {
            return choose(nan_lanes<float>(bits), nan_slot_, slots);
        }
        return slots;
    }

private:
    using floats = batch<float>;

    /// Adding `rounder` to a float from 0 to 2^22 gives a float whose bits are `first_edge` plus
    /// the nearest integer.
    static constexpr float rounder = 0x1.8p23F;
    static constexpr std::int32_t first_edge = 0x4b400000;

    /// Returns the bits of `x`, kept between those of the first and the last lower edge. These are
    /// positive floats, so comparing bits and comparing floats give the same result.
    [[nodiscard]] words clamped(const floats& x) const {
        if constexpr (has_integer_min) {
            return xsimd::min(xsimd::max(as<std::int32_t>(x), words(first_edge)), last_edge_);
        } else {
            return as<std::int32_t>(
                xsimd::min(xsimd::max(x, floats(rounder)), as<float>(last_edge_)));
        }
    }

    [[nodiscard]] floats value_of(const words& bits) const {
        if constexpr (real_element<T>) {
            return decode_.keys(bits);
        } else {
            return xsimd::to_float(decode_.keys(bits));
        }
    }

    value_decoder<widened_t<T>> decode_;
    float low_;
    float width_;
    float scale_;
    /// The least value that is overflow. Values are compared with it and not with the upper bound,
    /// which may be closed.
    floats overflow_cut_;
    words last_edge_;
    words nan_slot_;
};

/// The finder for any other `even_bins`, and for `even_log_bins`. It estimates each slot in
/// double, and leaves the few values that lie near an edge to scalar code.
template <class T, class Bins>
class estimating_finder {
public:
    using notes = doubtful_values<T>;

    estimating_finder(const Bins& bins, notes& doubtful)
        : decode_{bins.abs},
          estimate_{bins.estimate},
          nan_slot_{slot_lanes(bins.nan_slot())},
          bins_{&bins},
          doubtful_{&doubtful} {}

    words operator()(const T* values) const {
        const element_bits<T> bits = load_bits(values);
        const estimate_format& format = estimate_.format;
        const words estimates = estimates_of(estimate_, decode_.reals(bits));
        words slots = estimates >> format.fraction_bits;
        if (xsimd::any((estimates & words(format.one() - 1)) < words(format.margin))) [[unlikely]] {
            std::array<std::int32_t, lane_count> each = to_array(estimates);
            doubtful_->correct(*bins_, values, each);
            slots = load<std::int32_t>(each.data());
        }
        if constexpr (real_element<T>) {
            return choose(nan_lanes<widened_t<T>>(bits), nan_slot_, slots);
        }
        return slots;
    }

private:
    value_decoder<widened_t<T>> decode_;
    decltype(Bins::estimate) estimate_;
    words nan_slot_;
    const Bins* bins_;
    notes* doubtful_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
