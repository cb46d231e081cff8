#pragma once

// Counts interleaved channels, such as those of a trailing axis, each with bins of its own.
//
// The increments go to several channels in turn, so equal values do not wait for each other, and
// the slots need no copies. A tile can therefore be short enough for the first-level cache.
//
// The tensor is cut into panels of rows, whose pages fit the TLB. A panel is cut into strips of
// channels, whose slots fit the second-level cache. A strip is counted a block of rows at a time,
// while the next block is prefetched.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <assay/backend/simd/function_ref.hpp>
#include <assay/backend/simd/histogram/counting.hpp>
#include <assay/backend/simd/vector/channel_tiles.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The finder of one channel, and its slots.
struct channel_counter {
    any_finder finder;
    std::uint64_t* slots = nullptr;
};

/// Prefetches the rows of a block, a few at each call.
struct row_prefetcher {
    /// The address to which the offsets refer, which count elements of `element_size` bytes.
    std::uintptr_t origin = 0;
    std::size_t element_size = 0;
    const std::int64_t* offsets = nullptr;
    interval rows{};
    /// The bytes of each row.
    std::size_t width = 0;
    /// Narrow rows share cache lines, so only one row in this many is prefetched.
    std::size_t step = 1;

    /// Prefetches the rows that hold about `count` more elements.
    void prefetch(std::size_t count) {
        for (std::size_t done = 0; done < count * element_size && rows.begin < rows.end;
             done += width * step, rows.begin += step) {
            const auto first =
                origin + static_cast<std::uintptr_t>(offsets[rows.begin]) * element_size;
            for (std::uintptr_t line = first / 64 * 64; line < first + width; line += 64) {
                __builtin_prefetch(std::bit_cast<const void*>(line));
            }
        }
    }
};

/// The slots that have been found for one channel of a block. The padding puts those of several
/// channels in different cache sets.
using found_slots = std::array<std::int32_t, tuning::channel_block_rows + count_step>;

/// Counts the first `rows` slots that have been found for each of `width` channels.
template <std::size_t width>
[[gnu::noinline]] void count_in_turn(const found_slots* found, const channel_counter* counters,
                                     std::size_t rows, row_prefetcher& ahead) {
    std::array<std::uint64_t*, width> slots{};
#pragma GCC unroll 4
    for (std::size_t i = 0; i < width; ++i) {
        slots[i] = counters[i].slots;
    }
    std::size_t row = 0;
    for (; row + count_step <= rows; row += count_step) {
        ahead.prefetch(count_step * width);
#pragma GCC unroll 8
        for (std::size_t j = 0; j < count_step; j += 2) {
            std::array<std::uint64_t, width> pairs{};
#pragma GCC unroll 4
            for (std::size_t i = 0; i < width; ++i) {
                std::memcpy(&pairs[i], &found[i][row + j], sizeof pairs[i]);
            }
#pragma GCC unroll 8
            for (std::size_t k = 0; k < 2 * width; ++k) {
                ++slots[k % width][k < width ? pairs[k] & 0xffffffffU : pairs[k - width] >> 32];
            }
        }
    }
    for (; row < rows; ++row) {
        for (std::size_t i = 0; i < width; ++i) {
            ++slots[i][found[i][row]];
        }
    }
}

/// One thread's memory for counting interleaved channels whose elements have `size` bytes.
template <std::size_t size>
class interleaved_counter {  // NOLINT(*-member-init): the buffers are written before they are read
public:
    using bytes = element_bytes<size>;

    /// Counts the channels numbered in `part`, which have at most `slots` slots each.
    /// `prepare(channel, counter)` sets the counter of a channel.
    [[gnu::noinline]] void count(const channels<bytes>& x, interval part, std::size_t slots,
                                 function_ref<void(std::size_t, channel_counter&)> prepare) {
        strip_bytes_ = std::clamp<std::size_t>(tuning::channel_strip_slots / slots * size / 64 * 64,
                                               64, tuning::channel_strip_bytes);
        panel_rows_ =
            std::max(tuning::channel_panel_rows, slots * tuning::channel_panel_rows_per_slot) /
            block_rows * block_rows;
        block now{0, {part.begin, end_of_group(x, part, part.begin, strip_bytes_)}};
        rows_[0].find(x.first, 0);
        for (std::size_t turn = 0; now.row < x.first.size(); turn ^= 1) {
            for (std::size_t i = 0; i < now.strip.size() && now.row % panel_rows_ == 0; ++i) {
                prepare(now.strip.begin + i, counters_[i]);
            }
            const block next = block_after(x, part, now);
            start_prefetching(x, next, rows_[turn ^ 1]);
            for (std::size_t first = now.strip.begin, end = 0; first < now.strip.end; first = end) {
                end = std::min<std::size_t>(now.strip.end, end_of_group(x, part, first, 64));
                tile_.template fill<false>(start_of(x, first), x.stride, end - first, rows_[turn]);
                count_tile(&counters_[first - now.strip.begin], end - first, rows_[turn].count);
            }
            now = next;
        }
    }

private:
    static constexpr std::size_t block_rows = tuning::channel_block_rows;
    /// The channels whose increments take turns.
    static constexpr std::size_t group = 4;
    static_assert(block_rows % count_step == 0 && block_rows <= any_finder::most_listed);

    /// Up to `block_rows` rows from `row`, of the channels of a strip.
    struct block {
        std::uint64_t row = 0;
        interval strip{};
    };

    static const bytes* start_of(const channels<bytes>& x, std::size_t channel) {
        return x.first.data() + static_cast<std::int64_t>(channel) * x.stride;
    }

    /// After the last block comes one that starts past the last row.
    [[nodiscard]] block block_after(const channels<bytes>& x, interval part,
                                    const block& now) const {
        const std::uint64_t below = now.row + block_rows;
        if (below % panel_rows_ != 0 && below < x.first.size()) {
            return {below, now.strip};
        }
        const bool ends_panel = now.strip.end == part.end;
        const std::size_t first = ends_panel ? part.begin : now.strip.end;
        return {ends_panel ? below : now.row / panel_rows_ * panel_rows_,
                {first, end_of_group(x, part, first, strip_bytes_)}};
    }

    /// Finds the `rows` of the block `next`, and prepares to prefetch them.
    void start_prefetching(const channels<bytes>& x, const block& next,
                           row_offsets<block_rows>& rows) {
        ahead_ = {};
        if (next.row < x.first.size()) {
            rows.find(x.first, next.row);
            const std::size_t width = next.strip.size() * size;
            ahead_ = {std::bit_cast<std::uintptr_t>(start_of(x, next.strip.begin)),
                      size,
                      rows.offsets.data(),
                      {0, rows.count},
                      width,
                      std::max<std::size_t>(64 / width, 1)};
        }
    }

    /// Counts `rows` rows of the tile's first `count` channels.
    void count_tile(const channel_counter* counters, std::size_t count, std::size_t rows) {
        static constexpr std::array<decltype(&count_in_turn<1>), group> loops{
            count_in_turn<1>, count_in_turn<2>, count_in_turn<3>, count_in_turn<4>};
        // A finder takes whole steps, and must see only values that the channel has.
        const std::size_t padded = (rows + count_step - 1) / count_step * count_step;
        for (std::size_t i = 0; i < count && padded > rows; ++i) {
            std::fill(tile_.channel(i) + rows, tile_.channel(i) + padded, tile_.channel(i)[0]);
        }
        for (std::size_t first = 0; first < count; first += group) {
            const std::size_t width = std::min(count - first, group);
            for (std::size_t i = 0; i < width; ++i) {
                counters[first + i].finder.list_slots(tile_.channel(first + i), 0, padded,
                                                      found_[i].data());
            }
            loops[width - 1](found_.data(), counters + first, rows, ahead_);
        }
    }

    channel_tile<bytes, block_rows> tile_;
    alignas(64) std::array<found_slots, group> found_;
    /// The rows of the present block and of the next.
    std::array<row_offsets<block_rows>, 2> rows_;
    std::array<channel_counter, tuning::channel_strip_bytes / size> counters_;
    row_prefetcher ahead_;
    std::size_t strip_bytes_ = 0;
    std::size_t panel_rows_ = 0;
};

}  // namespace assay::detail::inline ASSAY_TARGET
