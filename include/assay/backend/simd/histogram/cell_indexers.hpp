#pragma once

// The indexers, which find the cells of a vector of values for `cell_finder`. An indexer returns
// the index of each value's cell within a `cell_span`. For a stray it returns some index outside
// the span. For a value that has no cell, such as a NaN, it may return anything.
//
// The narrow indexers work on floats, and only for spans for which their `suits` is true. The wide
// ones work on doubles, for any span.

#include <cstdint>
#include <cstdlib>

#include <assay/backend/simd/histogram/locators.hpp>
#include <assay/backend/simd/vector/intrinsics.hpp>
#include <assay/rules/histogram/cells.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Indexes linear cells in float arithmetic. The cells' numbers must fit in 31 bits, and their
/// width and its inverse must be normal floats.
class narrow_linear_indexer {
public:
    using value = batch<float>;

    static bool suits(const cell_span& span) {
        return std::abs(span.level + least_exponent) <= 126 && span.first > -(1 << 30) &&
               span.last < (1 << 30);
    }

    explicit narrow_linear_indexer(const cell_span& span)
        : width_{from_bits<float>((127 + span.level + least_exponent) << 23)},
          scale_{1 / width_},
          first_{static_cast<std::int32_t>(span.first)} {}

    /// Truncates x / width, and steps back if `x` is below that cell's edge. Comparing with the
    /// edge itself also places a negative value whose quotient underflowed to zero.
    words operator()(const batch<float>& x) const {
        const words cell = xsimd::to_int(x * scale_);
        return step_back(less(x, xsimd::to_float(cell) * width_),
                         wrapping_sum(cell, words(-first_)));
    }

private:
    float width_;
    float scale_;
    std::int32_t first_;
};

/// Indexes any linear cells. It finds the nearest edge, and then on which side of it the value
/// lies.
class wide_linear_indexer {
public:
    using value = batch_pair<double>;

    explicit wide_linear_indexer(const cell_span& span)
        : half_{(span.level + least_exponent) / 2},
          rest_{span.level + least_exponent - half_},
          is_extreme_{std::abs(half_) > 480},
          first_{static_cast<double>(span.first)},
          width_{is_extreme_ ? 1 : power(half_ + rest_)},
          scale_{1 / width_},
          low_{first_ * width_} {}

    words operator()(const batch_pair<double>& x) const {
        if (is_extreme_) [[unlikely]] {
            // The width or its inverse may be beyond the range of doubles, so it is applied as two
            // factors. `in_register` keeps -ffast-math from multiplying them together.
            return index_of(
                x,
                [&](const reals& v) {
                    return in_register(in_register(v * power(-half_)) * power(-rest_) - first_) +
                           rounder;
                },
                [&](const reals& i) {
                    return in_register((i + first_) * power(half_)) * power(rest_);
                });
        }
        return index_of(
            x,
            [&](const reals& v) {
                return xsimd::fma(in_register(v - low_), reals(scale_), reals(rounder));
            },
            [&](const reals& i) { return xsimd::fma(i, reals(width_), reals(low_)); });
    }

private:
    using reals = batch<double>;

    /// Adding this to a double leaves the nearest integer in the sum's low word. The sum has the
    /// same high word as this constant only if that integer is from 0 to 2^32 - 1.
    static constexpr double rounder = 0x1.8p52;

    static double power(int exponent) {
        return from_bits<double>(std::int64_t{1023 + exponent} << 52);
    }

    /// `rounded_place(x)` gives the index of the nearest edge plus `rounder`, and `edge_at(i)`
    /// gives the edge with index `i`.
    template <class Round, class Edge>
    static words index_of(const batch_pair<double>& x, Round rounded_place, Edge edge_at) {
        const auto nearest = each(x, [&](const reals& v) { return in_register(rounded_place(v)); });
        const auto edges =
            each(nearest, [&](const reals& v) { return edge_at(in_register(v - rounder)); });
        return choose(high_words(nearest) == words(high_word(rounder)),
                      step_back(less(x, edges), low_words(nearest)), words(-1));
    }

    int half_;
    int rest_;
    bool is_extreme_;
    double first_;
    double width_;
    double scale_;
    double low_;
};

/// Indexes logarithmic cells by shifting the bits of floats. The span must start among the normal
/// floats, whose bits differ from those of the equal doubles only by a shift and an offset.
class narrow_log_indexer {
public:
    using value = batch<float>;

    /// Levels above 56 are refused, because there the subtraction for a value below the span could
    /// wrap around and land inside it.
    static bool suits(const cell_span& span) {
        return span.level >= lost_digits && span.level <= 56 && first_word(span) >= 1 << 23 &&
               first_word(span) < float_layout<float>::infinity;
    }

    explicit narrow_log_indexer(const cell_span& span)
        : first_{static_cast<std::uint32_t>(first_word(span))}, shift_{span.level - lost_digits} {}

    words operator()(const batch<float>& x) const {
        return as<std::int32_t>((as<std::uint32_t>(x) - first_) >> shift_);
    }

private:
    static constexpr int lost_digits = 52 - 23;

    /// The bits of the float at which the span starts.
    static std::int64_t first_word(const cell_span& span) {
        return (span.first << (span.level - lost_digits)) - (std::int64_t{1023 - 127} << 23);
    }

    std::uint32_t first_;
    int shift_;
};

/// Indexes any logarithmic cells, by shifting the bits of doubles.
class wide_log_indexer {
public:
    using value = batch_pair<double>;

    explicit wide_log_indexer(const cell_span& span)
        : first_{static_cast<std::uint64_t>(span.first)}, shift_{span.level} {}

    words operator()(const batch_pair<double>& x) const {
        const auto index = each(x, [&](const batch<double>& v) {
            return (as<std::uint64_t>(v) >> shift_) - wide_words(first_);
        });
        return choose(high_words(index) == words(0), low_words(index), words(-1));
    }

private:
    std::uint64_t first_;
    int shift_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
