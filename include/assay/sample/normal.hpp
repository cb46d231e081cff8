#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>
#include <utility>

#include <assay/adapt/result.hpp>
#include <assay/adapt/xtensor.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/placement.hpp>
#include <assay/sample/fill.hpp>
#include <assay/sample/near_bound.hpp>
#include <assay/sample/normal_tail.hpp>
#include <assay/sample/selected_rows.hpp>
#include <assay/sample/uniform.hpp>

namespace assay {

/// The options of `normal` and `fill_normal`. An element takes the same random bits as it does in
/// `uniform`, so give the two different seeds or subsequences if they must be independent.
struct normal_options {
    /// The mean of the distribution before it is cut to the bounds.
    double mean = 0;
    /// Its standard deviation, which must be finite and at least 0.
    double stddev = 1;
    /// The lower bound, as a value and not in deviations. Every sample has `low <= v <= high`,
    /// compared exactly, and is finite.
    double low = -detail::positive_infinity();
    /// The upper bound. The interval may be narrow, or far from the mean.
    double high = detail::positive_infinity();
    /// The seed of the generator, as in `uniform_options`.
    integer<std::uint64_t> seed = 0;
    /// Selects one of the seed's 2^64 streams, which never overlap.
    integer<std::uint64_t> subsequence = 0;
    /// The position in the stream of the tensor's first element.
    integer<std::uint64_t> offset = 0;
    /// Makes the output a block of a larger tensor. By default it is a whole tensor.
    shard_options shard{};
};

namespace detail {

template <class T>
consteval bool can_sample_normal() {
    static_assert(real_element<T> && !float8_element<T>,
                  "assay: normal samples floating-point types of 16 bits or more");
    return real_element<T> && !float8_element<T>;
}

/// Sets the probabilities of a draw for the interval from `a` to `b` deviations.
template <class T>
void set_interval(normal_draw<T>& draw, double a, double b) {
    using bits = typename normal_draw<T>::bits_type;
    if (b > -a) {
        draw.mirror = ~bits{0};
        draw.stddev = -draw.stddev;
        b = -std::exchange(a, -b);
    }
    const double below = normal_tail(-a);
    const double beyond_b = normal_tail(std::abs(b));
    const double inside =
        std::max(b > 0 ? (0.5 - below) + (0.5 - beyond_b) : beyond_b - below, 0.0);
    const double share_below =
        b > 0 && inside > 0 ? std::clamp((0.5 - below) / inside, 0.5, 1.0) : 1;
    constexpr int width = std::numeric_limits<bits>::digits;
    draw.last_below =
        share_below < 1 ? static_cast<bits>(std::ldexp(share_below, width)) - 1 : ~bits{0};
    // What is this small does not show beside the rest, and would be subnormal in a float.
    const auto stored = [](double x) {
        return static_cast<T>(x < 0x1p-125 && sizeof(T) == 4 ? 0 : x);
    };
    draw.below = stored(below);
    draw.above = stored(beyond_b);
    draw.step = stored(std::ldexp(inside, normal_draw<T>::spare_bits - width));
}

inline void check_normal_options(std::string_view call, const normal_options& options) {
    if (!is_finite(options.mean)) {
        fail(call, ": mean is ", options.mean, ", but must be finite");
    }
    if (!is_finite(options.stddev) || options.stddev < 0) {
        fail(call, ": stddev is ", options.stddev, ", but must be finite and at least 0");
    }
    if (is_nan(options.low) || is_nan(options.high) || options.low > options.high) {
        fail(call, ": low is ", options.low, " and high is ", options.high,
             ", but they must be numbers in order");
    }
}

/// An interval gets a `near_bound_draw` if it is further than this from the mean, or narrower than
/// `narrow_deviations`. Beyond the first, the polynomials of `normal_draw` end. At the second,
/// starting from the mean costs a float 7 of its bits and a double 20.
inline constexpr double far_deviations = 10;
template <class T>
inline constexpr double narrow_deviations = sizeof(T) == 4 ? 0x1p-7 : 0x1p-20;

/// Returns the distance from one value to another in deviations.
inline double in_deviations(double from, double to, const normal_options& options) {
    // Halving first keeps the difference finite.
    const double distance = to - from;
    return is_finite_value(distance) ? distance / options.stddev
                                     : (to / 2 - from / 2) / options.stddev * 2;
}

/// Checks the options, and calls `use(draw)` with a draw of T, or for a 16-bit type one of floats.
template <class T, class Use>
void with_normal_draw(std::string_view call, const normal_options& options, const Use& use) {
    check_normal_options(call, options);
    check_in_type<T>(call, "mean", options.mean);
    check_in_type<T>(call, "stddev", options.stddev);
    const auto within_type = [](double bound) {
        return std::clamp(bound, -greatest_of<T>, greatest_of<T>);
    };
    using number = widened_t<T>;
    const auto least = number{least_at_or_above<own_t<T>>(call, "low", within_type(options.low))};
    const number greatest =
        0 - number{least_at_or_above<own_t<T>>(call, "high", -within_type(options.high))};
    if (least > greatest || least < options.low || greatest > options.high) {
        fail(call, ": low is ", options.low, " and high is ", options.high, ", so no ",
             real_name<T>(), " has low <= v <= high");
    }
    const bool is_point = options.stddev == 0;
    if (is_point && (options.mean < options.low || options.mean > options.high)) {
        fail(call, ": stddev is 0, and the mean of ", options.mean, " is not within low and high, ",
             "which are ", options.low, " and ", options.high);
    }
    const double a = is_point ? -1 : in_deviations(options.mean, options.low, options);
    const double b = is_point ? 1 : in_deviations(options.mean, options.high, options);
    const double width = is_point ? 2 : in_deviations(options.low, options.high, options);
    if (a > far_deviations || b < -far_deviations || width < narrow_deviations<number>) {
        const bool is_mirrored = b < -a;
        near_bound_draw<number> draw{.least = least, .greatest = greatest};
        const double reach = rounded_product(
            fit_near_bound(draw, std::min(is_mirrored ? -b : a, greatest_of<double>), width),
            options.stddev);
        draw.mirror = is_mirrored ? ~draw.mirror : draw.mirror;
        draw.bound = step_float(
            static_cast<number>(within_type(is_mirrored ? options.high : options.low)), 0);
        draw.reach = static_cast<number>(is_mirrored ? -reach : reach);
        use(draw);
    } else {
        normal_draw<number> draw{.mean = step_float(static_cast<number>(options.mean), 0),
                                 .stddev = static_cast<number>(options.stddev),
                                 .least = least,
                                 .greatest = greatest};
        set_interval(draw, a, b);
        use(draw);
    }
}

/// Checks the options, and calls `use(plan)` in the standard floating-point mode.
template <class T, class Use>
void with_normal_plan(std::string_view call, const normal_options& options, const placement& place,
                      const Use& use) {
    in_standard_mode([&] {
        with_normal_draw<T>(call, options, [&]<class Draw>(const Draw& draw) {
            const philox stream = stream_of(call, options);
            if constexpr (half_element<T>) {
                use(fill_plan<half_normal_draw<T, Draw>>{stream, {draw}, place.map()});
            } else {
                use(fill_plan<Draw>{stream, draw, place.map()});
            }
        });
    });
}

}  // namespace detail

/// Fills `out` with samples of a normal distribution, cut to the bounds if there are any. A sample
/// depends only on the options and on its row-major position, so it is the same on every backend,
/// thread count and layout. The call allocates nothing.
///
/// Throws `error` if an option is invalid, if no value of the element type lies within the bounds,
/// and for the same shards, positions and strides as `fill_uniform`.
template <backend Backend, writable_tensor X>
void fill_normal(const Backend& exec, X&& out, const normal_options& options = {}) {
    if constexpr (detail::can_sample_normal<element_t<X>>()) {
        constexpr std::string_view call = "fill_normal";
        const detail::placement place{call, options.offset, detail::shape_of(out), options.shard};
        detail::with_normal_plan<element_t<X>>(
            call, options, place, [&](const auto& plan) { detail::fill_tensor(exec, out, plan); });
    }
}

/// Fills each selected row with the values that it would get if the whole table were filled. Throws
/// `error` as the other form does, and for the same tables as `fill_uniform`.
template <backend Backend, element T, writable_tensor Values>
void fill_normal(const Backend& exec, selected_rows<T, Values>& table,
                 const normal_options& options = {}) {
    if constexpr (detail::can_sample_normal<T>()) {
        constexpr std::string_view call = "fill_normal";
        const auto place = detail::place_rows(call, table, options.offset, options.shard);
        detail::with_normal_plan<T>(call, options, place, [&](const auto& plan) {
            detail::fill_tensor(exec, table.values, plan);
        });
    }
}

/// Returns a new row-major tensor of the floating-point type T, with the samples that `fill_normal`
/// gives. Throws `error` as that does, and also if an extent is negative or the size overflows.
template <element T, backend Backend>
[[nodiscard]] result_tensor<T, Backend> normal(const Backend& exec, const shape_argument& shape,
                                               const normal_options& options = {}) {
    result_tensor<T, Backend> result;
    if constexpr (detail::can_sample_normal<T>()) {
        constexpr std::string_view call = "normal";
        const detail::placement place{call, options.offset, shape, options.shard};
        detail::with_normal_plan<T>(call, options, place, [&](const auto& plan) {
            result = detail::make_result<T>(exec, shape);
            detail::fill_tensor(exec, result, plan);
        });
    }
    return result;
}

}  // namespace assay
