#pragma once

// The kernel that adds up weights. All its additions are of integers, so their order changes
// nothing. A block adds to the limbs that it has cached in shared memory, which are nearly all that
// a batch reaches, and to any others in global memory.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <assay/backend/device/histogram/cached_totals.hpp>
#include <assay/backend/device/points/cells.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// How the blocks of a launch add to the tables of sums and of squares. Those are numbered as one,
/// with the planes of the squares after those of the sums.
struct weight_layout {
    using cache = cached_totals<2>;
    /// A block that adds this many weights cannot overflow a cached limb.
    static constexpr std::uint64_t most_per_block = std::uint64_t{1} << (62 - piece_bits);

    /// Their `limbs` are not used.
    cell_table sums;
    cell_table squares;
    std::uint32_t cells = 0;
    std::uint32_t first_square_plane = 0;
    /// The cache has this many copies of each limb, which is a power of two.
    std::uint32_t copies = 1;
    std::uint32_t cache_entries = 0;
    /// False if there are too many limbs for the cache's keys.
    bool is_cached = false;
    worker_grid grid{};

    static weight_layout of(const cell_table& sums, const cell_table& squares,
                            std::uint64_t points) {
        constexpr block_shape shape = tuning::histogram_shape;
        weight_layout layout{sums, squares, static_cast<std::uint32_t>(sums.cells),
                             static_cast<std::uint32_t>(sums.size() / sums.cells)};
        const std::uint64_t limbs = sums.size() + squares.size();
        // Squares reach about three times as many planes: they span twice the binades, in two
        // pieces.
        const std::uint64_t usual_limbs = (sums.cells + 3 * squares.cells) * tuning::usual_planes;
        layout.cache_entries = cache::entries_for(32 * limbs, tuning::most_cached_limbs);
        layout.copies = static_cast<std::uint32_t>(
            std::bit_floor(std::clamp<std::uint64_t>(layout.cache_entries / usual_limbs, 1, 32)));
        layout.is_cached = limbs * layout.copies < (std::uint64_t{1} << 32) - 1;
        layout.grid = worker_grid::of({.size = points, .most_per_team = most_per_block}, shape, 1,
                                      resident_blocks(shape, layout.shared_words()));
        return layout;
    }

    [[nodiscard]] std::size_t shared_words() const {
        return cache::words_per_entry * cache_entries;
    }
};

template <class Search, class W>
struct weight_kernel {
    static constexpr block_shape shape = tuning::histogram_shape;

    device_points<Search, point_values<W>> points;
    weight_layout layout;
    on_device<std::uint64_t>* totals = nullptr;

    [[nodiscard]] std::size_t shared_words() const { return layout.shared_words(); }

    template <thread_block Block>
    ASSAY_DEVICE void operator()(const Block& block) const {
        const weight_layout::cache cache{block, layout.cache_entries};
        const std::uint32_t copy = block.thread() & (layout.copies - 1);
        const auto adder_for = [&](std::uint32_t first_plane, std::uint32_t cell) {
            return [&, first_plane, cell](std::uint32_t plane, std::uint64_t piece) {
                const std::uint32_t limb = (first_plane + plane) * layout.cells + cell;
                if (!layout.is_cached || !cache.add(limb * layout.copies + copy, piece)) {
                    add_total(first_plane + plane, cell, piece);
                }
            };
        };
        points.read_share(layout.grid.worker_of(block, block.index()),
                          [&]<std::size_t size>(const slot_array<size>& cells,
                                                const std::array<W, size>& weights) {
                              ASSAY_UNROLL
                              for (std::size_t i = 0; i < size; ++i) {
                                  layout.sums.split<1>(weights[i], adder_for(0, cells[i]));
                              }
                              if (layout.squares.cells > 0) {
                                  ASSAY_UNROLL
                                  for (std::size_t i = 0; i < size; ++i) {
                                      split_square(layout.squares, weights[i],
                                                   adder_for(layout.first_square_plane, cells[i]));
                                  }
                              }
                          });
        cache.drain(block, [&](std::uint32_t key, std::uint64_t sum) {
            const std::uint32_t limb = key / layout.copies;
            add_total(limb / layout.cells, limb % layout.cells, sum);
        });
    }

private:
    /// Adds to a limb in global memory, in the way that `device_carry_planes` describes. The counts
    /// of weights that are not finite have no carry.
    ASSAY_DEVICE_RARE void add_total(std::uint32_t plane, std::uint32_t cell,
                                     std::uint64_t more) const {
        std::uint64_t* const limb = raw(totals) + (std::size_t{plane} * layout.cells + cell);
        const bool is_finite_part =
            plane < layout.first_square_plane
                ? plane < layout.sums.planes.size()
                : plane - layout.first_square_plane < layout.squares.planes.size();
        const std::uint64_t kept =
            is_finite_part ? static_cast<std::uint64_t>(static_cast<std::int32_t>(more)) : more;
        add_atomically(limb, kept);
        if (kept != more) {
            add_atomically(
                limb + std::size_t{device_carry_planes} * layout.cells,
                static_cast<std::uint64_t>(static_cast<std::int64_t>(more - kept) >> 32));
        }
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
