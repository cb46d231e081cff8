#pragma once

// How the simd backend adds points to a joint or weighted histogram, a block at a time.
// backend/kernels.hpp has the contract.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <assay/backend/simd/histogram.hpp>
#include <assay/backend/simd/histogram/integer_weights.hpp>
#include <assay/backend/simd/histogram/point_cells.hpp>
#include <assay/backend/simd/histogram/weight_pieces.hpp>
#include <assay/rules/histogram/points.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Counts each of the block's points in its cell.
template <class Lookahead>
[[gnu::flatten, gnu::noinline]] void count_cells(std::uint64_t* counts, const cell_block block,
                                                 const Lookahead& given) {
    if (block.is_one_cell) {
        counts[block.cells[0]] += block.size;
        return;
    }
    const Lookahead look_ahead = given;  // no increment can change a copy, so it stays in registers
    std::size_t i = 0;
    for (; i + count_step <= block.size; i += count_step) {
        look_ahead(i);
        count_singly<1>(block.cells + i, counts);
    }
    for (; i < block.size; ++i) {
        ++counts[block.cells[i]];
    }
}

/// The square of a float is exactly a double.
[[gnu::noinline]] inline void square_floats(const float* weights, std::size_t size,
                                            double* squares) {
    for (std::size_t i = 0; i < size; i += lane_count) {
        const batch_pair<double> wide = load_widened(weights + i);
        store_anywhere(squares + i, wide.first * wide.first);
        store_anywhere(squares + i + lane_count / 2, wide.second * wide.second);
    }
}

/// The weights of a block, as they are stored. Integers are also in `integers`.
struct block_weights {
    const void* values = nullptr;
    integer_block integers{};

    static block_weights of(const point_target<>& to, interval part, block_room& spare,
                            block_room& wide) {
        if (to.weights == nullptr) {
            return {};
        }
        const void* const values = whole_block(*to.weights, part, spare);
        const element_type type = to.weights->type;
        return {values, is_integer(type) ? integer_block::of(type, values, part.size(), wide)
                                         : integer_block{}};
    }
};

/// Adds the weights of a block, or counts its points if it has none.
template <class Lookahead>
void add_block(const point_target<>& to, const block_weights& weights, const cell_block& block,
               const Lookahead& look_ahead) {
    if (to.weights == nullptr) {
        count_cells(to.sums.limbs, block, look_ahead);
    } else if (to.weights->type == element_type::float32) {
        add_weights<1>(to.sums, static_cast<const float*>(weights.values), block, look_ahead);
    } else if (to.weights->type == element_type::float64) {
        add_weights<1>(to.sums, static_cast<const double*>(weights.values), block, look_ahead);
    } else {
        add_integers<1>(to.sums, weights.integers, block, look_ahead);
    }
}

/// Adds the squares of the weights of a block.
template <class = void>
void add_block_of_squares(const point_target<>& to, const block_weights& weights,
                          const cell_block& block) {
    const prefetching_lookahead nothing;
    if (to.weights->type == element_type::float32) {
        // NOLINTNEXTLINE(*-member-init): written next
        alignas(64) std::array<double, tuning::point_block> squares;
        square_floats(static_cast<const float*>(weights.values), block.padded_size(),
                      squares.data());
        add_weights<1>(to.squares, squares.data(), block, nothing);
    } else if (to.weights->type == element_type::float64) {
        add_weights<2>(to.squares, static_cast<const double*>(weights.values), block, nothing);
    } else {
        add_integers<2>(to.squares, weights.integers, block, nothing);
    }
}

template <class = void>
[[gnu::noinline]] void add_part_of_points(const point_target<>& to,
                                          std::span<const any_coordinates> axes) {
    // NOLINTBEGIN(*-member-init): written first
    // The lists are not a whole page apart, since a load would then seem to depend on the store to
    // the same place of the other list.
    alignas(64) std::array<std::array<std::int32_t, tuning::point_block + 512>, 2> cell_lists;
    alignas(64) block_room spare;
    alignas(64) block_room wide;
    // NOLINTEND(*-member-init)
    // Each further loop would add to the time that users spend compiling, so only the most common
    // cases find their cells ahead.
    const bool can_find_ahead =
        axes.size() <= (to.weights == nullptr ? 2U : 1U) &&
        std::all_of(axes.begin(), axes.end(), [](const any_coordinates& along) {
            return has_float_edges(along) && along.values.layout.is_contiguous();
        });
    std::int32_t* cells = cell_lists[0].data();
    std::int32_t* next_cells = cell_lists[1].data();
    bool are_found = false;
    for (std::uint64_t begin = to.part.begin; begin < to.part.end; begin += tuning::point_block) {
        const interval part{begin,
                            std::min<std::uint64_t>(begin + tuning::point_block, to.part.end)};
        if (!are_found) {
            find_block_of_cells(axes, part, spare, cells);
        }
        const cell_block block{cells, part.size(), are_in_one_cell(cells, part.size())};
        const block_weights weights = block_weights::of(to, part, spare, wide);
        are_found =
            can_find_ahead && !block.is_one_cell && to.part.end - part.end >= tuning::point_block;
        if (!are_found) {
            prefetching_lookahead look_ahead;
            for (const any_coordinates& along : axes) {
                look_ahead.include(along.values, part.end);
            }
            add_block(to, weights, block, look_ahead);
        } else if (axes.size() == 1) {
            add_block(to, weights, block, finding_lookahead<1>{axes, part.end, next_cells});
        } else {
            count_cells(to.sums.limbs, block, finding_lookahead<2>{axes, part.end, next_cells});
        }
        if (to.squares.cells > 0) {
            add_block_of_squares(to, weights, block);
        }
        std::swap(cells, next_cells);
    }
}

/// The first thread adds to the tables themselves, and each other one to copies, which are added at
/// the end. All memory is allocated first, so a failure leaves the tables as they were.
template <class = void>
void add_any_points(simd exec, const point_target<>& to, std::span<const any_coordinates> axes) {
    const std::size_t parts = count_parts(
        exec, to.part.size(),
        std::max<std::uint64_t>(tuning::least_per_thread, to.sums.size() + to.squares.size()));
    other_threads_slots sums{parts, to.sums.size()};
    other_threads_slots squares{parts, to.squares.size()};
    for_each_part(parts, to.part.size(), [&](std::size_t thread, interval part) {
        point_target<> own = to;
        own.part = {to.part.begin + part.begin, to.part.begin + part.end};
        if (thread > 0) {
            own.sums.limbs = sums.of(thread).data();
            own.squares.limbs = squares.of(thread).data();
        }
        add_part_of_points(own, axes);
    });
    sums.add_to({to.sums.limbs, to.sums.size()});
    squares.add_to({to.squares.limbs, to.squares.size()});
}

template <class... T, class... Plans>
void add_points(simd exec, const point_target<>& to, const coordinates<T, Plans>&... axes) {
    add_any_points(exec, to,
                   std::array{any_coordinates{untyped_of(axes.values), axes.plan, axes.float_edges,
                                              find_cells<T, Plans>}...});
}

}  // namespace assay::detail::inline ASSAY_TARGET
