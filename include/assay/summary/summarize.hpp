#pragma once

#include <algorithm>
#include <cstdint>
#include <ostream>
#include <string>

#include <assay/core/backend.hpp>
#include <assay/core/numbers.hpp>
#include <assay/core/tensor.hpp>
#include <assay/core/text.hpp>
#include <assay/rules/census.hpp>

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
};

namespace detail {

template <element T>
summary summary_of(const census<T>& total) {
    const value_range<T>& range = total.range;
    summary result{.count = range.finite + range.nan + range.pos_inf + range.neg_inf,
                   .nan = range.nan,
                   .pos_inf = range.pos_inf,
                   .neg_inf = range.neg_inf,
                   .zeros = total.zeros};
    if (range.finite > 0) {
        // A step of none turns -0 into +0.
        result.min = step_float(to_double(range.min), 0);
        result.max = step_float(to_double(range.max), 0);
        // Rounding must not carry either past what the range allows, nor to infinity.
        result.mean = std::clamp(total.spread.mean(), result.min, result.max);
        result.stddev = std::min(total.spread.stddev(), std::max(-result.min, result.max));
    }
    return result;
}

}  // namespace detail

/// Counts, range, mean and standard deviation, in one pass.
template <backend Backend, numeric_tensor X>
[[nodiscard]] summary summarize(const Backend& exec, const X& x) {
    detail::census<element_t<X>> total;
    detail::for_each_piece(x, [&](const auto& piece, std::uint64_t) {
        total += take_census(exec, piece.in_memory_order());
        return true;
    });
    return detail::summary_of(total);
}

/// One line, without a line break at its end.
inline std::ostream& operator<<(std::ostream& out, const summary& s) {
    using detail::joined;
    using detail::text_of;
    std::string text = detail::counted(s.count, "value");
    if (s.finite() > 0) {
        const int digits = detail::digits_to_tell_apart(s.min, s.max, 6);
        text += joined(" in [", text_of(s.min, digits), ", ", text_of(s.max, digits), "], mean ",
                       text_of(s.mean, digits), ", stddev ", text_of(s.stddev, 6));
    } else if (s.count > 0) {
        text += ", none finite";
    }
    return out << joined(text, "; ", detail::counted(s.zeros, "zero"), ", ", s.nan, " NaN, ",
                         s.pos_inf, " +inf, ", s.neg_inf, " -inf");
}

}  // namespace assay
