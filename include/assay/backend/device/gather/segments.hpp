#pragma once

// The kernel that copies for all gathers. Each range has a segment, which is the place in an output
// for its rows and any fill. The kernel numbers the rows as if all segments lay end to end, so
// neighbouring threads write neighbouring memory whatever the lengths are.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <assay/backend/device/gather/ranges.hpp>
#include <assay/backend/device/gather/row_copier_setup.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// The `length` rows at `to`, `stride` bytes apart, that get the range `from`, which is no longer.
/// The range begins at row `lead`, and the other rows get the fill.
struct segment {
    range from{};
    device_byte* to = nullptr;
    std::int64_t stride = 0;
    std::uint64_t length = 0;
    std::int64_t lead = 0;
};

/// A tile is this many ranges with consecutive numbers.
inline constexpr std::uint32_t tile_ranges = tuning::ranges_per_tile;

/// Copies `count` segments with `total` rows in all. `Segments` has these members:
///
/// - `at(number)` returns a range's segment, and `start_of_tile(tile)` the number of the first row
///   of a tile's first segment.
/// - `target_of(segment, start)` returns its `to`, once the number of its first row is known.
/// - `note(number, end)` is called once for each range, with the number after its last row's.
/// - `place_of(from, i)` returns where in its segment row `i` of a range goes.
/// - `output_of(number)` returns the number of the output that a range goes to.
/// - `has_fill` says whether a segment can be longer than its range.
///
/// So that long ranges are spread over many blocks, no block copies more than a batch of rows. The
/// last blocks each copy that many from the beginning of one tile. Each block before them takes one
/// span of that many rows, and copies what is still missing there. Only the tile that covers
/// the span's first row can have anything missing in the span.
///
/// `is_narrow` is the copier's `has_narrow_rows()`. Without the code for wide rows the kernel needs
/// fewer registers, so that more blocks run at once.
template <class Segments, bool is_narrow>
struct segment_kernel {
    static constexpr block_shape shape{tile_ranges, 4};

    row_copier copier;
    Segments segments;
    std::uint64_t count = 0;
    std::uint64_t total = 0;

    [[nodiscard]] ASSAY_HOST_DEVICE std::uint64_t tiles() const {
        return divide_up(count, tile_ranges);
    }
    [[nodiscard]] ASSAY_HOST_DEVICE std::uint64_t spans() const {
        return copier.batch_rows == 0 ? 0 : divide_up(total, copier.batch_rows);
    }

    static std::size_t shared_words() { return words_for<tile_memory>; }

    template <thread_block Block>
    ASSAY_DEVICE void operator()(const Block& block) const {
        tile_memory& shared = *shared_as<tile_memory>(block);
        if (block.thread() == 0) {
            shared.job = job_of(block.index());
        }
        block.barrier();
        const tile_job job = shared.job;
        const bool is_first_of_tile = block.index() >= spans();
        if (job.size > 0 || is_first_of_tile) {
            list_segments(block, shared, job, is_first_of_tile);
            copy(block, shared, job);
        }
    }

private:
    /// A block copies `size` rows of a tile, after the `skipped` first ones.
    struct tile_job {
        std::uint64_t tile;
        std::uint64_t start;
        std::uint64_t skipped;
        std::uint32_t size;
    };

    /// The rows of a job are looked up in runs of this many, which is one for each thread of a
    /// warp.
    static constexpr std::uint32_t run = 32;

    // NOLINTNEXTLINE(*-member-init): it lies in shared memory, and is never constructed
    struct tile_memory {
        tile_job job;
        /// Here `to` is the address of the row `lead`.
        std::array<segment, tile_ranges> segments;
        /// Where each segment ends in the tile.
        std::array<std::uint64_t, tile_ranges> ends;
        /// Where each segment starts in the job, or the nearer end of the job if that is outside.
        std::array<std::uint32_t, tile_ranges> starts;
        /// What turns the number of a row in the job into its index in each range, which for the
        /// fill is outside the range.
        std::array<std::int64_t, tile_ranges> shifts;
        /// The segment of each run's first row.
        std::array<std::uint32_t, tuning::units_per_tile / run + 1> run_segments;
    };

    [[nodiscard]] ASSAY_DEVICE tile_job job_of(std::uint64_t number) const {
        const auto start_of = [&](std::uint64_t tile) {
            return tile < tiles() ? segments.start_of_tile(tile) : total;
        };
        const std::uint64_t most = copier.batch_rows;
        const bool is_span = number < spans();
        const std::uint64_t tile =
            is_span ? covering_item<std::uint64_t>(0, tiles(), start_of, number * most)
                    : number - spans();
        const std::uint64_t start = start_of(tile);
        const std::uint64_t within = is_span ? number * most - start : 0;
        const std::uint64_t first = is_span ? std::max<std::uint64_t>(within, most) : 0;
        const std::uint64_t end = std::min(start_of(tile + 1) - start, within + most);
        return {tile, start, first, static_cast<std::uint32_t>(end > first ? end - first : 0)};
    }

    template <class Block>
    ASSAY_DEVICE void list_segments(const Block& block, tile_memory& shared, const tile_job& job,
                                    bool is_first_of_tile) const {
        const std::uint64_t first = job.tile * tile_ranges;
        for (std::uint32_t i = block.thread(); i < tile_ranges; i += block.threads()) {
            const segment own = first + i < count ? segments.at(first + i) : segment{};
            shared.segments[i] = own;
            shared.ends[i] = own.length;
        }
        block.template prefix_sums<tile_ranges>(shared.ends.data());
        for (std::uint32_t i = block.thread(); i < tile_ranges; i += block.threads()) {
            segment& own = shared.segments[i];
            const std::uint64_t start = shared.ends[i] - own.length;
            own.to = segments.target_of(own, job.start + start) + own.lead * own.stride;
            if (is_first_of_tile && first + i < count) {
                segments.note(first + i, job.start + shared.ends[i]);
            }
            shared.starts[i] = static_cast<std::uint32_t>(
                std::clamp(start, job.skipped, job.skipped + job.size) - job.skipped);
            shared.shifts[i] = static_cast<std::int64_t>(job.skipped - start -
                                                         static_cast<std::uint64_t>(own.lead));
        }
        block.barrier();
        for (std::uint32_t i = block.thread(); i <= divide_up(job.size, run);
             i += block.threads()) {
            shared.run_segments[i] =
                segment_of(shared, 0, tile_ranges, std::min(i * run, job.size - 1));
        }
        block.barrier();
    }

    ASSAY_DEVICE static std::uint32_t segment_of(const tile_memory& shared, std::uint32_t first,
                                                 std::uint32_t candidates, std::uint32_t row) {
        return covering_item(
            first, candidates, [&](std::uint32_t i) { return shared.starts[i]; }, row);
    }

    template <class Block>
    ASSAY_DEVICE void copy(const Block& block, const tile_memory& shared,
                           const tile_job& job) const {
        const auto move_of = [&](std::uint32_t row) {
            const std::uint32_t least = shared.run_segments[row / run];
            const std::uint32_t index =
                segment_of(shared, least, shared.run_segments[row / run + 1] - least + 1, row);
            const segment& own = shared.segments[index];
            const std::int64_t i = shared.shifts[index] + row;
            const bool has_source =
                !Segments::has_fill ||
                static_cast<std::uint64_t>(i) < static_cast<std::uint64_t>(own.from.length);
            return row_move{has_source, own.from.start + i,
                            own.to + (has_source ? segments.place_of(own.from, i) : i) * own.stride,
                            segments.output_of(job.tile * tile_ranges + index)};
        };
        if constexpr (is_narrow) {
            copier.copy_narrow(block, job.size, move_of);
        } else {
            copier.copy_wide(block, job.size, move_of);
        }
    }
};

/// What `Segments` need not define themselves.
template <class Index>
struct plain_segments {
    static constexpr bool has_fill = false;

    device_ranges<Index> ranges;

    ASSAY_DEVICE static device_byte* target_of(const segment& own, std::uint64_t /*start*/) {
        return own.to;
    }
    ASSAY_DEVICE static std::uint64_t output_of(std::uint64_t /*number*/) { return 0; }
    ASSAY_DEVICE static void note(std::uint64_t /*number*/, std::uint64_t /*end*/) {}
    ASSAY_DEVICE static std::int64_t place_of(const range& /*from*/, std::int64_t i) { return i; }
};

/// Queues the copying of all segments, of which there is at least one.
template <class Segments>
void copy_segments(const device& exec, const row_copier& copier, const Segments& segments,
                   std::uint64_t total) {
    const auto launch = [&](const auto& kernel) {
        launch_blocks(exec.stream, kernel, kernel.spans() + kernel.tiles());
    };
    const std::uint64_t count = count_of(segments.ranges);
    if (copier.has_narrow_rows()) {
        launch(segment_kernel<Segments, true>{copier, segments, count, total});
    } else {
        launch(segment_kernel<Segments, false>{copier, segments, count, total});
    }
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
