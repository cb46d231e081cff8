#pragma once

// The padded gather. A short row is written as one chunk (see moves.hpp), in which the data is
// blended with the fill value. The chunk's excess spills into later rows, which the same thread
// then overwrites.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <assay/backend/simd/gather/moves.hpp>
#include <assay/rules/gather/ranges.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Writes one row and its length exactly, for any width and any strides.
template <class T, class Index>
[[gnu::noinline]] void pad_row(const padded_plan<T, Index>& plan, std::uint64_t example,
                               std::uint64_t feature) {
    const range given = range_at(plan.ranges, example, feature);
    const range from = plan.kept(given);
    const array_view<T, 1> row{
        &plan.values(example, feature, 0), {plan.values.shape[2]}, {plan.values.strides[2]}};
    copy_range(row.data, row.strides[0], plan.data, from);
    const T fill = plan.fill;
    for (std::int64_t i = from.length; i < row.shape[0]; ++i) {
        copy_bits(row(i), fill);
    }
    plan.lengths(example, feature) = static_cast<Index>(given.length);
}

/// Writes padded rows as whole chunks of `chunk` bytes.
template <std::size_t chunk>
class chunk_padder {
public:
    template <class T>
    explicit chunk_padder(const T& fill) {
        for (std::size_t i = 0; i + sizeof(T) <= chunk; i += sizeof(T)) {
            std::memcpy(&fill_[i], &fill, sizeof(T));
        }
        std::fill_n(ones_then_zeros_.begin(), chunk, std::byte{0xff});
    }

    /// Writes a chunk to `to`: the first `kept` bytes of `from`, and then the fill value. A whole
    /// chunk must be readable at `from`.
    [[gnu::always_inline]] void write(void* to, const void* from, std::size_t kept) const {
#pragma GCC unroll 16
        for (std::size_t i = 0; i < chunk; i += sizeof(words)) {
            const words fill = load<std::int32_t>(&fill_[i]);
            const words own = load<std::int32_t>(static_cast<const std::byte*>(from) + i);
            const words mask = load<std::int32_t>(&ones_then_zeros_[chunk - kept + i]);
            store_anywhere(static_cast<std::byte*>(to) + i, fill ^ ((fill ^ own) & mask));
        }
    }

private:
    alignas(64) std::array<std::byte, chunk> fill_{};
    std::array<std::byte, 2 * chunk> ones_then_zeros_{};
};

/// Writes an example's rows as chunks, from `feature` on. It stops at the first range whose chunk
/// would cross the end of the data, and returns that feature, or else the number of features. The
/// loop makes no calls, so its state stays in registers.
template <std::size_t chunk, class T, class Index>
[[gnu::noinline]] std::uint64_t pad_chunks(const padded_plan<T, Index>& plan,
                                           const chunk_padder<chunk>& padder, std::uint64_t example,
                                           std::uint64_t feature) {
    const T* const data = plan.data.data;
    const std::uint64_t starts = chunk_starts<chunk, T>(plan.data.extent(0));
    const std::int64_t width = plan.values.shape[2];
    const std::int64_t dropped_first = plan.keep_last ? -1 : 0;
    const std::int64_t later = distance_ahead(plan.data, plan.ranges, example);
    const Index* const pairs = &plan.ranges(example, 0, 0);
    Index* const lengths = &plan.lengths(example, 0);
    T* row = &plan.values(example, feature, 0);
    for (const std::uint64_t features = plan.ranges.extent(1); feature < features;
         ++feature, row += width) {
        const Index* const pair = pairs + 2 * feature;
        if (later != 0) {
            prefetch_range<2>(data, pair[later], chunk / sizeof(T));
        }
        const Index length = pair[1];
        const std::int64_t kept = std::min<std::int64_t>(length, width);
        const std::uint64_t start =
            readable_start({pair[0] + ((length - kept) & dropped_first), length});
        if (start >= starts) [[unlikely]] {
            break;
        }
        padder.write(row, data + start, static_cast<std::size_t>(kept) * sizeof(T));
        lengths[feature] = length;
    }
    return feature;
}

/// Writes the rows and lengths of `examples`. The last examples are written exactly, so that no
/// chunk spills into another thread's rows or past the output.
template <std::size_t chunk, class T, class Index>
void pad_examples(const padded_plan<T, Index>& plan, interval examples) {
    const std::uint64_t features = plan.ranges.extent(1);
    const std::uint64_t row_bytes = plan.values.extent(2) * sizeof(T);
    const bool packed = row_bytes <= chunk && plan.data.strides[0] == 1 &&
                        has_packed_pairs(plan.ranges) && plan.lengths.strides[1] == 1 &&
                        plan.values.layout().is_contiguous();
    const chunk_padder<chunk> padder{plan.fill};
    for (std::uint64_t example = examples.begin; example < examples.end; ++example) {
        const bool has_room =
            packed && ((examples.end - example - 1) * features + 1) * row_bytes >= chunk;
        for (std::uint64_t feature = 0; feature < features; ++feature) {
            feature = has_room ? pad_chunks(plan, padder, example, feature) : feature;
            if (feature == features) {
                break;
            }
            pad_row(plan, example, feature);
        }
    }
}

}  // namespace assay::detail::inline ASSAY_TARGET
