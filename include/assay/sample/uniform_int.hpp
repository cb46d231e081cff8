#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

#include <assay/adapt/result.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/error.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/shape.hpp>
#include <assay/rules/sample/draws.hpp>
#include <assay/rules/sample/fill_plan.hpp>
#include <assay/sample/fill.hpp>
#include <assay/sample/placement.hpp>

namespace assay {

/// The range is closed. The other fields mean what they do in `uniform_options`.
template <whole_number T>
struct uniform_int_options {
    integer<T> low = 0;
    integer<T> high = std::numeric_limits<T>::max();
    integer<std::uint64_t> seed = 0;
    integer<std::uint64_t> subsequence = 0;
    integer<std::uint64_t> offset = 0;
    shard_options shard{};
};

template <class X>
concept writable_integers = writable_tensor<X> && whole_number<element_t<X>>;

namespace detail {

/// Checks the options, and calls `use(plan)`. Up to 2^32 values take one word each, whatever T is.
template <class T, class Use>
void with_integer_plan(std::string_view call, const extents& shape,
                       const uniform_int_options<T>& options, Use use) {
    const placement place{call, options.offset, shape, options.shard};
    const T low = options.low.within(call, "low", std::numeric_limits<T>::min());
    const T high = options.high.within(call, "high", std::numeric_limits<T>::min());
    if (low > high) {
        fail(call, ": low is ", low, " and high is ", high, ", so no value has low <= v <= high");
    }
    const philox stream{options.seed.within(call, "seed", 0),
                        options.subsequence.within(call, "subsequence", 0)};
    const auto span = static_cast<std::uint64_t>(int128{high} - low);
    if (span <= std::numeric_limits<std::uint32_t>::max()) {
        use(fill_plan<integer_draw<T, std::uint32_t>>{stream, {low, low_half(span)}, place.map()});
    } else if constexpr (sizeof(T) == 8) {
        use(fill_plan<integer_draw<T, std::uint64_t>>{stream, {low, span}, place.map()});
    }
}

}  // namespace detail

/// Gives each element the integer of its row-major position, with no bias. Allocates nothing.
template <backend Backend, writable_integers X>
void fill_uniform_int(const Backend& exec, X&& out,
                      const uniform_int_options<element_t<X>>& options = {}) {
    detail::with_integer_plan("fill_uniform_int", detail::shape_of(out), options,
                              [&](const auto& plan) { detail::fill_tensor(exec, out, plan); });
}

/// A new row-major tensor of such integers.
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
