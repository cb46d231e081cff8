#pragma once

// When and what the gathers prefetch.

#include <bit>
#include <cstddef>
#include <cstdint>

#include <assay/backend/simd/target.hpp>
#include <assay/backend/simd/tuning.hpp>
#include <assay/rules/gather/plans.hpp>

namespace assay::detail::inline ASSAY_TARGET {

inline bool is_worth_prefetching(const data_rows<std::byte>& data) {
    return data.is_packed() && data.extent(0) * data.row_size >= tuning::least_prefetched_bytes;
}

/// Whether the data is so large that its ranges are unlikely to be in a near cache.
inline bool is_far(const data_rows<std::byte>& data) {
    return data.is_packed() && data.extent(0) * data.row_size >= tuning::least_far_bytes;
}

/// Which range to prefetch while another is copied.
class lookahead {
public:
    template <class Index>
    lookahead(const data_rows<std::byte>& data, const range_table<Index>& ranges) {
        if (is_worth_prefetching(data)) {
            const std::uint64_t ahead = tuning::ranges_ahead / (ranges.extent(1) + 1) + 1;
            if (ahead < ranges.extent(0)) {
                examples_ = ranges.extent(0) - ahead;
                distance_ = static_cast<std::int64_t>(ahead) * ranges.strides[0];
            }
        }
    }

    /// The offset in the table, in indices, from a range of `example` to the range to prefetch. It
    /// is 0 if the data is small, and for the last examples, which have no range that far ahead.
    [[nodiscard]] std::int64_t distance_from(std::uint64_t example) const {
        return example < examples_ ? distance_ : 0;
    }

private:
    std::uint64_t examples_ = 0;
    std::int64_t distance_ = 0;
};

/// Prefetches `lines` evenly spaced addresses, from the first to the last of `bytes` bytes that
/// begin `start` steps after `data`. They need not exist, because a prefetch cannot fault.
template <std::size_t lines>
[[gnu::always_inline]] inline void prefetch_range(const std::byte* data, std::int64_t start,
                                                  std::uint64_t step, std::size_t bytes) {
    const auto first =
        std::bit_cast<std::uintptr_t>(data) + static_cast<std::uintptr_t>(start) * step;
#pragma GCC unroll 4
    for (std::size_t i = 0; i + 1 < lines; ++i) {
        __builtin_prefetch(std::bit_cast<const void*>(first + bytes * i / (lines - 1)));
    }
    __builtin_prefetch(std::bit_cast<const void*>(first + bytes - 1));
}

}  // namespace assay::detail::inline ASSAY_TARGET
