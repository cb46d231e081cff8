#pragma once

#include <cstdint>

#include <assay/adapt/xtensor.hpp>
#include <assay/core/any_view.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/complex.hpp>
#include <assay/core/integer.hpp>

namespace assay {

struct digest_options {
    /// The flat position of the shard's first element in the whole tensor.
    integer<std::uint64_t> offset = 0;
};

/// A fingerprint of every value's bits and row-major position, with all NaNs alike. The digests of
/// shards add up, modulo 2^64, to that of the whole. It catches accidents, not attackers.
/// A complex tensor has the digest of its parts, and its offset counts complex elements.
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

/// Does the same for an `any_view`, or for a type whose adapter returns one.
template <backend Backend, untyped_tensor X>
[[nodiscard]] std::uint64_t digest(const Backend& exec, const X& x,
                                   const digest_options& options = {}) {
    return detail::any_view_of(x).visit(
        [&](const auto& typed) { return assay::digest(exec, typed, options); });
}

}  // namespace assay
