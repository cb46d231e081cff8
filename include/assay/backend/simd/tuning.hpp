#pragma once

// Every constant that was chosen by measurement. None of them changes a result.

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace assay::detail::tuning {

/// Hardware prefetch stops at page ends; half a page ahead hides that without crowding the cache.
inline constexpr std::size_t prefetch_bytes = 2048;

/// Waking a thread takes as long as reading about this many elements.
inline constexpr std::uint64_t least_per_thread = 32768;

/// Increments trail the vector code by this many elements, so that their addresses are known early
/// and the processor need not guess which of them collide.
inline constexpr std::size_t count_block = 256;

/// An increment waits for the last one of the same counter, so there are copies, which must fit the
/// first-level cache. Eight of 16 bits were quickest on Zen 4, which has AVX-512; four of 32 bits
/// on Zen 3, which is slow to add to 16 bits in memory.
template <bool has_avx512>
using copied_counter = std::conditional_t<has_avx512, std::uint16_t, std::uint32_t>;
inline constexpr std::size_t copied_bytes_per_slot = 16;

/// Past this many slots the copies overflow the first-level cache by too much to pay.
inline constexpr std::size_t most_copied_slots = 8192 + 32;

/// Clearing and adding up the copies pays from this many elements per slot.
inline constexpr std::uint64_t least_per_copied_slot = 16;

/// A table of all 8-bit values is small enough for more copies.
inline constexpr std::size_t byte_table_copies = 8;

/// Ordinary data uses fewer bfloat16s than 16-bit integers, and is more often half zeros.
constexpr std::size_t wide_table_copies(bool is_bfloat16) { return is_bfloat16 ? 4 : 2; }

/// A table of all 8-bit or 16-bit values pays from this many elements per entry.
inline constexpr std::uint64_t least_per_value = 4;

/// Elements of each interleaved channel that are brought together: enough for copied counters to
/// pay with 256 bins. Each is asked for this many early.
inline constexpr std::size_t tile_rows = 4224;
inline constexpr std::size_t tile_rows_ahead = 32;

/// How far `first_nonfinite` reads before it looks at what it found.
inline constexpr std::size_t nonfinite_block = 4096;

/// Long enough to hide the reduction at its end, short enough to be in cache for a second pass.
inline constexpr std::size_t range_block = 16384;

/// Sets of Philox blocks in flight: enough to hide a round's latency, few enough for the registers.
constexpr std::size_t philox_sets(bool has_32_registers) { return has_32_registers ? 5 : 2; }

/// Blocks of short stretches that are gathered before they are encrypted.
inline constexpr std::size_t queued_philox_blocks = 120;

/// A gather gives a thread at least this many bytes to move; a range counts as a cache line more.
inline constexpr std::uint64_t least_gathered_per_thread = 262144;

/// A range's data is asked for this many ranges early, once `data` outgrows the second-level cache.
inline constexpr std::uint64_t ranges_ahead = 24;
inline constexpr std::uint64_t least_prefetched_bytes = 1 << 18;

/// A dense gather goes down one feature at a time, within tiles whose ranges stay in cache.
inline constexpr std::uint64_t tile_examples = 64;
inline constexpr std::size_t tile_features = 64;

/// Between these sizes an inline loop copies a range more quickly than a call to memcpy does. Above
/// them the winner depends on the processor, and the C library knows which one it runs on.
inline constexpr std::size_t least_looped_bytes = 128;
inline constexpr std::size_t most_looped_bytes = 2048;

/// Comparing every key with every other beats merging up to this many keys.
inline constexpr std::size_t ranked_block = 64;

}  // namespace assay::detail::tuning
