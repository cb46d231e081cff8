#pragma once

// The device's constants. They follow from an H100's sizes and have not been measured on one. None
// of them changes a result.

#include <cstddef>
#include <cstdint>

namespace assay::detail::tuning {

/// Scratch memory that the pool keeps between calls.
inline constexpr std::uint64_t pooled_device_bytes = 256 << 20;

/// About twice the threads that the GPU holds at once, since Thrust gives a thread two items.
inline constexpr std::uint64_t most_workers = 1 << 19;

/// Below this many elements, a worker's partial result costs more than its reading does.
inline constexpr std::uint64_t least_per_worker = 64;

inline constexpr int block_threads = 512;

/// The 48 KiB of shared memory that a block gets without asking; and what copies of the counts may
/// fill, so that several blocks share a processor.
inline constexpr std::uint32_t most_shared_counts = 12288;
inline constexpr std::uint32_t most_copied_counts = 8448;
inline constexpr std::uint32_t most_count_copies = 8;

/// A warp reads this many interleaved channels at once, if their counts fit; and channels are split
/// among blocks until there are about this many.
inline constexpr std::size_t most_grouped_channels = 32;
inline constexpr std::uint64_t channel_blocks = 1024;

/// One thread adds up this many partial results of a channel.
inline constexpr std::uint64_t folded_partials = 32;

/// One group of lanes copies this much of a range. Longer ones are shared out.
inline constexpr std::int64_t group_span = 1024;

/// A key's place is counted in rows up to this long; longer ones are sorted.
inline constexpr std::int64_t longest_counted_row = 256;

}  // namespace assay::detail::tuning
