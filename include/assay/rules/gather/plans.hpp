#pragma once

// A plan for each kind of gather, which holds the checked arguments of one call. In every plan the
// ranges are valid, and the outputs are large enough and do not overlap the inputs.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <vector>

#include <assay/core/host_device.hpp>
#include <assay/core/numbers.hpp>
#include <assay/rules/gather/ranges.hpp>
#include <assay/rules/gather/rows.hpp>

namespace assay::detail {

/// The arguments of a flat gather, which writes all ranges end to end into `values`, and the total
/// length of each example into `lengths`. `Lengths` is a 1-D `array_view` of integers, or
/// `any_lengths`. `total` is the sum of all lengths.
template <class Index, class Lengths>
struct flat_plan {  // NOLINT(*-member-init): `any_lengths` has no default, so it is always given
    data_rows<byte_beside<Index>> data;
    range_table<Index> ranges;
    row_array<byte_beside<Index>, 1> values;
    Lengths lengths;
    std::uint64_t total = 0;
};

/// The arguments of a padded gather, which writes each range into a segment of fixed width, and
/// sets the rest of the segment to `fill`.
template <class Index>
struct padded_plan {
    data_rows<byte_beside<Index>> data;
    range_table<Index> ranges;
    /// `values` has the shape (examples, features, width). `lengths` has the shape (examples,
    /// features), and receives each range's length before truncation.
    row_array<byte_beside<Index>, 3> values;
    array_view<Index, 2> lengths;
    /// The address of one element, in host memory.
    const std::byte* fill = nullptr;
    bool keep_last = false;
    bool pad_left = false;

    /// The part of a range that fits in a segment: its first rows, or its last with `keep_last`.
    [[nodiscard]] ASSAY_HOST_DEVICE range kept(range given) const {
        const std::int64_t length = std::min(given.length, values.shape[2]);
        return {keep_last ? given.start + (given.length - length) : given.start, length};
    }

    /// The row of its segment at which the part that is kept of a range begins.
    [[nodiscard]] ASSAY_HOST_DEVICE std::int64_t first_row_of(range part) const {
        return pad_left ? values.shape[2] - part.length : 0;
    }

    /// The row of the same segment at which the fill begins.
    [[nodiscard]] std::int64_t first_row_of_fill(range part) const {
        return pad_left ? 0 : part.length;
    }

    [[nodiscard]] row_segment<byte_beside<Index>> segment_of(std::uint64_t example,
                                                             std::uint64_t feature) const {
        return {{values.shape[2] == 0 ? nullptr : values.address_of(example, feature, 0),
                 {values.shape[2]},
                 {values.strides[2]}},
                values.layout};
    }
};

/// One feature of a dense gather. Its output at `rows` has a segment of `length` rows for each
/// example. A range of any other length gives a segment of zeros, and the kernel counts it in
/// `empty` or, if it has rows, in `mismatched`. The strides count bytes.
struct dense_feature {
    std::int64_t length = 0;
    void* rows = nullptr;
    std::int64_t example_stride = 0;
    std::int64_t row_stride = 0;
    const row_layout* layout = nullptr;
    std::uint64_t empty = 0;
    std::uint64_t mismatched = 0;

    template <class Byte = std::byte>
    [[nodiscard]] ASSAY_HOST_DEVICE Byte* first_row_of(std::uint64_t example) const {
        return static_cast<Byte*>(rows) + static_cast<std::int64_t>(example) * example_stride;
    }

    [[nodiscard]] row_segment<std::byte> segment_of(std::uint64_t example) const {
        return {{first_row_of(example), {length}, {row_stride}}, layout};
    }
};

/// Stands for the sort keys of a dense gather that does not sort.
struct no_keys {};

/// Maps a sort key to a signed integer of 32 or 64 bits, keeping the order of the keys.
template <std::integral Key>
constexpr word_t<Key> signed_key(Key key) {
    constexpr bool flipped = std::is_unsigned_v<Key> && sizeof(Key) >= 4;
    // NOLINTNEXTLINE(*-signed-char-misuse): a number, not text
    return static_cast<word_t<Key>>(key) ^ (flipped ? std::numeric_limits<word_t<Key>>::min() : 0);
}

/// A sort key, as `signed_key` gives it, and the index of its row within the range.
struct keyed_place {
    std::int64_t key;
    std::int64_t place;
};

/// The arguments of a dense gather. `Keys` is `no_keys`, or holds a sort key for each row of
/// `data`, by which each segment is then sorted stably: it is a 1-D `array_view`, or `any_keys`.
template <class Index, class Keys>
struct dense_plan {
    data_rows<byte_beside<Index>> data;
    range_table<Index> ranges;
    Keys keys;
    std::span<dense_feature> features;
    /// Memory in which a host kernel may sort. The caller keeps it between calls, so that a
    /// repeated call need not allocate.
    std::vector<keyed_place>* scratch = nullptr;
};

}  // namespace assay::detail
