#pragma once

// The kernel of joint and weighted histograms as a plain loop. backend/kernels.hpp has its
// contract.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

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

template <class... T, class... Plans>
void add_points(scalar /*exec*/, const point_target<>& to, const coordinates<T, Plans>&... axes) {
    constexpr std::size_t longest = 1024;
    for_each_block(to.part, longest, [&](interval block) {
        std::array<std::int32_t, longest> cells{};
        const auto follow = [&](const auto& along) {
            const auto bins = static_cast<std::int32_t>(along.plan->bins());
            with_each_cell(
                along.values, block, cells.data(), [&](std::int32_t& cell, const auto& value) {
                    cell = next_cell(cell, static_cast<std::int32_t>(along.plan->slot_of(value)),
                                     bins);
                });
        };
        (follow(axes), ...);
        const auto add = [&](std::int32_t cell, const auto& weight) {
            add_point(to.sums, to.squares, cell, weight);
        };
        if (to.weights == nullptr) {
            std::for_each_n(cells.begin(), block.size(),
                            [&](std::int32_t cell) { ++to.sums.limbs[cell]; });
        } else if (to.weights->type == element_type::float32) {
            with_each_cell(to.weights->layout.as<float>(), block, cells.data(), add);
        } else {
            with_each_cell(to.weights->layout.as<double>(), block, cells.data(), add);
        }
    });
}

}  // namespace assay::detail
