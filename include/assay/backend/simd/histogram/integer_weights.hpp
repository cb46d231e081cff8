#pragma once

// Adds a block of integer weights. Nearly all real ones are small enough to be a single piece,
// which needs no cutting.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <assay/backend/simd/histogram/point_cells.hpp>
#include <assay/backend/simd/vector/intrinsics.hpp>
#include <assay/backend/simd/vector/values.hpp>
#include <assay/core/element.hpp>
#include <assay/rules/histogram/points.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The integer weights of a block.
struct integer_block {
    /// The weights in 64 bits.
    const std::uint64_t* wide;
    bool is_signed;
    /// The same as they are stored, and the size of one.
    const std::byte* stored;
    std::size_t stored_size;

    /// Weights of fewer than 64 bits are copied to `spare`, with the zeros that pad the `size`.
    [[gnu::noinline]] static integer_block of(element_type type, const void* values,
                                              std::size_t size, block_room& spare) {
        const std::uint64_t* wide = spare.data();
        with_number_type(type, [&]<class T>(std::type_identity<T>) {
            if constexpr (sizeof(T) == 8) {
                wide = static_cast<const std::uint64_t*>(values);
            } else if constexpr (std::integral<T>) {
                widen_integers(static_cast<const T*>(values), padded_block_size(size),
                               spare.data());
            }
        });
        return {wide, is_signed_integer(type), static_cast<const std::byte*>(values),
                size_of_element(type)};
    }

private:
    template <class T>
    static void widen_integers(const T* values, std::size_t size, std::uint64_t* to) {
        using word = std::conditional_t<std::is_signed_v<T>, std::int32_t, std::uint32_t>;
        using some_words = typename plain_vector<word, lane_count>::type;
        using some_wide = typename plain_vector<std::int64_t, lane_count>::type;
        for (std::size_t i = 0; i < size; i += lane_count) {
            const some_wide all = __builtin_convertvector(
                same_bits<some_words>(load_bits(values + i).data), some_wide);
            const auto halves = __builtin_bit_cast(batch_pair<std::uint64_t>, all);
            store_anywhere(to + i, halves.first);
            store_anywhere(to + i + lane_count / 2, halves.second);
        }
    }
};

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

/// Adds the weights of a block in which some are too large for one piece.
template <int power>
[[gnu::flatten, gnu::noinline]] void add_large_integers(const cell_table table,
                                                        const std::uint64_t* weights,
                                                        bool is_signed, const cell_block block) {
    for (std::size_t i = 0; i < block.size; ++i) {
        table.add<power>(static_cast<std::uint32_t>(block.cells[i]),
                         integer_weight::of(weights[i], is_signed));
    }
}

/// Adds the weights of a block to their cells, or with a `power` of 2 their squares.
template <int power, class Lookahead>
[[gnu::flatten, gnu::noinline]] void add_integers(const cell_table& table,
                                                  const integer_block numbers,
                                                  const cell_block block, const Lookahead& given) {
    const std::uint64_t* const weights = numbers.wide;
    const bool is_signed = numbers.is_signed;
    const Lookahead look_ahead = given;  // no addition can change a copy, so it stays in registers
    std::uint64_t* const units =
        table.limbs + static_cast<std::size_t>(-table.planes.first) * table.cells;
    const auto piece = [weights](std::size_t i) {
        return power == 1 ? weights[i] : weights[i] * weights[i];
    };
    const bool are_small = fit_in_bits(weights, block.padded_size(), is_signed, piece_bits / power);
    if (are_small && block.is_one_cell) {
        std::uint64_t sum = 0;
        for (std::size_t i = 0; i < block.size; ++i) {
            sum += piece(i);
        }
        units[block.cells[0]] += sum;
        return;
    }
    for (std::size_t i = 0; i < block.padded_size(); i += count_step) {
        look_ahead(i);
        // These two prefetches cover the step's weights in the next block.
        prefetch_ahead<1>(numbers.stored, (tuning::point_block + i) * numbers.stored_size);
        prefetch_ahead<1>(numbers.stored, (tuning::point_block + i + 8) * numbers.stored_size);
        if (are_small) {
#pragma GCC unroll 16
            for (std::size_t j = i; j < i + count_step; ++j) {
                units[block.cells[j]] += piece(j);
            }
        }
    }
    if (!are_small) {
        add_large_integers<power>(table, weights, is_signed, block);
    }
}

}  // namespace assay::detail::inline ASSAY_TARGET
