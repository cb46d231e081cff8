#pragma once

// Copying for the gathers. Short ranges vary in length, so a branch on the length
// is often mispredicted. The gathers avoid it by copying a chunk: a fixed 64, 128 or 256 bytes,
// which may be more than the range.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <assay/backend/simd/gather/prefetch.hpp>
#include <assay/backend/simd/vector/lanes.hpp>
#include <assay/core/runs.hpp>
#include <assay/rules/gather/copy_rows.hpp>
#include <assay/rules/gather/plans.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Copies a fixed number of bytes, in whole registers unless there are fewer than one has. With
/// memcpy, GCC would move only 16 bytes at a time on most targets.
template <std::size_t bytes>
[[gnu::always_inline]] inline void move_bytes(void* to, const void* from) {
    if constexpr (bytes < sizeof(words)) {
        std::memcpy(to, from, bytes);
    } else {
#pragma GCC unroll 16
        for (std::size_t i = 0; i < bytes; i += sizeof(words)) {
            store_anywhere(static_cast<std::byte*>(to) + i,
                           load<std::int32_t>(static_cast<const std::byte*>(from) + i));
        }
    }
}

/// Copies `half + more` bytes, where `more` is at most `half`, as two moves that may overlap.
template <std::size_t half>
[[gnu::always_inline]] inline void move_both_ends(void* to, const void* from, std::size_t more) {
    move_bytes<half>(to, from);
    move_bytes<half>(static_cast<std::byte*>(to) + more,
                     static_cast<const std::byte*>(from) + more);
}

/// Does what memcpy does, but with an inline loop for the sizes at which that is faster.
inline void move_exactly(void* to, const void* from, std::size_t bytes) {
    constexpr std::size_t step = tuning::least_looped_bytes;
    if (bytes < step || bytes > tuning::most_looped_bytes) {
        std::memcpy(to, from, bytes);
        return;
    }
    // The first and last moves cover the unaligned ends, so the loop writes whole cache lines.
    move_bytes<64>(to, from);
    for (std::size_t i = 64 - std::bit_cast<std::uintptr_t>(to) % 64; i + step < bytes; i += step) {
        move_bytes<step>(static_cast<std::byte*>(to) + i, static_cast<const std::byte*>(from) + i);
    }
    move_bytes<step>(static_cast<std::byte*>(to) + (bytes - step),
                     static_cast<const std::byte*>(from) + (bytes - step));
}

/// Does what `move_exactly` does, and prefetches the beginning of the range at `next`, unless that
/// is null. The processor's own prefetcher cannot foresee the jump to a new range.
inline void move_before(std::byte* to, const std::byte* from, std::size_t bytes,
                        const std::byte* next) {
    constexpr std::size_t step = 128;
    constexpr std::size_t ahead = tuning::prefetch_bytes;
    if (next == nullptr || next == from + bytes) {
        move_exactly(to, from, bytes);
    } else if (sizeof(words) < 32 || bytes <= ahead || bytes > tuning::most_looped_far_bytes) {
        constexpr std::size_t lines = tuning::prefetched_head_bytes / 64;
        prefetch_range<lines>(next, 0, 0, (lines - 1) * 64 + 1);
        move_exactly(to, from, bytes);
    } else {
        // The prefetches stay a fixed distance ahead, so at the end they run on into the next
        // range.
        move_bytes<64>(to, from);
        for (std::size_t i = 64 - std::bit_cast<std::uintptr_t>(to) % 64; i + step < bytes;
             i += step) {
            const bool is_within = i + ahead < bytes;
            prefetch_range<2>(is_within ? from : next, 1, is_within ? i + ahead : i + ahead - bytes,
                              65);
            move_bytes<step>(to + i, from + i);
        }
        move_bytes<step>(to + (bytes - step), from + (bytes - step));
    }
}

/// Does what `copy_rows` does, and faster if the rows on both sides lie end to end. `next` is as
/// for `move_before`.
template <class Byte>
[[gnu::always_inline]] inline void move_rows(const row_segment<Byte>& to,
                                             const data_rows<Byte>& data, std::int64_t start,
                                             const std::byte* next = nullptr) {
    const std::size_t bytes = to.extent(0) * data.row_size;
    if (bytes > 0 && to.is_packed(data.row_size) && data.is_packed()) {
        move_before(to.data, &data(start), bytes, next);
    } else {
        copy_rows(to, data, start);
    }
}

/// The number of offsets at which a chunk of `chunk` bytes can start and still end within `bytes`.
template <std::size_t chunk>
std::uint64_t chunk_starts(std::uint64_t bytes) {
    return bytes < chunk ? 0 : bytes - chunk + 1;
}

/// The start of a range, or 0 if it is empty, since an empty range may have any start. It uses no
/// branch.
inline std::uint64_t readable_start(range from) {
    return static_cast<std::uint64_t>(from.start & -std::int64_t{from.length != 0});
}

/// Calls `work.operator()<chunk>()` with the smallest chunk size that holds `bytes`, or with the
/// largest if none does.
template <class Work>
void with_chunk_for(std::uint64_t bytes, const Work& work) {
    if (bytes <= 64) {
        work.template operator()<64>();
    } else if (bytes <= 128) {
        work.template operator()<128>();
    } else {
        work.template operator()<256>();
    }
}

/// Does the same, but where registers are narrow it also has chunks of fewer than 64 bytes.
template <class Work>
void with_tight_chunk_for(std::uint64_t bytes, const Work& work) {
    if constexpr (sizeof(words) <= 32) {
        if (bytes <= 32) {
            return work.template operator()<32>();
        }
    }
    if constexpr (sizeof(words) <= 16) {
        if (bytes <= 48) {
            return work.template operator()<48>();
        }
    }
    with_chunk_for(bytes, work);
}

}  // namespace assay::detail::inline ASSAY_TARGET
