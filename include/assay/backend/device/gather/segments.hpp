#pragma once

// The kernel that copies for all gathers. Each range has a segment, which is the place in an output
// for its elements and any fill. The kernel numbers the elements as if all segments lay end to end,
// so neighbouring threads write neighbouring elements whatever the lengths are.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <assay/backend/device/gather/ranges.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Holds the bits of a T, which need have no constructor.
template <class T>
struct alignas(T) bits_for {
    using unit = unsigned_of_size<std::min<std::size_t>(alignof(T), 8)>;

    std::array<unit, sizeof(T) / sizeof(unit)> units;
};

/// Divides `size` elements among the threads of a block. `load(element, bits)` reads one, and
/// returns the address to which it goes. A thread loads several before it stores the first.
template <class T, thread_block Block, class Load>
ASSAY_DEVICE void copy_elements(const Block& block, std::uint32_t size, const Load& load) {
    constexpr auto depth =
        static_cast<std::uint32_t>(std::clamp<std::size_t>(32 / sizeof(T), 1, 8));
    ASSAY_NO_UNROLL
    for (std::uint32_t first = block.thread(); first < size; first += depth * block.threads()) {
        std::array<bits_for<T>, depth> loaded{};
        std::array<T*, depth> targets{};
        ASSAY_UNROLL
        for (std::uint32_t i = 0; i < depth; ++i) {
            if (first + i * block.threads() < size) {
                targets[i] = load(first + i * block.threads(), loaded[i]);
            }
        }
        ASSAY_UNROLL
        for (std::uint32_t i = 0; i < depth; ++i) {
            if (first + i * block.threads() < size) {
                store_whole(targets[i], loaded[i]);
            }
        }
    }
}

/// The `length` elements at `to` that get the range `from`, which is no longer, and then the fill.
template <class T>
struct segment {
    range from{};
    on_device<T>* to = nullptr;
    std::int64_t stride = 0;
    std::uint64_t length = 0;
};

/// A tile is this many ranges with consecutive numbers.
inline constexpr std::uint32_t tile_ranges = tuning::ranges_per_tile;

/// Copies `count` segments with `total` elements in all. `Segments` has these members:
///
/// - `at(number)` returns a range's segment, and `start_of_tile(tile)` the number of the first
///   element of a tile's first segment.
/// - `target_of(segment, start)` returns its `to`, once the number of its first element is known.
/// - `note(number, end)` is called once for each range, with the number after its last element's.
/// - `place_of(from, i)` returns where in its segment element `i` of a range goes.
/// - `data` is the tensor of the ranges. If `has_fill`, then `fill` holds the bytes of a T.
///
/// So that long ranges are spread over many blocks, no block copies more than `most` elements. The
/// last blocks each copy that many from the beginning of one tile. Each block before them takes one
/// span of that many elements, and copies what is still missing there. Only the tile that covers
/// the span's first element can have anything missing in the span.
template <class T, class Segments>
struct segment_kernel {
    static constexpr block_shape shape{tile_ranges, 4};
    static constexpr std::uint32_t most = tuning::elements_per_tile;

    Segments segments;
    std::uint64_t count;
    std::uint64_t total;

    [[nodiscard]] ASSAY_HOST_DEVICE std::uint64_t tiles() const {
        return divide_up(count, tile_ranges);
    }
    [[nodiscard]] ASSAY_HOST_DEVICE std::uint64_t spans() const { return divide_up(total, most); }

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
    /// A block copies `size` elements of a tile, after the `skipped` first ones.
    struct tile_job {
        std::uint64_t tile;
        std::uint64_t start;
        std::uint64_t skipped;
        std::uint32_t size;
    };

    /// The elements of a job are looked up in runs of this many, which is one for each thread of a
    /// warp.
    static constexpr std::uint32_t run = 32;

    struct tile_memory {
        tile_job job;
        std::array<segment<T>, tile_ranges> segments;
        /// Where each segment ends in the tile.
        std::array<std::uint64_t, tile_ranges> ends;
        /// Where each segment starts in the job, or the nearer end of the job if that is outside.
        std::array<std::uint32_t, tile_ranges> starts;
        /// What turns the number of an element in the job into its index in each segment.
        std::array<std::int64_t, tile_ranges> shifts;
        /// The segment of each run's first element.
        std::array<std::uint32_t, most / run + 1> run_segments;
    };

    [[nodiscard]] ASSAY_DEVICE tile_job job_of(std::uint64_t number) const {
        const auto start_of = [&](std::uint64_t tile) {
            return tile < tiles() ? segments.start_of_tile(tile) : total;
        };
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
            const segment<T> own = first + i < count ? segments.at(first + i) : segment<T>{};
            shared.segments[i] = own;
            shared.ends[i] = own.length;
        }
        block.template prefix_sums<tile_ranges>(shared.ends.data());
        for (std::uint32_t i = block.thread(); i < tile_ranges; i += block.threads()) {
            segment<T>& own = shared.segments[i];
            const std::uint64_t start = shared.ends[i] - own.length;
            own.to = segments.target_of(own, job.start + start);
            if (is_first_of_tile && first + i < count) {
                segments.note(first + i, job.start + shared.ends[i]);
            }
            shared.starts[i] = static_cast<std::uint32_t>(
                std::clamp(start, job.skipped, job.skipped + job.size) - job.skipped);
            shared.shifts[i] = static_cast<std::int64_t>(job.skipped - start);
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
                                                 std::uint32_t candidates, std::uint32_t element) {
        return covering_item(
            first, candidates, [&](std::uint32_t i) { return shared.starts[i]; }, element);
    }

    template <class Block>
    ASSAY_DEVICE void copy(const Block& block, const tile_memory& shared,
                           const tile_job& job) const {
        copy_elements<T>(block, job.size, [&](std::uint32_t element, bits_for<T>& value) {
            const std::uint32_t least = shared.run_segments[element / run];
            const std::uint32_t index = segment_of(
                shared, least, shared.run_segments[element / run + 1] - least + 1, element);
            const segment<T>& own = shared.segments[index];
            std::int64_t i = shared.shifts[index] + element;
            if (!Segments::has_fill || i < own.from.length) {
                copy_aligned(&value, &raw(segments.data)(own.from.start + i));
                i = segments.place_of(own.from, i);
            } else if constexpr (Segments::has_fill) {
                copy_aligned(&value, &segments.fill);
            }
            return raw(own.to) + i * own.stride;
        });
    }
};

/// What `Segments` need not define themselves.
template <class T, class Index>
struct plain_segments {
    static constexpr bool has_fill = false;

    array_view<const on_device<T>, 1> data;
    device_ranges<Index> ranges;

    ASSAY_DEVICE static on_device<T>* target_of(const segment<T>& own, std::uint64_t /*start*/) {
        return own.to;
    }
    ASSAY_DEVICE static void note(std::uint64_t /*number*/, std::uint64_t /*end*/) {}
    ASSAY_DEVICE static std::int64_t place_of(const range& /*from*/, std::int64_t i) { return i; }
};

/// Queues the copying of all segments, of which there is at least one.
template <class T, class Segments>
void copy_segments(const device& exec, const Segments& segments, std::uint64_t total) {
    const segment_kernel<T, Segments> kernel{segments, count_of(segments.ranges), total};
    launch_blocks(exec.stream, kernel, kernel.spans() + kernel.tiles());
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
