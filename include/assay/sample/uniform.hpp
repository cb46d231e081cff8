#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include <assay/adapt/result.hpp>
#include <assay/adapt/xtensor.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/error.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/placement.hpp>
#include <assay/core/shape.hpp>
#include <assay/rules/sample/draws.hpp>
#include <assay/rules/sample/fill_plan.hpp>
#include <assay/sample/fill.hpp>
#include <assay/sample/selected_rows.hpp>

namespace assay {

/// Replaces the samples on a diagonal with a constant. The diagonal is the positions
/// `k * (step + 1)` for `k < count`. Positions include `offset` and `shard`, so each shard writes
/// its own part of the diagonal.
struct diagonal_options {
    /// The number of elements on the diagonal. With 0, there is no diagonal.
    integer<std::int64_t> count = 0;
    /// The number of elements between two that are on the diagonal. For a matrix, it is the number
    /// of columns.
    integer<std::int64_t> step = 0;
    /// The value to write. It may lie outside [low, high), but if it is finite, it must be within
    /// the range of the element type.
    double value = 1;
};

/// The options of `uniform` and `fill_uniform`. A seed and a subsequence select a stream of
/// samples, and an element gets the sample at `offset` plus its row-major position. The integer
/// options must not be negative.
struct uniform_options {
    /// The lower bound, which is included. Every sample has `low <= v < high`, compared exactly.
    double low = 0;
    /// The upper bound, which is excluded. Both bounds must be finite and within the range of the
    /// element type, and some value of that type must lie between them.
    double high = 1;
    /// The seed of the generator. 0 is a seed like any other; `random_seed` gives a fresh one.
    integer<std::uint64_t> seed = 0;
    /// Selects one of the seed's 2^64 streams, which never overlap. For example, give each tensor
    /// of a model its own.
    integer<std::uint64_t> subsequence = 0;
    /// The position in the stream of the tensor's first element. A fill at an offset equals that
    /// part of a longer fill.
    integer<std::uint64_t> offset = 0;
    /// Sets a diagonal to a constant. By default there is none.
    diagonal_options diagonal{};
    /// Makes the output a block of a larger tensor. By default it is a whole tensor.
    shard_options shard{};
    /// Whether a 16-bit float is rounded to the nearest value in the range. By default it is
    /// rounded down, which lowers the mean by about half a step of the type. Other types ignore
    /// this.
    bool round_to_nearest = false;
};

namespace detail {

template <class T>
consteval bool can_sample() {
    static_assert(
        real_element<T>,
        "assay: uniform samples floating-point types. For integers, use uniform_int<T> or "
        "fill_uniform_int.");
    static_assert(!float8_element<T>, "assay: uniform samples floats of 16 bits or more");
    return real_element<T> && !float8_element<T>;
}

template <class T>
std::string real_name() {
    if constexpr (half_element<T>) {
        return type_name<T>();
    } else {
        return sizeof(T) == 4 ? "float" : "double";
    }
}

template <class T>
void check_in_type(std::string_view call, std::string_view name, double x) {
    if (std::abs(x) > greatest_of<T>) {
        fail(call, ": ", name, " is ", x, ", outside the range of ", real_name<T>());
    }
}

/// Returns the least value of T that is not below `bound`. Throws `error` if the bound is not
/// finite, or is outside the range of T.
template <class T>
T least_at_or_above(std::string_view call, std::string_view name, double bound) {
    if (!is_finite_value(bound)) {
        fail(call, ": ", name, " is ", bound, ", but must be finite");
    }
    check_in_type<T>(call, name, bound);
    const auto nearest = static_cast<T>(bound);
    return step_float(nearest, nearest < bound ? 1 : 0);
}

template <class T>
struct draw_of : std::type_identity<real_draw<T>> {};

template <half_element T>
struct draw_of<T> : std::type_identity<half_draw<T>> {};

template <class T>
typename draw_of<T>::type checked_draw(std::string_view call, const uniform_options& options) {
    const auto least = least_at_or_above<own_t<T>>(call, "low", options.low);
    const auto end = least_at_or_above<own_t<T>>(call, "high", options.high);
    if (least >= end) {
        fail(call, ": low is ", options.low, " and high is ", options.high, ", so no ",
             real_name<T>(), " has low <= v < high");
    }
    if constexpr (half_element<T>) {
        return {checked_draw<float>(call, options), least, step_float(end, -1),
                options.round_to_nearest};
    } else {
        return {least, end};
    }
}

template <class T>
fill_plan<typename draw_of<T>::type> plan_uniform(std::string_view call,
                                                  const uniform_options& options,
                                                  const placement& place) {
    const auto draw = checked_draw<T>(call, options);
    const diagonal_options& diagonal = options.diagonal;
    if (is_finite_value(diagonal.value)) {
        check_in_type<T>(call, "diagonal.value", diagonal.value);
    }
    return {stream_of(call, options),
            draw,
            place.map(),
            {static_cast<std::uint64_t>(diagonal.count.within(call, "diagonal.count", 0)),
             static_cast<std::uint64_t>(diagonal.step.within(call, "diagonal.step", 0)) + 1,
             std::bit_cast<T>(static_cast<own_t<T>>(diagonal.value))}};
}

}  // namespace detail

/// Fills `out` with uniform floating-point samples in [low, high). A sample depends only on the
/// options and on its row-major position, so it is the same on every backend, thread count and
/// layout. The call allocates nothing.
///
/// Throws `error` if an option is invalid, if the shard lies outside its whole, if a position would
/// pass 2^64 - 1, or if the strides of `out` could make its elements overlap.
template <backend Backend, writable_tensor X>
void fill_uniform(const Backend& exec, X&& out, const uniform_options& options = {}) {
    if constexpr (detail::can_sample<element_t<X>>()) {
        constexpr std::string_view call = "fill_uniform";
        const detail::placement place{call, options.offset, detail::shape_of(out), options.shard};
        detail::in_standard_mode([&] {
            detail::fill_tensor(exec, out,
                                detail::plan_uniform<element_t<X>>(call, options, place));
        });
    }
}

/// Fills each selected row with the values that it would get if the whole table were filled. Throws
/// `error` as the other form does, and also if a row is outside the table, if `table.values` does
/// not have one row for each of `table.rows`, or if `options.shard` is set.
template <backend Backend, element T, writable_tensor Values>
void fill_uniform(const Backend& exec, selected_rows<T, Values>& table,
                  const uniform_options& options = {}) {
    if constexpr (detail::can_sample<T>()) {
        constexpr std::string_view call = "fill_uniform";
        const auto place = detail::place_rows(call, table, options.offset, options.shard);
        detail::in_standard_mode([&] {
            detail::fill_tensor(exec, table.values, detail::plan_uniform<T>(call, options, place));
        });
    }
}

/// Returns a new row-major tensor of the floating-point type T, with the samples that
/// `fill_uniform` gives. Throws `error` as that does, and also if an extent is negative or the size
/// overflows.
template <element T, backend Backend>
[[nodiscard]] result_tensor<T, Backend> uniform(const Backend& exec, const shape_argument& shape,
                                                const uniform_options& options = {}) {
    if constexpr (detail::can_sample<T>()) {
        constexpr std::string_view call = "uniform";
        const detail::placement place{call, options.offset, shape, options.shard};
        return detail::in_standard_mode([&] {
            const auto plan = detail::plan_uniform<T>(call, options, place);
            auto result = detail::make_result<T>(exec, shape);
            detail::fill_tensor(exec, result, plan);
            return result;
        });
    } else {
        return {};
    }
}

}  // namespace assay
