#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <string_view>

#include <assay/adapt/result.hpp>
#include <assay/adapt/xtensor.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/element.hpp>
#include <assay/core/error.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/placement.hpp>
#include <assay/core/shape.hpp>
#include <assay/rules/sample/draws.hpp>
#include <assay/rules/sample/fill_plan.hpp>
#include <assay/rules/summary/quantile_rank.hpp>
#include <assay/sample/fill.hpp>

namespace assay {

/// The options of `bernoulli` and `fill_bernoulli`. An element takes the same random bits as a
/// float does in `uniform`, so give the two different seeds or subsequences if they must be
/// independent.
struct bernoulli_options {
    /// The probability of a 1, from 0 to 1. It is rounded up to a multiple of 2^-32.
    double p = 0.5;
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

/// A writable tensor of bools or real numbers.
template <class X>
concept writable_elements = writable_tensor<X> && element<element_t<X>>;

template <class T>
fill_plan<bernoulli_draw<T>> plan_bernoulli(std::string_view call, const bernoulli_options& options,
                                            const placement& place) {
    const std::uint64_t hits = in_standard_mode([&] {
        if (!is_share(options.p)) {
            fail(call, ": p is ", options.p, ", but must be from 0 to 1");
        }
        return static_cast<std::uint64_t>(std::ceil(options.p * 0x1p32));
    });
    const auto hit = static_cast<own_t<T>>(hits > 0 ? 1.0 : 0.0);
    return {stream_of(call, options), {low_half(hits - 1), std::bit_cast<T>(hit)}, place.map()};
}

}  // namespace detail

/// Fills `out` with ones and zeros, each a 1 with the probability `p`. A sample depends only on the
/// options and on its row-major position, and not on the element type. The call allocates nothing.
///
/// Throws `error` if an option is invalid, and for the same shards, positions and strides as
/// `fill_uniform`.
template <backend Backend, detail::writable_elements X>
void fill_bernoulli(const Backend& exec, X&& out, const bernoulli_options& options = {}) {
    constexpr std::string_view call = "fill_bernoulli";
    const detail::placement place{call, options.offset, detail::shape_of(out), options.shard};
    detail::fill_tensor(exec, out, detail::plan_bernoulli<element_t<X>>(call, options, place));
}

/// Returns a new row-major tensor of the samples that `fill_bernoulli` gives. Throws `error` as
/// that does, and also if an extent is negative or the size overflows.
template <element T, backend Backend>
[[nodiscard]] result_tensor<T, Backend> bernoulli(const Backend& exec, const shape_argument& shape,
                                                  const bernoulli_options& options = {}) {
    constexpr std::string_view call = "bernoulli";
    const detail::placement place{call, options.offset, shape, options.shard};
    const auto plan = detail::plan_bernoulli<T>(call, options, place);
    auto result = detail::make_result<T>(exec, shape);
    detail::fill_tensor(exec, result, plan);
    return result;
}

}  // namespace assay
