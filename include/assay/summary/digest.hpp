#pragma once

#include <cstdint>

#include <assay/core/backend.hpp>
#include <assay/core/complex.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/tensor.hpp>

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
    const std::uint64_t offset =
        options.offset.within("digest", "offset", 0) * detail::parts_per_element<element_t<X>>;
    std::uint64_t sum = 0;
    detail::for_each_real_piece(x, [&](const auto& piece, std::uint64_t position) {
        sum += compute_digest(exec, piece, offset + position);
        return true;
    });
    return sum;
}

}  // namespace assay
