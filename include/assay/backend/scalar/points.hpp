#pragma once

// The kernel of joint and weighted histograms as a plain loop. backend/kernels.hpp has its
// contract.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include <assay/backend/scalar/tag.hpp>
#include <assay/core/runs.hpp>
#include <assay/rules/histogram/points.hpp>

namespace assay::detail {

/// Calls `visit(cell, value)` for the elements `block` of `x`, each with its own one of `cells`.
template <class T, class Visit>
void with_each_cell(const strided<T>& x, interval block, std::int32_t* cells, const Visit& visit) {
    for_each_run(x, block, block.size(), [&](std::span<const T> run, std::uint64_t at) {
        for (std::size_t i = 0; i < run.size(); ++i) {
            visit(cells[at - block.begin + i], run[i]);
        }
    });
}

/// The points whose cells are found before any of them is added.
inline constexpr std::size_t scalar_point_block = 1024;

/// Adds the weights of the points `block` to their `cells`.
template <class = void>
void add_each_weight(const point_target<>& to, interval block, const std::int32_t* cells) {
    // NOLINTNEXTLINE(*-member-init): written first
    alignas(8) std::array<std::byte, 8 * scalar_point_block> spare;
    const void* const values = contiguous_part(*to.weights, block, spare.data());
    with_number_type(to.weights->type, [&]<class W>(std::type_identity<W>) {
        for (std::size_t i = 0; i < block.size(); ++i) {
            W weight{};
            std::memcpy(static_cast<void*>(&weight), static_cast<const W*>(values) + i,
                        sizeof weight);
            if constexpr (std::integral<W>) {
                add_point(
                    to.sums, to.squares, cells[i],
                    integer_weight::of(static_cast<std::uint64_t>(weight), std::is_signed_v<W>));
            } else if constexpr (std::floating_point<W>) {
                add_point(to.sums, to.squares, cells[i], weight);
            }
        }
    });
}

template <class... T, class... Plans>
void add_points(scalar /*exec*/, const point_target<>& to, const coordinates<T, Plans>&... axes) {
    for_each_block(to.part, scalar_point_block, [&](interval block) {
        std::array<std::int32_t, scalar_point_block> cells{};
        const auto follow = [&](const auto& along) {
            const auto bins = static_cast<std::int32_t>(along.plan->bins());
            with_each_cell(
                along.values, block, cells.data(), [&](std::int32_t& cell, const auto& value) {
                    cell = next_cell(cell, static_cast<std::int32_t>(along.plan->slot_of(value)),
                                     bins);
                });
        };
        (follow(axes), ...);
        if (to.weights == nullptr) {
            std::for_each_n(cells.begin(), block.size(),
                            [&](std::int32_t cell) { ++to.sums.limbs[cell]; });
        } else {
            add_each_weight(to, block, cells.data());
        }
    });
}

}  // namespace assay::detail
