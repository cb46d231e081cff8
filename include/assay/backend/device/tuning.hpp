#pragma once

// The tuning constants of the device backend. None of them changes an exact result.

#include <cstddef>
#include <cstdint>

#include <assay/backend/device/target.hpp>

namespace assay::detail::tuning {

// Memory.

/// How much freed memory each pool keeps between calls.
inline constexpr std::uint64_t pooled_device_bytes = 256 << 20;

/// A `workspace` keeps allocations of up to this size for later calls. It is enough for the counts
/// of 4096 channels of 256 bins.
inline constexpr std::size_t most_kept_bytes = 16 << 20;
/// Smaller allocations are rounded up to this, so that all small calls share the same few.
inline constexpr std::size_t least_kept_bytes = 64 << 10;

/// A deferred monitor allocates at least this much at a time.
inline constexpr std::size_t least_arena_bytes = 1 << 20;
/// A recorder's table has about this many entries, and for captured steps at most this many
/// columns.
inline constexpr std::size_t table_entries = 4096;
inline constexpr std::size_t most_captured_columns = 32;
/// `reserve` allows for this many graphs.
inline constexpr std::size_t reserved_graphs = 16;

// Dividing the work.

/// A loop over items gets at most this many blocks for each multiprocessor. They are many times
/// those that run at once, so that slow items even out.
inline constexpr std::uint64_t item_blocks_per_processor = 256;

/// With 768 threads on a multiprocessor, each may use 80 registers.
inline constexpr block_shape reduction_shape{256, 3};
/// The shape for reductions that need up to 128.
inline constexpr block_shape wide_reduction_shape{256, 2};

/// A small tensor is spread over blocks until each worker has this many elements. They are one
/// round of loads, so the kernel waits for memory only once.
inline constexpr std::uint64_t least_per_worker = 16;
/// A block takes several channels if one would give its threads fewer elements than this each.
/// Adding up a channel's workers would otherwise take longer than reading it.
inline constexpr std::uint64_t least_per_channel = 128;
/// The most channels that one block takes: one for each thread of a warp.
inline constexpr std::uint32_t most_grouped_channels = 32;
/// The last block of a reduction should add up no more than this many results, which are 8 for each
/// of its threads.
inline constexpr std::uint64_t most_summed_at_end = 2048;
/// Memory is read in pieces of this size, so a block takes at least that much of interleaved
/// channels.
inline constexpr std::size_t least_bytes_across = 64;

// Reading.

/// The packs that a thread loads before it uses the first. On 768 threads they are 48 KiB, about
/// twice what a multiprocessor must have under way to get its part of the memory's speed.
inline constexpr std::uint32_t packs_in_flight = 4;

/// A tensor that is not contiguous is divided into about this many lines, so that each worker gets
/// several. A line is at least long enough to pay for its divisions.
inline constexpr std::uint64_t wanted_lines = 1 << 20;
inline constexpr std::uint64_t least_line_length = 32;
inline constexpr std::uint64_t most_line_length = 256;

/// In a matrix whose columns are channels, a thread loads this many bytes of this many rows at
/// once.
inline constexpr std::size_t column_bytes = 8;
inline constexpr std::uint32_t rows_in_flight = 8;

/// Tensors in different orders are compared in square tiles with this side.
inline constexpr std::uint32_t compared_tile_side = 64;

/// The most threads that read one piece of a row: a warp for contiguous floats. Otherwise they are
/// just enough to use a whole sector of memory, so that a block has many rows, whose elements are
/// neighbours in a transposed tensor.
inline constexpr std::uint32_t most_in_crew = 32;
inline constexpr std::uint32_t most_in_strided_crew = 8;
/// A longer row is cut into pieces, so that each of those threads reads at most this many pairs.
inline constexpr std::uint64_t most_per_crew_member = 128;

// Histograms.

/// One large block on each multiprocessor leaves all the shared memory to one table.
inline constexpr block_shape histogram_shape{1024, 1};

/// Counts that do not fit in shared memory are divided into at most this many windows. Each costs a
/// pass over the tensor, and with more, additions in global memory are quicker.
inline constexpr std::uint32_t most_windows = 6;

/// The most totals in a block's cache of counts, and in its cache of the limbs of weights.
inline constexpr std::uint32_t most_cached_counts = 8192;
inline constexpr std::uint32_t most_cached_limbs = 16384;
/// Most weights of a batch reach no more than this many planes. A cache with room for them several
/// times over gives neighbouring threads their own copies, so that they do not wait for each other.
inline constexpr std::uint32_t usual_planes = 3;

// Samples.

/// A thread of a fill makes this many stores, over which it spreads the cost of Philox's keys.
inline constexpr std::uint32_t stores_per_thread = 8;

// Gathers.

/// A block copies this many neighbouring ranges, and at most this many units of their rows.
/// With units of 16 bytes it copies fewer, so that a batch of moderate size still fills the GPU.
inline constexpr std::uint32_t ranges_per_tile = 256;
inline constexpr std::uint32_t units_per_tile = 8192;
inline constexpr std::uint32_t widest_units_per_tile = 4096;

/// Ranges up to this long are ordered by counting the keys below each key.
inline constexpr std::int64_t longest_ranked_range = 32;
/// A block sorts this many keys in shared memory, which are as many whole ranges as fit. Longer
/// ones are sorted in global memory.
inline constexpr std::uint32_t sorted_per_block = 4096;
inline constexpr block_shape sorting_shape{256, 2};
inline constexpr int sorted_bits_per_pass = 6;

}  // namespace assay::detail::tuning
