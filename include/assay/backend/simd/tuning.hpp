#pragma once

// The constants of the simd backend that were chosen by measurement. None of them changes a result.

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace assay::detail::tuning {

/// How far ahead kernels prefetch. Hardware prefetch stops at the end of a page, and half a page
/// hides that delay without crowding the cache.
inline constexpr std::size_t prefetch_bytes = 2048;

/// The fewest elements for which another thread is used. Waking a thread takes about as long as
/// reading this many.
inline constexpr std::uint64_t least_per_thread = 32768;

/// A histogram increments its counters this many elements behind the vector code that finds the
/// slots. The addresses are then known early, so the processor need not guess which of them
/// collide. The longer distance was fastest with AVX-512 on Zen 4, and the shorter on Zen 3.
constexpr std::size_t count_lag(bool has_avx512) { return has_avx512 ? 256 : 64; }

/// The points of a joint or weighted histogram whose cells are found before any of them is added.
inline constexpr std::size_t point_block = 1024;

/// The type of a counter in `copied_counters`, and the size of all the copies of one counter. An
/// increment waits for the previous one of the same counter. Copies avoid that wait, but must fit
/// in the first-level cache. Eight copies of 16 bits were fastest on Zen 4, which has AVX-512. Four
/// of 32 bits were fastest on Zen 3, which is slow to add to 16 bits in memory.
template <bool has_avx512>
using copied_counter = std::conditional_t<has_avx512, std::uint16_t, std::uint32_t>;
inline constexpr std::size_t copied_bytes_per_slot = 16;

/// With more slots than this, the copies exceed the first-level cache by too much to save time.
inline constexpr std::size_t most_copied_slots = 8192 + 32;

/// With fewer elements per slot than this, clearing and summing the copies costs more than it
/// saves.
inline constexpr std::uint64_t least_per_copied_slot = 16;

/// The copies of each counter when elements of `size` bytes are counted by value. The table for
/// bytes is small, so it can have more.
constexpr std::size_t by_value_copies(std::size_t size) { return size == 1 ? 8 : 4; }

/// Counting 16-bit elements by value decides for each block of this many whether to use the copies.
/// It does if the block's first cache line has at least `least_repeats` values that repeat a
/// neighbour.
inline constexpr std::size_t by_value_block = 4096;
inline constexpr int least_repeats = 2;

/// Counting by value is used only with at least this many elements for each entry of its table.
inline constexpr std::uint64_t least_per_value = 4;

/// Interleaved channels that share their bins are counted in one table, if it has at most this many
/// counters. Those that are in use must stay in the second-level cache.
inline constexpr std::size_t most_column_counters = 300'000;

/// Other histograms of interleaved channels count a block of this many rows at a time. A tile of
/// them takes at most half of the first-level cache.
inline constexpr std::size_t channel_block_rows = 256;
/// They finish a panel of this many rows before they go on, so that its pages stay in the TLB.
inline constexpr std::size_t channel_panel_rows = 4096;
/// Each panel loads the slots into the cache again, so it also has this many rows for each slot.
inline constexpr std::size_t channel_panel_rows_per_slot = 16;
/// A block's rows have at most this many bytes, and fewer if the slots of its channels exceed the
/// second number. Short rows are slow to read, but the slots must stay in the second-level cache.
inline constexpr std::size_t channel_strip_bytes = 256;
inline constexpr std::size_t channel_strip_slots = 32768;

/// How many elements of each interleaved channel a summary transposes at once: enough to hide the
/// reduction at the end of each run.
inline constexpr std::size_t tile_rows = 4224;
/// While transposing, rows are prefetched this many rows ahead.
inline constexpr std::size_t tile_rows_ahead = 32;

/// The ranges of adjacent channels are found for this many rows and columns before they are merged.
/// The running ranges of the columns stay in the first-level cache, and go through registers once
/// for the third number of rows.
inline constexpr std::size_t ranged_rows = 1024;
inline constexpr std::size_t ranged_columns = 512;
inline constexpr std::size_t ranged_rows_at_once = 8;

/// How many elements `first_nonfinite` reads between checks of whether it has found one.
inline constexpr std::size_t nonfinite_block = 4096;

/// How many elements the search for a value range scans at once. A block is long enough to hide the
/// reduction at its end, and short enough to be still in cache if it needs a second pass.
inline constexpr std::size_t value_range_block = 16384;

/// How many pairs `compare` scans at once. Integers are first converted to doubles, in shorter
/// blocks that stay in the first-level cache.
inline constexpr std::size_t compared_block = 2048;
inline constexpr std::size_t converted_block = 512;
/// After a block with a NaN or an infinity, `compare` expects them in this many more. Clearing a
/// block that has none wastes about half as much time as scanning one that has some.
inline constexpr int wary_blocks = 2;

/// While at most one in this many values of rows is large, a branch for each large one costs less
/// than treating every value as one that may be.
inline constexpr std::uint64_t values_per_rare_large = 100;

/// Exact quantiles sieve this many bytes at a time, which stay in the first-level cache for the
/// sieves of other brackets.
inline constexpr std::size_t sieved_bytes = 16384;
/// The sieve nearly keeps up with memory, and so gains from looking further ahead than other loops.
inline constexpr std::size_t sieve_prefetch_bytes = 6144;
/// What passes the sieve waits until there are this many ordinals, to spread the cost of starting
/// the histogram's loop.
inline constexpr std::size_t least_sieved = 1024;

/// How many sets of Philox blocks are encrypted together: enough to hide the latency of a round,
/// and few enough to stay in registers.
constexpr std::size_t philox_sets(bool has_32_registers) { return has_32_registers ? 5 : 2; }

/// How many Philox blocks of short or strided stretches are queued before they are encrypted.
inline constexpr std::size_t queued_philox_blocks = 120;

/// How many normal samples go through each stage together. It is a multiple of every group's size.
inline constexpr std::size_t normal_batch = 640;

/// How many vectors of a permutation's entries go through each round together. A round is one long
/// chain of operations, and this many fill its waits, even where they do not all fit in registers.
inline constexpr std::size_t permuted_vectors = 8;

/// The fewest bytes that a gather gives a thread to move. Each range counts as one more cache line.
inline constexpr std::uint64_t least_gathered_per_thread = 262144;

/// A gather prefetches a range's data about this many ranges ahead.
inline constexpr std::uint64_t ranges_ahead = 24;
/// A gather prefetches only from data of at least this size, which outgrows the second-level cache.
inline constexpr std::uint64_t least_prefetched_bytes = 1 << 18;
/// From data of at least this size, which counts as far, a gather also prefetches the next long
/// range. With less, that only delays the copy.
inline constexpr std::uint64_t least_far_bytes = 1 << 22;
/// Where memcpy copies a range, this much of the next one is prefetched before.
inline constexpr std::size_t prefetched_head_bytes = 256;
/// A gather with sort keys has more work between its loads, and gains only from this many elements.
inline constexpr std::uint64_t least_prefetched_keys = 1 << 19;

/// A dense gather copies one feature at a time, within tiles of this many examples and features, so
/// that a tile's ranges stay in cache.
inline constexpr std::uint64_t tile_examples = 64;
inline constexpr std::size_t tile_features = 64;

/// If the ranges of a flat gather have more bytes than this on average, too few fit in a chunk to
/// be worth testing for.
inline constexpr std::uint64_t most_chunked_mean = 512;

/// Between these sizes, an inline loop copies a range faster than a call to memcpy. For longer
/// ranges the best way depends on the processor, which the C library detects at run time.
inline constexpr std::size_t least_looped_bytes = 128;
inline constexpr std::size_t most_looped_bytes = 2048;
/// For data that is far, a loop that also prefetches is faster up to this size, if registers have
/// at least 32 bytes.
inline constexpr std::size_t most_looped_far_bytes = 16384;

/// Up to this many sort keys, comparing every key with every other is faster than a radix sort.
inline constexpr std::size_t most_ranked_keys = 64;

/// The widest digit of the radix sort. Its counts must stay in the first-level cache.
inline constexpr int most_digit_bits = 11;

/// Up to this many keys that share their leading digits are ordered by an insertion sort.
inline constexpr std::size_t most_inserted_keys = 24;

// Formats.

/// Several formats are measured on this many elements at a time, which fit the second-level cache.
inline constexpr std::uint64_t format_slab = 32768;

}  // namespace assay::detail::tuning
