#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include <assay/core/backend.hpp>
#include <assay/core/complex.hpp>
#include <assay/core/tensor.hpp>

namespace assay {

/// The row-major position of the first NaN or infinity. Integers have none, and are not read.
/// For a complex tensor, it is the first element with such a part.
template <backend Backend, readable_tensor X>
[[nodiscard]] std::optional<std::uint64_t> first_nonfinite([[maybe_unused]] const Backend& exec,
                                                           [[maybe_unused]] const X& x) {
    detail::check_side<Backend, X>();
    std::optional<std::uint64_t> first;
    if constexpr (detail::real_element<detail::part_t<element_t<X>>>) {
        detail::for_each_real_piece(x, [&](const auto& piece, std::uint64_t position) {
            // Most tensors are clean, and memory order shows that soonest.
            if (!piece.is_contiguous()) {
                const auto reordered = piece.in_memory_order();
                if (reordered.is_contiguous() && !find_nonfinite(exec, reordered)) {
                    return true;
                }
            }
            if (const auto found = find_nonfinite(exec, piece)) {
                first = (position + *found) / detail::parts_per_element<element_t<X>>;
            }
            return !first;
        });
    }
    return first;
}

}  // namespace assay
