#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include <assay/adapt/result.hpp>
#include <assay/adapt/xtensor.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/error.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/placement.hpp>
#include <assay/core/shape.hpp>
#include <assay/rules/sample/draws.hpp>
#include <assay/rules/sample/fill_plan.hpp>
#include <assay/sample/fill.hpp>

namespace assay {

/// The options of `uniform_int` and `fill_uniform_int`. Unlike that of `uniform_options`, the range
/// includes both its bounds.
template <whole_number T>
struct uniform_int_options {
    /// The least value that can be drawn. It must fit T.
    integer<T> low = 0;
    /// The greatest value that can be drawn. It must fit T, and must not be below `low`.
    integer<T> high = std::numeric_limits<T>::max();
    /// The seed of the generator. 0 is a seed like any other; `random_seed` gives a fresh one.
    integer<std::uint64_t> seed = 0;
    /// Selects one of the seed's 2^64 streams, which never overlap.
    integer<std::uint64_t> subsequence = 0;
    /// The position in the stream of the tensor's first element.
    integer<std::uint64_t> offset = 0;
    /// Makes the output a block of a larger tensor. By default it is a whole tensor.
    shard_options shard{};
};

namespace detail {

/// Checks the options, and calls `use(plan)`. A range of up to 2^32 values is drawn from 32-bit
/// words even if T is wider, so that the samples do not depend on the type that holds them.
template <class T, class Use>
void with_integer_plan(std::string_view call, const extents& shape,
                       const uniform_int_options<T>& options, Use use) {
    const placement place{call, options.offset, shape, options.shard};
    const T low = options.low.within(call, "low", std::numeric_limits<T>::min());
    const T high = options.high.within(call, "high", std::numeric_limits<T>::min());
    if (low > high) {
        fail(call, ": low is ", low, " and high is ", high, ", so no value has low <= v <= high");
    }
    const philox stream = stream_of(call, options);
    const auto span = static_cast<std::uint64_t>(int128{high} - low);
    if (span <= std::numeric_limits<std::uint32_t>::max()) {
        use(fill_plan<integer_draw<T, std::uint32_t>>{stream, {low, low_half(span)}, place.map()});
    } else if constexpr (sizeof(T) == 8) {
        use(fill_plan<integer_draw<T, std::uint64_t>>{stream, {low, span}, place.map()});
    }
}

}  // namespace detail

/// Fills `out` with uniform integers in [low, high], drawn without bias. A sample depends only on
/// the options and on its row-major position. The call allocates nothing.
///
/// Throws `error` if an option is invalid, if the shard lies outside its whole, if a position would
/// pass 2^64 - 1, or if the strides of `out` could make its elements overlap.
template <backend Backend, detail::writable_integers X>
void fill_uniform_int(const Backend& exec, X&& out,
                      const uniform_int_options<element_t<X>>& options = {}) {
    detail::with_integer_plan("fill_uniform_int", detail::shape_of(out), options,
                              [&](const auto& plan) { detail::fill_tensor(exec, out, plan); });
}

/// Returns a new row-major tensor of the integers that `fill_uniform_int` gives. Throws `error` as
/// that does, and also if an extent is negative or the size overflows.
template <whole_number T, backend Backend>
[[nodiscard]] result_tensor<T, Backend> uniform_int(const Backend& exec,
                                                    const shape_argument& shape,
                                                    const uniform_int_options<T>& options = {}) {
    result_tensor<T, Backend> result;
    detail::with_integer_plan("uniform_int", shape, options, [&](const auto& plan) {
        result = detail::make_result<T>(exec, shape);
        detail::fill_tensor(exec, result, plan);
    });
    return result;
}

}  // namespace assay
