#pragma once

// Finds the value ranges of adjacent channels without transposing them. Each lane of a register
// follows one channel down the rows.

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>

#include <assay/backend/simd/vector/channel_tiles.hpp>
#include <assay/backend/simd/vector/values.hpp>
#include <assay/rules/summary/value_range.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The element types that have this kernel.
template <class T>
concept ranged_by_column = std::same_as<T, float> || half_element<T>;

/// The running ranges of `lane_count` channels.
struct column_ranges {
    using floats = batch<float>;
    using layout = float_layout<float>;

    floats least;
    floats most;
    floats least_magnitude;
    words zeros;
    words nonfinite;
    words nan;
    words neg_inf;

    static column_ranges of_nothing() {
        const floats huge(std::numeric_limits<float>::max());
        return {huge, -huge, huge, words(0), words(0), words(0), words(0)};
    }

    /// The members as plain memory. They are copied one by one, since GCC would copy the whole
    /// struct in pieces narrower than a register, which stalls the loads that follow.
    using stored = std::array<std::array<std::int32_t, lane_count>, 7>;

    static column_ranges load_from(const stored& x) {
        return {load<float>(x.data()),     load<float>(&x[1]),        load<float>(&x[2]),
                load<std::int32_t>(&x[3]), load<std::int32_t>(&x[4]), load<std::int32_t>(&x[5]),
                load<std::int32_t>(&x[6])};
    }

    void store_in(stored& x) const {
        store_anywhere(x.data(), least);
        store_anywhere(&x[1], most);
        store_anywhere(&x[2], least_magnitude);
        store_anywhere(&x[3], zeros);
        store_anywhere(&x[4], nonfinite);
        store_anywhere(&x[5], nan);
        store_anywhere(&x[6], neg_inf);
    }

    /// Takes in the bits of one float for each channel.
    void add(const words& bits) {
        const words magnitude = bits & words(layout::magnitude);
        const word_mask is_nonfinite = magnitude > words(layout::infinity - 1);
        zeros = step_forward(magnitude == words(0), zeros);
        if (xsimd::any(is_nonfinite)) [[unlikely]] {
            const words huge(layout::infinity - 1);
            nonfinite = step_forward(is_nonfinite, nonfinite);
            nan = step_forward(magnitude > words(layout::infinity), nan);
            neg_inf = step_forward(bits == words(layout::infinity | ~layout::magnitude), neg_inf);
            widen_to(choose(is_nonfinite, huge, bits),
                     choose(is_nonfinite, huge | words(~layout::magnitude), bits),
                     choose(is_nonfinite, huge, magnitude));
        } else {
            widen_to(bits, bits, magnitude);
        }
    }

    /// Returns the range of the channel in one lane, which has had `rows` values.
    template <class T>
    [[nodiscard]] value_range<T> of_lane(std::size_t lane, std::uint64_t rows, bool abs) const {
        const auto count = [lane](const words& x) {
            return static_cast<std::uint64_t>(to_array(x)[lane]);
        };
        const double low = to_array(least)[lane];
        const double high = to_array(most)[lane];
        value_range<T> range{.finite = rows - count(nonfinite), .nan = count(nan)};
        range.neg_inf = abs ? 0 : count(neg_inf);
        range.pos_inf = count(nonfinite) - range.nan - range.neg_inf;
        range.zeros = count(zeros);
        if (range.finite > 0) {
            range.min = abs ? double{to_array(least_magnitude)[lane]} : low;
            range.max = abs ? std::max(std::abs(low), std::abs(high)) : high;
            range.bounds = {low, high};
        }
        return range;
    }

private:
    void widen_to(const words& low, const words& high, const words& magnitude) {
        least = xsimd::min(least, as<float>(low));
        most = xsimd::max(most, as<float>(high));
        least_magnitude = xsimd::min(least_magnitude, as<float>(magnitude));
    }
};

/// Adds the `rows` of `count` adjacent channels to their `ranges`. There are `lane_count` to
/// `tuning::ranged_columns` channels.
template <class T>
[[gnu::flatten, gnu::noinline]] void add_column_ranges(const T* values, std::size_t count,
                                                       const row_offsets<tuning::ranged_rows>& rows,
                                                       bool abs, value_range<T>* ranges) {
    // The last register may overlap the one before it.
    const std::size_t registers = (count + lane_count - 1) / lane_count;
    const auto start_of = [count](std::size_t i) {
        return std::min(i * lane_count, count - lane_count);
    };
    // NOLINTNEXTLINE(*-member-init): those that are used are written next
    alignas(64) std::array<column_ranges::stored, tuning::ranged_columns / lane_count> all;
    for (std::size_t i = 0; i < registers; ++i) {
        column_ranges::of_nothing().store_in(all[i]);
    }
    constexpr std::size_t step = tuning::ranged_rows_at_once;
    for (std::size_t top = 0; top < rows.count; top += step) {
        const std::size_t length = std::min(step, rows.count - top);
        const std::int64_t* const offsets = &rows.offsets[top];
        const std::int64_t* const later = offsets + std::min(2 * step, rows.count - top - length);
        for (std::size_t i = 0; i < registers; ++i) {
            const T* const first = values + start_of(i);
            auto found = column_ranges::load_from(all[i]);
            for (std::size_t row = 0; row < length; ++row) {
                __builtin_prefetch(first + later[row]);
                found.add(load_bits(first + offsets[row]));
            }
            found.store_in(all[i]);
        }
    }
    for (std::size_t i = 0; i < registers; ++i) {
        const auto found = column_ranges::load_from(all[i]);
        for (std::size_t channel = i * lane_count; channel < start_of(i) + lane_count; ++channel) {
            ranges[channel] += found.template of_lane<T>(channel - start_of(i), rows.count, abs);
        }
    }
}

/// Adds the channels numbered in `part`, of which there are at least `lane_count`, to the `ranges`
/// with the same numbers. The channels must be adjacent.
template <ranged_by_column T>
void find_column_ranges(const channels<T>& x, interval part, bool abs, value_range<T>* ranges) {
    row_offsets<tuning::ranged_rows> rows;
    const std::size_t strips = (part.size() - 1) / tuning::ranged_columns + 1;
    for (std::uint64_t row = 0; row < x.first.size(); row += tuning::ranged_rows) {
        rows.find(x.first, row);
        // The strips have nearly equal widths, so none is narrower than a register.
        for (std::size_t strip = 0; strip < strips; ++strip) {
            const std::size_t first = part.begin + part.size() * strip / strips;
            const std::size_t end = part.begin + part.size() * (strip + 1) / strips;
            add_column_ranges(x.first.data() + first, end - first, rows, abs, ranges + first);
        }
    }
}

}  // namespace assay::detail::inline ASSAY_TARGET
