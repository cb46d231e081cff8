// Lets quantiles_test.py call the library on its own arrays.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <assay/summary.hpp>

extern "C" {

/// Writes `count` quantiles of a vector to `results`, as elements. `type` is the position of the
/// element type's name in `element_type_names`, and `stride` counts elements.
void find_quantiles(const void* values, std::uint8_t type, std::int64_t size, std::int64_t stride,
                    const double* q, std::size_t count, bool abs, int threads, void* results) {
    assay::detail::with_number_type(
        assay::detail::element_type{type}, [&]<class T>(std::type_identity<T>) {
            const auto x = assay::view(static_cast<const T*>(values), {size}, {stride});
            std::ranges::copy(
                assay::quantiles(assay::dispatch{threads}, x, std::span{q, count}, {.abs = abs}),
                static_cast<T*>(results));
        });
}
}
