#pragma once

#include <cstdint>

#include <assay/adapt/xtensor.hpp>
#include <assay/core/any_view.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/complex.hpp>
#include <assay/core/integer.hpp>

namespace assay {

/// The options of `digest`.
struct digest_options {
    /// If the tensor is a consecutive part of a larger one, this is the row-major position there of
    /// its first element.
    integer<std::uint64_t> offset = 0;
};

/// Returns a 64-bit fingerprint of every value's bits and row-major position. All NaNs count as the
/// same value. It detects accidental changes, and is not a cryptographic hash.
///
/// The digests of a tensor's parts, each taken with its own `offset`, add up modulo 2^64 to the
/// digest of the whole. A complex tensor is read as pairs of reals, but its offset counts complex
/// elements. Throws `error` if the offset is negative.
template <backend Backend, readable_tensor X>
[[nodiscard]] std::uint64_t digest(const Backend& exec, const X& x,
                                   const digest_options& options = {}) {
    detail::check_side<Backend, X>();
    constexpr std::uint64_t parts = detail::parts_per_element<element_t<X>>;
    const std::uint64_t offset = options.offset.within("digest", "offset", 0);
    if constexpr (detail::stored_tensor<X>) {
        return compute_digest(exec, detail::as_reals(detail::memory_of(x)), offset * parts);
    } else {
        std::uint64_t sum = 0;
        detail::for_each_piece(x, [&](const auto& piece, std::uint64_t position) {
            sum += compute_digest(exec, detail::as_reals(piece), (offset + position) * parts);
            return true;
        });
        return sum;
    }
}

/// Returns the digest of an `any_view`, or of a type whose adapter returns one.
template <backend Backend, untyped_tensor X>
[[nodiscard]] std::uint64_t digest(const Backend& exec, const X& x,
                                   const digest_options& options = {}) {
    return any_view{x}.visit(
        [&](const auto& typed) { return assay::digest(exec, typed, options); });
}

}  // namespace assay
