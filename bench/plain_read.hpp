#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <span>

#include <xsimd/xsimd.hpp>

namespace bench {

/// The least that any pass can cost: full-width loads, joined by OR. Both forms are timed, and the
/// report takes the quicker.
template <bool prefetch, class T>
auto plain_read(std::span<const T> x) {
    using batch = xsimd::batch<T>;
    constexpr std::size_t step = 128 / sizeof(T);
    constexpr std::size_t ahead = 2048 / sizeof(T);
    std::array<batch, 2> seen{T{0}, T{0}};
    for (std::size_t i = 0; i + step <= x.size(); i += step) {
        if (prefetch && i + ahead + step <= x.size()) {
            __builtin_prefetch(&x[i + ahead]);
            __builtin_prefetch(&x[i + ahead + step / 2]);
        }
#pragma GCC unroll 8
        for (std::size_t j = 0; j < step / batch::size; ++j) {
            seen[j % 2] |= batch::load_unaligned(&x[i + j * batch::size]);
        }
    }
    return std::bit_cast<std::array<T, batch::size>>((seen[0] | seen[1]).data);
}

}  // namespace bench
