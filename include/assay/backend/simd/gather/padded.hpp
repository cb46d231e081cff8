#pragma once

// The padded gather. A short segment is written as two chunks (see moves.hpp): one of data and one
// of the fill value, of which the second overwrites the excess of the first. Its own excess spills
// into later segments, which the same thread then overwrites.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <assay/backend/simd/gather/moves.hpp>
#include <assay/rules/gather/plans.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The fill value, repeated so that it can be written with whole registers.
class fill_pattern {
public:
    static constexpr std::size_t size = 256;

    // NOLINTNEXTLINE(*-member-init): all bytes are written here
    fill_pattern(const std::byte* fill, std::size_t element_size)
        : fits_lines_{64 % element_size == 0} {
        std::size_t filled = std::min(element_size, size);
        std::memcpy(bytes_.data(), fill, filled);
        for (; filled < size; filled *= 2) {
            std::memcpy(&bytes_[filled], bytes_.data(), std::min(filled, size - filled));
        }
    }

    [[nodiscard]] const std::byte* data() const { return bytes_.data(); }

    /// Whether 64 bytes are a whole number of elements.
    [[nodiscard]] bool fits_lines() const { return fits_lines_; }

    /// Fills exactly `bytes` bytes, a whole number of elements. Unless they are at most `size`,
    /// `fits_lines()` must be true.
    void write(std::byte* to, std::size_t bytes) const {
        if (bytes <= size) {
            std::memcpy(to, bytes_.data(), bytes);
            return;
        }
        // The first and last moves cover the unaligned ends, so the loop writes whole cache lines.
        move_bytes<64>(to, bytes_.data());
        const std::size_t skipped = 64 - std::bit_cast<std::uintptr_t>(to) % 64;
        for (std::size_t i = skipped; i + 64 < bytes; i += 64) {
            move_bytes<64>(to + i, &bytes_[skipped]);
        }
        move_bytes<64>(to + (bytes - 64), bytes_.data());
    }

private:
    alignas(64) std::array<std::byte, size> bytes_;
    bool fits_lines_;
};

/// Writes one segment and its length exactly, for any width and any strides.
template <class Index>
[[gnu::noinline]] void pad_segment(const padded_plan<Index>& plan, const fill_pattern& fill,
                                   std::uint64_t example, std::uint64_t feature) {
    const range given = range_at(plan.ranges, example, feature);
    const range from = plan.kept(given);
    const auto segment = plan.segment_of(example, feature);
    move_rows(rows_from(segment, plan.first_row_of(from), from.length), plan.data, from.start);
    const auto rest =
        rows_from(segment, plan.first_row_of_fill(from), segment.shape[0] - from.length);
    const std::size_t bytes = rest.extent(0) * plan.data.row_size;
    if (bytes > 0 && rest.is_packed(plan.data.row_size) &&
        (fill.fits_lines() || bytes <= fill_pattern::size)) {
        fill.write(rest.data, bytes);
    } else {
        fill_rows(rest, plan.data, plan.fill);
    }
    plan.lengths(example, feature) = static_cast<Index>(given.length);
}

/// Writes an example's segments as chunks, from `feature` on. It stops at the first range whose
/// chunk would cross the end of the data, and returns that feature, or else the number of features.
/// `later` is the distance to the range to prefetch. The loop makes no calls, so its state stays in
/// registers.
template <std::size_t chunk, bool pad_left, class Index>
[[gnu::noinline]] std::uint64_t pad_chunks(const padded_plan<Index>& plan, const fill_pattern& fill,
                                           std::uint64_t example, std::uint64_t feature,
                                           std::int64_t later) {
    const std::byte* const data = plan.data.data;
    const std::size_t row_size = plan.data.row_size;
    const std::uint64_t starts = chunk_starts<chunk>(plan.data.extent(0) * row_size);
    const std::int64_t width = plan.values.shape[2];
    const std::size_t segment_size = plan.values.extent(2) * row_size;
    const std::int64_t dropped_first = plan.keep_last ? -1 : 0;
    const Index* const first = &plan.ranges(example, 0, 0);
    const Index* const last = first + 2 * plan.ranges.extent(1);
    const Index* pair = first + 2 * feature;
    Index* length_out = &plan.lengths(example, feature);
    std::byte* segment = &plan.values(example, feature, 0);
    // A local copy can stay in registers, whatever the loop writes.
    alignas(64) std::array<std::byte, chunk> filler;  // NOLINT(*-member-init): filled next
    move_bytes<chunk>(filler.data(), fill.data());
    for (; pair != last; pair += 2, segment += segment_size) {
        if (later != 0) {
            prefetch_range<2>(data, pair[later], row_size, chunk);
        }
        const Index length = pair[1];
        const std::int64_t kept = std::min<std::int64_t>(length, width);
        const std::uint64_t from =
            readable_start({pair[0] + ((length - kept) & dropped_first), length}) * row_size;
        if (from >= starts) [[unlikely]] {
            break;
        }
        const std::size_t bytes = static_cast<std::size_t>(kept) * row_size;
        move_bytes<chunk>(segment, pad_left ? filler.data() : data + from);
        move_bytes<chunk>(segment + (pad_left ? segment_size - bytes : bytes),
                          pad_left ? data + from : filler.data());
        *length_out++ = length;
    }
    return static_cast<std::uint64_t>(pair - first) / 2;
}

/// Writes the segments and lengths of `examples`. The last examples are written exactly, so that no
/// chunk spills into another thread's segments or past the output.
template <std::size_t chunk, class Index>
void pad_examples(const padded_plan<Index>& plan, interval examples) {
    const std::uint64_t features = plan.ranges.extent(1);
    const std::uint64_t segment_size = plan.values.extent(2) * plan.data.row_size;
    const auto lie_apart = [&](std::size_t axis, std::uint64_t bytes) {
        return plan.values.strides[axis] == static_cast<std::int64_t>(bytes);
    };
    const bool packed = segment_size <= chunk && plan.data.is_packed() &&
                        has_packed_pairs(plan.ranges) && plan.lengths.strides[1] == 1 &&
                        plan.values.is_packed(plan.data.row_size) && lie_apart(1, segment_size) &&
                        lie_apart(0, features * segment_size);
    const auto pad =
        plan.pad_left ? pad_chunks<chunk, true, Index> : pad_chunks<chunk, false, Index>;
    const fill_pattern fill{plan.fill, plan.data.element_size};
    const lookahead ahead{plan.data, plan.ranges};
    for (std::uint64_t example = examples.begin; example < examples.end; ++example) {
        const bool has_room =
            packed && (examples.end - example - 1) * features * segment_size >= chunk;
        for (std::uint64_t feature = 0; feature < features; ++feature) {
            if (has_room) {
                feature = pad(plan, fill, example, feature, ahead.distance_from(example));
            }
            if (feature == features) {
                break;
            }
            pad_segment(plan, fill, example, feature);
        }
    }
}

}  // namespace assay::detail::inline ASSAY_TARGET
