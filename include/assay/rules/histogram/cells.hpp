#pragma once

// The grids of streaming histograms. A cell is the leading digits of a double, so each level merges
// pairs of cells of the one below, and integer shifts are all the arithmetic there is.

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include <assay/core/element.hpp>
#include <assay/core/exact_value.hpp>
#include <assay/core/host_device.hpp>
#include <assay/core/numbers.hpp>
#include <assay/rules/histogram/spacing.hpp>
#include <assay/rules/histogram/wide_float.hpp>
#include <assay/rules/summary/value_range.hpp>

namespace assay {

template <class S>
concept streaming_spacing = std::same_as<S, linear> || std::same_as<S, logarithmic>;

namespace detail {

/// The cells `first` to `last` of one level. By default, none.
struct cell_span {
    int level = 0;
    std::int64_t first = 0;
    std::int64_t last = -1;

    friend bool operator==(const cell_span&, const cell_span&) = default;

    [[nodiscard]] ASSAY_HOST_DEVICE std::uint64_t size() const {
        return static_cast<std::uint64_t>(last) - static_cast<std::uint64_t>(first) + 1;
    }

    /// The cell of the level `coarser` that holds `cell` of this one.
    [[nodiscard]] ASSAY_HOST_DEVICE std::int64_t raised(std::int64_t cell, int coarser) const {
        return cell >> std::min(coarser - level, 63);
    }
};

/// The finest span of at most `most` cells, which is 2 or more, that holds both. A span that fits
/// still fits one level up, so the order of joining cannot matter.
inline cell_span covering(const cell_span& a, const cell_span& b, std::size_t most) {
    if (a.size() == 0 || b.size() == 0) {
        return a.size() == 0 ? b : a;
    }
    const int level = std::max(a.level, b.level);
    cell_span both{level, std::min(a.raised(a.first, level), b.raised(b.first, level)),
                   std::max(a.raised(a.last, level), b.raised(b.last, level))};
    while (both.size() > most) {
        both = {both.level + 1, both.first >> 1, both.last >> 1};
    }
    return both;
}

/// Linear cells of level 0 are as wide as the least double, 2 to this power.
inline constexpr int least_exponent = -1074;

/// The finest cell of a finite double, which under logarithmic spacing is positive.
template <streaming_spacing Spacing>
ASSAY_HOST_DEVICE cell_span cell_of(double x) {
    using layout = float_layout<double>;
    const std::int64_t bits = bits_of(x);
    if constexpr (std::same_as<Spacing, logarithmic>) {
        return {0, bits, bits};
    } else {
        const auto field = static_cast<int>((bits & layout::magnitude) >> layout::fraction_bits);
        const std::int64_t digits =
            (bits & layout::fraction) + (field > 0 ? layout::fraction + 1 : 0);
        return {std::max(field - 1, 0), bits < 0 ? -digits : digits, bits < 0 ? -digits : digits};
    }
}

/// Where a cell begins; infinite past the ends of the doubles. It may follow the last that exists.
template <streaming_spacing Spacing>
double cell_start(int level, int128 cell) {
    if constexpr (std::same_as<Spacing, logarithmic>) {
        return from_bits<double>(static_cast<std::int64_t>(
            std::min<int128>(cell << level, float_layout<double>::infinity)));
    } else {
        return nearest_double(cell, level + least_exponent);
    }
}

/// The slots of a `bin_rule` with a bin for each cell, and one more for strays: values that belong
/// in a bin but lie outside the span.
template <streaming_spacing Spacing>
struct cell_rule {
    cell_span span{};
    bool abs = false;

    [[nodiscard]] ASSAY_HOST_DEVICE std::size_t overflow_slot() const { return span.size() + 1; }
    [[nodiscard]] ASSAY_HOST_DEVICE std::size_t nan_slot() const { return span.size() + 2; }
    [[nodiscard]] ASSAY_HOST_DEVICE std::size_t stray_slot() const { return span.size() + 3; }
    [[nodiscard]] std::size_t slot_count() const { return span.size() + 4; }

    /// Which values belong in a bin.
    [[nodiscard]] ASSAY_HOST_DEVICE range_filter filter() const {
        return {.abs = abs, .positive = std::same_as<Spacing, logarithmic>};
    }

    /// Edges are doubles, so a 64-bit integer shares its cell with the double below it.
    template <element T>
    [[nodiscard]] ASSAY_HOST_DEVICE std::size_t slot_of(const T& x) const {
        if (!is_finite(x)) {
            const bool is_above = abs || widened(x) > widened_t<T>{0};
            const std::size_t end = is_above ? overflow_slot() : 0;
            return is_nan(x) ? nan_slot() : end;
        }
        const double value = round_down(exact_value(x, abs));
        if (filter().positive && bits_of(value) <= 0) {
            return 0;
        }
        const cell_span own = cell_of<Spacing>(value);
        if (own.level > span.level) {
            return stray_slot();
        }
        const auto index =
            static_cast<std::uint64_t>(own.raised(own.first, span.level) - span.first);
        return index < span.size() ? index + 1 : stray_slot();
    }
};

}  // namespace detail
}  // namespace assay
