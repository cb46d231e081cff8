#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <ostream>
#include <string>

#include <assay/adapt/xtensor.hpp>
#include <assay/core/any_view.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/complex.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/numbers.hpp>
#include <assay/core/text.hpp>
#include <assay/rules/summary/digest.hpp>
#include <assay/rules/summary/statistics.hpp>

namespace assay {

struct summary {
    /// All values, finite or not.
    std::uint64_t count = 0;
    std::uint64_t nan = 0;
    std::uint64_t pos_inf = 0;
    std::uint64_t neg_inf = 0;
    std::uint64_t zeros = 0;
    /// These four cover the finite values, and are NaN if there are none. A zero bound is +0.
    double min = detail::not_a_number();
    double max = detail::not_a_number();
    /// Backends and thread counts agree on these two to rounding, and on the rest exactly.
    double mean = detail::not_a_number();
    /// Of the population: the divisor is the number of finite values.
    double stddev = detail::not_a_number();

    [[nodiscard]] std::uint64_t finite() const { return count - nan - pos_inf - neg_inf; }

    /// One line, without a line break at its end.
    [[nodiscard, gnu::noinline]] std::string to_string() const {
        using detail::joined;
        using detail::text_of;
        std::string text = detail::counted(count, "value");
        if (finite() > 0) {
            const int digits = detail::digits_to_tell_apart(min, max, 6);
            text += joined(" in [", text_of(min, digits), ", ", text_of(max, digits), "], mean ",
                           text_of(mean, digits), ", stddev ", text_of(stddev, 6));
        } else if (count > 0) {
            text += ", none finite";
        }
        return joined(text, "; ", detail::counted(zeros, "zero"), ", ", nan, " NaN, ", pos_inf,
                      " +inf, ", neg_inf, " -inf");
    }

    /// The summary of both sets of values together.
    summary& operator+=(const summary& other) {
        if (finite() == 0) {
            min = other.min;
            max = other.max;
            mean = other.mean;
            stddev = other.stddev;
        } else if (other.finite() > 0) {
            detail::in_standard_mode([&] {
                const auto both = static_cast<double>(finite() + other.finite());
                const double own = static_cast<double>(finite()) / both;
                const double theirs = static_cast<double>(other.finite()) / both;
                const double between =
                    std::sqrt(own * theirs) * mean - std::sqrt(own * theirs) * other.mean;
                min = std::min(min, other.min);
                max = std::max(max, other.max);
                stddev = std::min(
                    std::hypot(std::sqrt(own) * stddev, std::sqrt(theirs) * other.stddev, between),
                    std::max(-min, max));
                mean = std::clamp(own * mean + theirs * other.mean, min, max);
            });
        }
        count += other.count;
        nan += other.nan;
        pos_inf += other.pos_inf;
        neg_inf += other.neg_inf;
        zeros += other.zeros;
        return *this;
    }

    /// Of the bits, with all NaNs alike.
    friend bool operator==(const summary& a, const summary& b) {
        const auto fields = [](const summary& s) {
            using detail::digest_bits;
            return std::array{s.count,
                              s.nan,
                              s.pos_inf,
                              s.neg_inf,
                              s.zeros,
                              digest_bits(s.min),
                              digest_bits(s.max),
                              digest_bits(s.mean),
                              digest_bits(s.stddev)};
        };
        return fields(a) == fields(b);
    }

    friend std::ostream& operator<<(std::ostream& out, const summary& s) {
        return out << s.to_string();
    }
};

namespace detail {

template <element T>
summary summary_of(const statistics<T>& total) {
    const value_range<T>& range = total.range;
    summary result{.count = range.total(),
                   .nan = range.nan,
                   .pos_inf = range.pos_inf,
                   .neg_inf = range.neg_inf,
                   .zeros = total.zeros};
    if (range.finite > 0) {
        result.min = without_negative_zero(to_double(range.min));
        result.max = without_negative_zero(to_double(range.max));
        // Rounding must not carry either past what the range allows, nor to infinity.
        result.mean = std::clamp(total.spread.mean(), result.min, result.max);
        result.stddev = std::min(total.spread.stddev(), std::max(-result.min, result.max));
    }
    return result;
}

/// Summarises stored elements. All tensor types with one element type share this code.
template <class Backend, class Stored>
summary summarize_memory(const Backend& exec, const strided<Stored>& x) {
    return in_standard_mode(
        [&] { return summary_of(compute_statistics(exec, as_reals(x).in_memory_order())); });
}

}  // namespace detail

/// Counts, range, mean and standard deviation, in one pass. A complex element counts as two
/// values: its real and its imaginary part.
template <backend Backend, readable_tensor X>
[[nodiscard]] summary summarize(const Backend& exec, const X& x) {
    detail::check_side<Backend, X>();
    if constexpr (detail::stored_tensor<X>) {
        return detail::summarize_memory(exec, detail::memory_of(x));
    } else {
        return detail::in_standard_mode([&] {
            detail::statistics<detail::part_t<element_t<X>>> total;
            detail::for_each_piece(x, [&](const auto& piece, std::uint64_t) {
                total += compute_statistics(exec, detail::as_reals(piece));
                return true;
            });
            return detail::summary_of(total);
        });
    }
}

/// Does the same for an `any_view`, or for a type whose adapter returns one.
template <backend Backend, untyped_tensor X>
[[nodiscard]] summary summarize(const Backend& exec, const X& x) {
    return detail::any_view_of(x).visit(
        [&](const auto& typed) { return assay::summarize(exec, typed); });
}

}  // namespace assay
