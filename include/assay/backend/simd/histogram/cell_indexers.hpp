#pragma once

// An indexer gives the place of each value's cell in a span; for a stray, some number outside it;
// and for a value that has no cell, any number.

#include <cstdint>
#include <cstdlib>

#include <assay/backend/simd/histogram/locators.hpp>
#include <assay/backend/simd/vector/intrinsics.hpp>
#include <assay/rules/histogram/cells.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Linear cells that have 32-bit numbers, in the arithmetic of floats.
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

    /// Comparing with the edge itself also places a negative value whose product vanished.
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

/// Any linear cells: the nearest edge, then the side of it.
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
            // The width or its inverse may be no double, and -ffast-math must not join its factors.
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

    /// Adding this leaves the nearest integer in the low word, and the high word as it was if that
    /// integer is from 0 to 2^32 - 1.
    static constexpr double rounder = 0x1.8p52;

    static double power(int exponent) {
        return from_bits<double>(std::int64_t{1023 + exponent} << 52);
    }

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

/// Logarithmic cells among the normal floats, whose bits rise in step with those of doubles.
class narrow_log_indexer {
public:
    using value = batch<float>;

    /// At the top levels, a difference that wraps could land inside the span.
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

    static std::int64_t first_word(const cell_span& span) {
        return (span.first << (span.level - lost_digits)) - (std::int64_t{1023 - 127} << 23);
    }

    std::uint32_t first_;
    int shift_;
};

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
