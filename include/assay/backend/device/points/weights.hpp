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

/// Weights that are floats or doubles.
template <class W>
struct real_weights : point_values<W> {
    ASSAY_DEVICE static W weight_of(W loaded) { return loaded; }
};

/// Weights of any integer type, or bools. One kernel serves them all, which saves compiling nine
/// for each combination of axes.
struct integer_weights {
    const on_device<std::byte>* data;
    device_axes axes;
    std::uint32_t bytes;
    element_type type;

    [[nodiscard]] bool has_groups_from(std::uint64_t /*position*/) const {
        return axes.is_contiguous();
    }

    /// Loads the bits of one weight or of a group, with zeros above them.
    template <std::size_t size>
    [[nodiscard]] ASSAY_DEVICE std::array<std::uint64_t, size> load(std::uint64_t position) const {
        const auto offset =
            size == 1 ? axes.offset_of(position) : static_cast<std::int64_t>(position);
        switch (bytes) {
            case 1: return load_as<std::uint8_t, size>(offset);
            case 2: return load_as<std::uint16_t, size>(offset);
            case 4: return load_as<std::uint32_t, size>(offset);
            default: return load_as<std::uint64_t, size>(offset);
        }
    }

    [[nodiscard]] ASSAY_DEVICE integer_weight weight_of(std::uint64_t loaded) const {
        if (type == element_type::boolean) {
            return {loaded != 0 ? 1U : 0U, false};
        }
        const bool is_signed = is_signed_integer(type);
        const std::uint64_t sign_bit = is_signed ? std::uint64_t{1} << (8 * bytes - 1) : 0;
        return integer_weight::of((loaded ^ sign_bit) - sign_bit, is_signed);
    }

private:
    template <class Bits, std::size_t size>
    [[nodiscard]] ASSAY_DEVICE std::array<std::uint64_t, size> load_as(std::int64_t offset) const {
        const Bits* const first =
            static_cast<const Bits*>(static_cast<const void*>(raw(data))) + offset;
        std::array<std::uint64_t, size> loaded{};
        ASSAY_UNROLL
        for (std::size_t i = 0; i < size; ++i) {
            loaded[i] = first[i];
        }
        return loaded;
    }
};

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

/// `Weights` is `real_weights` or `integer_weights`.
template <class Search, class Weights>
struct weight_kernel {
    static constexpr block_shape shape = tuning::histogram_shape;

    device_points<Search, Weights> points;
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
        const Weights& weights = points.weights();
        points.read_share(layout.grid.worker_of(block, block.index()),
                          [&]<std::size_t size>(const slot_array<size>& cells, const auto& loaded) {
                              ASSAY_UNROLL
                              for (std::size_t i = 0; i < size; ++i) {
                                  layout.sums.split<1>(weights.weight_of(loaded[i]),
                                                       adder_for(0, cells[i]));
                              }
                              if (layout.squares.cells > 0) {
                                  ASSAY_UNROLL
                                  for (std::size_t i = 0; i < size; ++i) {
                                      split_square(layout.squares, weights.weight_of(loaded[i]),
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
