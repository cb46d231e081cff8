#pragma once

// Transposes interleaved channels, a tile at a time, so that the ordinary kernels can read each
// channel as contiguous runs.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include <assay/backend/simd/tuning.hpp>
#include <assay/backend/simd/vector/lanes.hpp>
#include <assay/core/channels.hpp>
#include <assay/core/cursor.hpp>
#include <assay/core/runs.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// One row of a square for `transpose_square`: `bytes` bytes, as lanes of `size` bytes. Processors
/// shuffle fastest within each section of 16 bytes, or by whole sections.
template <std::size_t size, std::size_t bytes>
struct square_row {
    using lane = unsigned_of_size<size>;
    static constexpr std::size_t width = bytes / size;
    static constexpr std::size_t section = 16 / size;

    typename plain_vector<lane, width>::type lanes;

    /// Interleaves the lanes of this row and `other`, taking the first half of each section if
    /// `half` is 0 and the second if it is 1.
    template <std::size_t half, std::size_t... i>
    [[nodiscard]] square_row zip(const square_row& other, std::index_sequence<i...> /*all*/) const {
        return {__builtin_shufflevector(
            lanes, other.lanes,
            (i / section * section + half * section / 2 + i % section / 2 + i % 2 * width)...)};
    }

    /// Lists the even sections of this row and then those of `other`, or the odd ones.
    template <std::size_t odd, std::size_t... i>
    [[nodiscard]] square_row unzip(const square_row& other,
                                   std::index_sequence<i...> /*all*/) const {
        return {__builtin_shufflevector(lanes, other.lanes,
                                        ((i / section * 2 + odd) * section + i % section)...)};
    }
};

/// Transposes a square matrix whose rows have `bytes` bytes. Row `i` is read from
/// `from + offsets[i]`, and column `j` is written to `to + j * pitch`.
template <std::size_t bytes, class T>
void transpose_square(const T* from, const std::int64_t* offsets, T* to, std::size_t pitch) {
    using row = square_row<sizeof(T), bytes>;
    constexpr std::size_t width = row::width;
    constexpr std::size_t section = row::section;
    constexpr std::make_index_sequence<width> all{};
    std::array<row, width> rows;  // NOLINT(*-member-init): filled next
#pragma GCC unroll 16
    for (std::size_t i = 0; i < width; ++i) {
        std::memcpy(&rows[i].lanes, from + offsets[i], bytes);
    }
    // The matrix is a grid of squares that are one section wide. Each of those is transposed in its
    // place, and then the grid is.
#pragma GCC unroll 4
    for (std::size_t done = 1; done < section; done *= 2) {
        const std::array<row, width> old = rows;
#pragma GCC unroll 8
        for (std::size_t i = 0; i < width; i += 2) {
            const std::size_t upper = i / section * section + i % section / 2;
            rows[i] = old[upper].template zip<0>(old[upper + section / 2], all);
            rows[i + 1] = old[upper].template zip<1>(old[upper + section / 2], all);
        }
    }
#pragma GCC unroll 2
    for (std::size_t done = section; done < width; done *= 2) {
        const std::array<row, width> old = rows;
#pragma GCC unroll 8
        for (std::size_t i = 0; i < width / 2; ++i) {
            const std::size_t upper = i / section * 2 * section + i % section;
            rows[i] = old[upper].template unzip<0>(old[upper + section], all);
            rows[i + width / 2] = old[upper].template unzip<1>(old[upper + section], all);
        }
    }
#pragma GCC unroll 16
    for (std::size_t i = 0; i < width; ++i) {
        std::memcpy(static_cast<void*>(to + i * pitch), &rows[i].lanes, bytes);
    }
}

/// Returns where the group of channels that starts with `first` ends. A group is at most `bytes`
/// wide and lies within `part`. If there are many channels it ends with a cache line, so that no
/// line is loaded for two groups.
template <class T>
std::size_t end_of_group(const channels<T>& x, interval part, std::size_t first,
                         std::size_t bytes) {
    const bool aligns = x.stride == 1 && part.size() * sizeof(T) > 256;
    const std::size_t skipped =
        aligns ? std::bit_cast<std::uintptr_t>(x.first.data() + first) % 64 : 0;
    return std::min<std::size_t>(part.end, first + bytes / sizeof(T) - skipped / sizeof(T));
}

/// The offsets in memory of up to `most` consecutive rows, where row `i` consists of element `i` of
/// each channel.
template <std::size_t most>
struct row_offsets {  // NOLINT(*-member-init): `find` writes the offsets that are used
    std::array<std::int64_t, most> offsets;
    std::size_t count = 0;

    /// Takes the rows from `first`, of channels that have this layout.
    template <class T>
    void find(const strided<T>& layout, std::uint64_t first) {
        const std::size_t rows = std::min<std::uint64_t>(most, layout.size() - first);
        const std::int64_t stride = layout[layout.rank() - 1].stride;
        cursor at{layout, first};
        for (std::size_t done = 0; done < rows;) {
            const std::size_t more = std::min(rows - done, at.left_in_row());
            std::int64_t offset = at.offset();
            for (std::size_t i = 0; i < more; ++i, offset += stride) {
                offsets[done + i] = offset;
            }
            done += more;
            at.advance(more);
        }
        count = rows;
    }
};

/// One thread's buffer for transposing. A tile is up to `most_rows` rows of as many channels as
/// fill a cache line.
template <class T, std::size_t most_rows = tuning::tile_rows>
class channel_tile {  // NOLINT(*-member-init): written before it is read
public:
    static constexpr std::size_t most_channels = 64 / sizeof(T);

    /// Calls `visit(channel, run)` until it has passed every element of the channels numbered in
    /// `part`. A run is a span of consecutive elements of one channel, valid during that call.
    template <class Visit>
    void for_each_run(const channels<T>& x, interval part, const Visit& visit) {
        for (std::uint64_t row = 0; row < x.first.size(); row += most_rows) {
            rows_.find(x.first, row);
            for (std::size_t first = part.begin, count = 0; first < part.end; first += count) {
                count = end_of_group(x, part, first, 64) - first;
                fill<true>(x[first].data(), x.stride, count, rows_);
                for (std::size_t i = 0; i < count; ++i) {
                    visit(first + i, std::span<const T>{channel(i), rows_.count});
                }
            }
        }
    }

    /// Returns the tile's elements of one of its channels. There is room for `most_rows`.
    [[nodiscard]] T* channel(std::size_t index) { return &values_[index * pitch]; }

    /// Copies `rows` of `count` channels, `stride` apart, into the buffer. Adjacent channels are
    /// transposed in squares, and whatever is left is copied one element at a time.
    template <bool prefetch>
    [[gnu::flatten, gnu::noinline]] void fill(const T* from, std::int64_t stride, std::size_t count,
                                              const row_offsets<most_rows>& rows) {
        const std::size_t length = rows.count;
        std::size_t square_rows = 0;
        std::size_t square_count = 0;
        const auto transpose = [&]<std::size_t bytes>(std::integral_constant<std::size_t, bytes>) {
            constexpr std::size_t side = bytes / sizeof(T);
            square_rows = length / side * side;
            square_count = count / side * side;
            for (std::size_t row = 0; row < square_rows; row += side) {
                if constexpr (prefetch) {
                    prefetch_rows(from, row + tuning::tile_rows_ahead, side, 0);
                    if (row <
                        tuning::tile_rows_ahead) {  // these rows come first for the next channels
                        prefetch_rows(from, row, side, 128);
                    }
                }
                for (std::size_t i = 0; i < square_count; i += side) {
                    transpose_square<bytes>(from + i, &rows.offsets[row], &values_[i * pitch + row],
                                            pitch);
                }
            }
        };
        constexpr std::size_t widest = std::min(16 * sizeof(T), sizeof(words));
        if (stride == 1 && count * sizeof(T) % widest == 0 && length * sizeof(T) >= widest) {
            transpose(std::integral_constant<std::size_t, widest>{});
        } else if (stride == 1 && count * sizeof(T) >= 16) {
            transpose(std::integral_constant<std::size_t, 16>{});
        }
        for (std::size_t i = 0; i < count; ++i) {
            const T* const own = from + static_cast<std::int64_t>(i) * stride;
#pragma GCC unroll 4
            for (std::size_t row = i < square_count ? square_rows : 0; row < length; ++row) {
                std::memcpy(&values_[i * pitch + row], own + rows.offsets[row], sizeof(T));
            }
        }
    }

private:
    /// The distance between channels in the buffer. The extra cache line puts them in different
    /// cache sets.
    static constexpr std::size_t pitch = most_rows + most_channels;

    /// Prefetches rows from `skipped` bytes after `from`. They lie too far apart for the hardware
    /// to predict. A tile's part of a row may straddle two cache lines.
    void prefetch_rows(const T* from, std::size_t first, std::size_t count,
                       std::size_t skipped) const {
        for (std::size_t row = first; row < std::min(first + count, rows_.count); ++row) {
            const auto address = std::bit_cast<std::uintptr_t>(from + rows_.offsets[row]) + skipped;
            __builtin_prefetch(std::bit_cast<const void*>(address));
            __builtin_prefetch(std::bit_cast<const void*>(address + 64));
        }
    }

    alignas(64) std::array<T, most_channels * pitch> values_;
    row_offsets<most_rows> rows_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
