#pragma once

#include <cstdint>
#include <string_view>

#include <assay/core/backend.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/writable.hpp>
#include <assay/rules/sample/fill_plan.hpp>

namespace assay::detail {

/// A writable tensor whose elements are integers, and not bools.
template <class X>
concept writable_integers = writable_tensor<X> && whole_number<element_t<X>>;

/// Returns the stream that a call's options select. Throws `error` if either is negative.
template <class Options>
philox stream_of(std::string_view call, const Options& options) {
    return {options.seed.within(call, "seed", 0),
            options.subsequence.within(call, "subsequence", 0)};
}

/// Fills `out` with what `plan` describes, which is a `fill_plan` or a `permutation_plan`. Throws
/// `error` if its elements could overlap.
template <backend Backend, writable_tensor X, class Plan>
void fill_tensor(const Backend& exec, X& out, const Plan& plan) {
    check_side<Backend, X>();
    write_pieces(out, "the output",
                 [&](const strided_output<stored_t<X>>& piece, std::uint64_t index) {
                     fill_samples(exec, piece, index, plan);
                 });
}

}  // namespace assay::detail
