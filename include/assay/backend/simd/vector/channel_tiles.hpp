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

/// One row of a square for `transpose_square`: 16 bytes, as lanes of `size` bytes.
template <std::size_t size>
struct square_row {
    using lane = unsigned_of_size<size>;
    static constexpr std::size_t width = 16 / size;

    typename plain_vector<lane, width>::type lanes;

    /// Interleaves the lanes of this row and `other`, taking the first half of each if `half` is 0
    /// and the second if it is 1.
    template <std::size_t half, std::size_t... i>
    [[nodiscard]] square_row zip(const square_row& other, std::index_sequence<i...> /*all*/) const {
        return {__builtin_shufflevector(lanes, other.lanes,
                                        (half * width / 2 + i / 2 + i % 2 * width)...)};
    }
};

/// Transposes a square matrix whose rows have 16 bytes. Row `i` is read from `from + offsets[i]`,
/// and column `j` is written to `to + j * pitch`.
template <class T>
void transpose_square(const T* from, const std::int64_t* offsets, T* to, std::size_t pitch) {
    using row = square_row<sizeof(T)>;
    constexpr std::size_t width = row::width;
    constexpr std::make_index_sequence<width> all{};
    std::array<row, width> rows;  // NOLINT(*-member-init): filled next
#pragma GCC unroll 16
    for (std::size_t i = 0; i < width; ++i) {
        std::memcpy(&rows[i].lanes, from + offsets[i], 16);
    }
#pragma GCC unroll 4
    for (std::size_t done = 1; done < width; done *= 2) {
        const std::array<row, width> old = rows;
#pragma GCC unroll 8
        for (std::size_t i = 0; i < width / 2; ++i) {
            rows[2 * i] = old[i].template zip<0>(old[i + width / 2], all);
            rows[2 * i + 1] = old[i].template zip<1>(old[i + width / 2], all);
        }
    }
#pragma GCC unroll 16
    for (std::size_t i = 0; i < width; ++i) {
        std::memcpy(static_cast<void*>(to + i * pitch), &rows[i].lanes, 16);
    }
}

/// One thread's buffer for transposing. A tile is up to `tuning::tile_rows` rows of as many
/// channels as fill a cache line, where row `i` consists of element `i` of each channel.
template <class T>
class channel_tile {  // NOLINT(*-member-init): written before it is read
public:
    /// Calls `visit(channel, run)` until it has passed every element of the channels numbered in
    /// `part`. A run is a span of consecutive elements of one channel, valid during that call.
    template <class Visit>
    void for_each_run(const channels<T>& x, interval part, const Visit& visit) {
        for (std::uint64_t row = 0; row < x.first.size(); row += most_rows) {
            find_rows(x.first, row);
            for (std::size_t first = part.begin; first < part.end; first += most_channels) {
                const std::size_t count = std::min<std::size_t>(most_channels, part.end - first);
                fill(x[first].data(), x.stride, count);
                for (std::size_t i = 0; i < count; ++i) {
                    visit(first + i, std::span<const T>{&values_[i * pitch], rows_});
                }
            }
        }
    }

private:
    static constexpr std::size_t most_channels = 64 / sizeof(T);
    static constexpr std::size_t most_rows = tuning::tile_rows;
    /// The distance between channels in the buffer. The extra cache line puts them in different
    /// cache sets.
    static constexpr std::size_t pitch = most_rows + most_channels;

    /// Records the offsets in memory of the tile's rows, starting with row `first`.
    void find_rows(const strided<T>& layout, std::uint64_t first) {
        rows_ = std::min<std::uint64_t>(most_rows, layout.size() - first);
        const std::int64_t stride = layout[layout.rank() - 1].stride;
        cursor at{layout, first};
        for (std::size_t done = 0; done < rows_;) {
            const std::size_t count = std::min(rows_ - done, at.left_in_row());
            for (std::size_t i = 0; i < count; ++i) {
                offsets_[done + i] = at.offset() + static_cast<std::int64_t>(i) * stride;
            }
            done += count;
            at.advance(count);
        }
    }

    /// Copies the tile's rows of `count` channels, `stride` apart, into the buffer. Adjacent
    /// channels are transposed in squares, and whatever is left is copied one element at a time.
    [[gnu::flatten, gnu::noinline]] void fill(const T* from, std::int64_t stride,
                                              std::size_t count) {
        constexpr std::size_t side = 16 / sizeof(T);
        const std::size_t rows = rows_;
        const std::size_t square_rows = rows / side * side;
        const std::size_t square_count = stride == 1 ? count / side * side : 0;
        for (std::size_t row = 0; row < square_rows && square_count > 0; row += side) {
            prefetch_rows(from, row + tuning::tile_rows_ahead, side, 0);
            if (row < tuning::tile_rows_ahead) {  // these rows come first for the next channels
                prefetch_rows(from, row, side, 128);
            }
            for (std::size_t i = 0; i < square_count; i += side) {
                transpose_square(from + i, &offsets_[row], &values_[i * pitch + row], pitch);
            }
        }
        for (std::size_t i = 0; i < count; ++i) {
            const T* const channel = from + static_cast<std::int64_t>(i) * stride;
#pragma GCC unroll 4
            for (std::size_t row = i < square_count ? square_rows : 0; row < rows; ++row) {
                std::memcpy(&values_[i * pitch + row], channel + offsets_[row], sizeof(T));
            }
        }
    }

    /// Prefetches rows from `skipped` bytes after `from`. They lie too far apart for the hardware
    /// to predict. A tile's part of a row may straddle two cache lines.
    void prefetch_rows(const T* from, std::size_t first, std::size_t count,
                       std::size_t skipped) const {
        for (std::size_t row = first; row < std::min(first + count, rows_); ++row) {
            const auto address = std::bit_cast<std::uintptr_t>(from + offsets_[row]) + skipped;
            __builtin_prefetch(std::bit_cast<const void*>(address));
            __builtin_prefetch(std::bit_cast<const void*>(address + 64));
        }
    }

    alignas(64) std::array<T, most_channels * pitch> values_;
    std::array<std::int64_t, most_rows> offsets_;
    std::size_t rows_ = 0;
};

}  // namespace assay::detail::inline ASSAY_TARGET
