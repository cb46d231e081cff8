#pragma once

// Copies of short runs whose cost does not depend on guessing their length.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <assay/backend/simd/lanes.hpp>
#include <assay/core/runs.hpp>
#include <assay/rules/ranges.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// In whole registers where it can: left to itself, GCC moves 16 bytes at a time for most targets.
template <std::size_t bytes>
[[gnu::always_inline]] inline void move_bytes(void* to, const void* from) {
    if constexpr (bytes < sizeof(words)) {
        std::memcpy(to, from, bytes);
    } else {
#pragma GCC unroll 16
        for (std::size_t i = 0; i < bytes; i += sizeof(words)) {
            const words part = load<std::int32_t>(static_cast<const std::byte*>(from) + i);
            std::memcpy(static_cast<std::byte*>(to) + i, &part.data, sizeof part);
        }
    }
}

/// Copies between `half` and twice as many bytes, as two moves that may overlap.
template <std::size_t half>
[[gnu::always_inline]] inline void move_both_ends(void* to, const void* from, std::size_t bytes) {
    move_bytes<half>(to, from);
    move_bytes<half>(static_cast<std::byte*>(to) + (bytes - half),
                     static_cast<const std::byte*>(from) + (bytes - half));
}

/// Exactly `count` elements, at least one.
template <class T>
[[gnu::noinline]] void copy_elements(T* to, std::int64_t to_stride, const T* from, std::int64_t from_stride, std::int64_t count) {
    if (to_stride == 1 && from_stride == 1) {
        std::memcpy(static_cast<void*>(to), from, static_cast<std::size_t>(count) * sizeof(T));
        return;
    }
    for (std::int64_t i = 0; i < count; ++i) {
        copy_bits(to[i * to_stride], from[i * from_stride]);
    }
}

template <class T>
bool is_worth_prefetching(const grid<const T, 1>& data) {
    return data.strides[0] == 1 && data.extent(0) >= tuning::least_prefetched_bytes / sizeof(T);
}

/// Asks for the first and last cache line of a range. Any start will do: a prefetch cannot fault.
template <class T>
[[gnu::always_inline]] inline void prefetch_range(const T* data, std::int64_t start,
                                                  std::size_t bytes) {
    const auto first = std::bit_cast<std::uintptr_t>(data) + static_cast<std::uintptr_t>(start) * sizeof(T);
    __builtin_prefetch(std::bit_cast<const void*>(first));
    __builtin_prefetch(std::bit_cast<const void*>(first + bytes - 1));
}

/// Writes runs end to end into a region that they fill. A run of up to `chunk` bytes is moved as
/// one whole chunk, whose excess the next runs overwrite, unless that would cross the end of the
/// source or of the region.
template <class T, std::size_t chunk>
class appender {
public:
    /// The elements that a chunk touches.
    static constexpr auto reach = static_cast<std::int64_t>((chunk + sizeof(T) - 1) / sizeof(T));

    appender(const grid<T, 1>& values, interval region, bool source_is_contiguous)
        : values_{values.data},
          stride_{values.strides[0]},
          next_{static_cast<std::int64_t>(region.begin)},
          last_chunk_{source_is_contiguous && stride_ == 1
                          ? static_cast<std::int64_t>(region.end) - reach
                          : -1} {}

    [[nodiscard]] std::int64_t position() const { return next_; }

    [[gnu::always_inline]] void append(const grid<const T, 1>& source, range from) {
        const std::int64_t start = from.start & -std::int64_t{from.length != 0};
        if (from.length <= whole && start <= source.shape[0] - reach && next_ <= last_chunk_) [[likely]] {
            move_bytes<chunk>(values_ + next_, source.data + start);
        } else if (from.length > 0) {
            copy_elements(values_ + next_ * stride_, stride_, &source(start), source.strides[0], from.length);
        }
        next_ += from.length;
    }

private:
    static constexpr auto whole = static_cast<std::int64_t>(chunk / sizeof(T));

    T* values_;
    std::int64_t stride_;
    std::int64_t next_;
    std::int64_t last_chunk_;
};

/// Calls `work.operator()<chunk>()` with the least chunk that holds `bytes`, or else the largest.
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

}  // namespace assay::detail::inline ASSAY_TARGET
