#pragma once

// Adds a block of integer weights. Nearly all real ones are small enough to be a single piece,
// which needs no cutting.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <assay/backend/simd/vector/intrinsics.hpp>
#include <assay/core/element.hpp>
#include <assay/rules/histogram/points.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Returns `size` integers, a multiple of `lane_count`, as 64-bit ones. Narrower ones are copied to
/// `spare`.
[[gnu::noinline]] inline const std::uint64_t* as_wide_integers(element_type type,
                                                               const void* values, std::size_t size,
                                                               std::uint64_t* spare) {
    if (size_of_element(type) == 8) {
        return static_cast<const std::uint64_t*>(values);
    }
    with_number_type(type, [&]<class T>(std::type_identity<T>) {
        if constexpr (std::integral<T> && sizeof(T) < 8) {
            using narrow = typename plain_vector<T, wide_words::size>::type;
            using wide = typename plain_vector<std::int64_t, wide_words::size>::type;
            for (std::size_t i = 0; i < size; i += wide_words::size) {
                narrow some;  // NOLINT(*-init-variables): written next
                std::memcpy(&some, static_cast<const T*>(values) + i, sizeof some);
                const wide all = __builtin_convertvector(some, wide);
                std::memcpy(spare + i, &all, sizeof all);
            }
        }
    });
    return spare;
}

/// Whether all of `size` weights are from -2^`bits` to 2^`bits` - 1. It reads whole vectors.
inline bool fit_in_bits(const std::uint64_t* weights, std::size_t size, bool is_signed, int bits) {
    const wide_words offset(is_signed ? std::uint64_t{1} << bits : 0);
    wide_words all(std::uint64_t{0});
    for (std::size_t i = 0; i < size; i += wide_words::size) {
        all = all | (load<std::uint64_t>(weights + i) + offset);
    }
    return fold_lanes(all, [](auto a, auto b) { return a | b; }) >> (is_signed ? bits + 1 : bits) ==
           0;
}

/// Adds `size` weights to their `cells`, or with a `power` of 2 their squares. The weights must go
/// on to the next multiple of `lane_count`.
template <int power>
[[gnu::flatten, gnu::noinline]] void add_integers(const cell_table table,
                                                  const std::uint64_t* weights, bool is_signed,
                                                  const std::int32_t* cells, std::size_t size,
                                                  bool is_one_cell) {
    if (!fit_in_bits(weights, size, is_signed, piece_bits / power)) {
        for (std::size_t i = 0; i < size; ++i) {
            table.add<power>(static_cast<std::uint32_t>(cells[i]),
                             integer_weight::of(weights[i], is_signed));
        }
        return;
    }
    std::uint64_t* const units =
        table.limbs + static_cast<std::size_t>(-table.planes.first) * table.cells;
    const auto piece = [weights](std::size_t i) {
        return power == 1 ? weights[i] : weights[i] * weights[i];
    };
    if (is_one_cell) {
        std::uint64_t sum = 0;
        for (std::size_t i = 0; i < size; ++i) {
            sum += piece(i);
        }
        units[cells[0]] += sum;
        return;
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i < size; ++i) {
        units[cells[i]] += piece(i);
    }
}

}  // namespace assay::detail::inline ASSAY_TARGET
