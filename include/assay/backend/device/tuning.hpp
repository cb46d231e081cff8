#pragma once

// The tuning constants of the device backend. They are derived from an H100's specifications, and
// have not been measured on one. None of them changes a result.

#include <cstddef>
#include <cstdint>

namespace assay::detail::tuning {

/// How much freed memory each pool keeps between calls.
inline constexpr std::uint64_t pooled_device_bytes = 256 << 20;

/// The most blocks in a reduction. It is about twice those that the GPU runs at once.
inline constexpr std::uint64_t most_reduction_blocks = 1024;

/// The most elements of a tensor that is not contiguous that a thread reads for one set of
/// divisions.
inline constexpr std::uint64_t line_length = 128;

/// The most workers in a reduction per channel. It is about twice the threads that the GPU runs at
/// once, since Thrust gives each thread two items.
inline constexpr std::uint64_t most_workers = 1 << 19;

/// The elements that a worker should get. With fewer, storing and adding its partial result costs
/// more than reading them.
inline constexpr std::uint64_t least_per_worker = 64;

/// The threads in one block of a histogram, a reduction or a contiguous fill.
inline constexpr int block_threads = 256;

/// The 32-bit counts that fit in the 48 KiB of shared memory that a block gets by default.
inline constexpr std::uint32_t most_shared_counts = 12288;
/// Copies of the counts may fill only this many, so that several blocks fit on one multiprocessor.
inline constexpr std::uint32_t most_copied_counts = 8448;
inline constexpr std::uint32_t most_count_copies = 8;

/// The copies of a joint or weighted histogram's tables may have this many limbs together.
inline constexpr std::uint64_t most_copied_limbs = 1 << 18;

/// The most interleaved channels that one block counts together: one for each thread of a warp.
inline constexpr std::size_t most_grouped_channels = 32;
/// Channels are divided among more blocks until the launch has about this many.
inline constexpr std::uint64_t channel_blocks = 1024;

/// In each pass of a reduction per channel, one thread adds up this many partial results.
inline constexpr std::uint64_t folded_partials = 32;

/// The most elements that one group of lanes copies in a flat gather. A longer range is divided
/// among several groups.
inline constexpr std::int64_t elements_per_group = 1024;

/// Rows up to this long are ordered by counting the keys below each key. Longer ones are sorted.
inline constexpr std::int64_t longest_ranked_row = 256;

}  // namespace assay::detail::tuning
