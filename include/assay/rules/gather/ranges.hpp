#pragma once

// What a range is, and the plans and partial results of gathering.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <type_traits>
#include <vector>

#include <assay/core/array_view.hpp>
#include <assay/core/host_device.hpp>
#include <assay/core/numbers.hpp>

namespace assay::detail {

struct range {
    std::int64_t start = 0;
    std::int64_t length = 0;

    /// With `any_size`, only the length is judged.
    static constexpr std::int64_t any_size = -1;

    [[nodiscard]] constexpr bool is_valid(std::int64_t data_size) const {
        if (length <= 0 || data_size == any_size) {
            return length >= 0;
        }
        return start >= 0 && start <= data_size - length;
    }
};

/// Assignment that keeps every bit, of a signalling NaN or of a struct's padding too.
template <class T>
void copy_bits(T& to, const T& from) {
    std::memcpy(static_cast<void*>(&to), &from, sizeof(T));
}

template <class T>
void clear_row(const array_view<T, 1>& row) {
    if (row.strides[0] == 1) {
        std::memset(static_cast<void*>(row.data), 0, row.extent(0) * sizeof(T));
        return;
    }
    for (std::int64_t i = 0; i < row.shape[0]; ++i) {
        std::memset(static_cast<void*>(&row(i)), 0, sizeof(T));
    }
}

/// (examples, features, 2).
template <class Index>
using range_table = array_view<const Index, 3>;

template <class Index>
ASSAY_HOST_DEVICE range range_at(const range_table<Index>& ranges, std::uint64_t example,
                                 std::uint64_t feature) {
    return {ranges(example, feature, 0), ranges(example, feature, 1)};
}

/// Whether the starts and lengths of each example adjoin.
template <class Index>
bool has_packed_pairs(const range_table<Index>& ranges) {
    return ranges.strides[1] == 2 && ranges.strides[2] == 1;
}

/// A range that a check refused, and its flat number among the ranges.
struct bad_range {
    static constexpr std::uint64_t none = std::numeric_limits<std::uint64_t>::max();

    std::uint64_t number = none;
    range given{};

    /// Keeps the earlier one.
    ASSAY_HOST_DEVICE bad_range& operator+=(const bad_range& other) {
        return other.number < number ? *this = other : *this;
    }
};

struct range_validation {
    /// Of the lengths. It means nothing if there is a fault.
    uint128 total = 0;
    bad_range first_bad{};

    ASSAY_HOST_DEVICE static range_validation of(range given, std::uint64_t number,
                                                 std::int64_t data_size) {
        if (given.is_valid(data_size)) {
            return {.total = static_cast<std::uint64_t>(given.length)};
        }
        return {.first_bad = {number, given}};
    }

    ASSAY_HOST_DEVICE range_validation& operator+=(const range_validation& other) {
        total += other.total;
        first_bad += other.first_bad;
        return *this;
    }
};

/// The first example whose lengths add up to more than some limit.
struct long_example {
    std::uint64_t example = bad_range::none;
    std::uint64_t total = 0;

    /// Keeps the earlier one.
    ASSAY_HOST_DEVICE long_example& operator+=(const long_example& other) {
        return other.example < example ? *this = other : *this;
    }
};

/// In every plan the ranges are valid, and the outputs are large enough and apart from the inputs.
template <class T, class Index, class Length>
struct flat_plan {
    array_view<const T, 1> data;
    range_table<Index> ranges;
    array_view<T, 1> values;
    array_view<Length, 1> lengths;
    std::uint64_t total = 0;
};

template <class T, class Index>
struct padded_plan {
    array_view<const T, 1> data;
    range_table<Index> ranges;
    /// (examples, features, width) and (examples, features).
    array_view<T, 3> values;
    array_view<Index, 2> lengths;
    plain_t<T> fill;
    bool keep_last = false;

    [[nodiscard]] ASSAY_HOST_DEVICE range kept(range given) const {
        const std::int64_t length = std::min(given.length, values.shape[2]);
        return {keep_last ? given.start + (given.length - length) : given.start, length};
    }
};

/// One feature of a dense batch: where its rows go, and what the kernel counted on the way.
struct dense_feature {
    std::int64_t length = 0;
    void* rows = nullptr;
    std::int64_t row_stride = 0;
    std::int64_t column_stride = 1;
    std::uint64_t empty = 0;
    std::uint64_t mismatched = 0;

    template <class T>
    [[nodiscard]] ASSAY_HOST_DEVICE array_view<T, 1> row(std::uint64_t example) const {
        return {static_cast<T*>(rows) + static_cast<std::int64_t>(example) * row_stride,
                {length},
                {column_stride}};
    }
};

struct no_keys {};

/// A signed number of 32 or 64 bits that is ordered as the keys are.
template <std::integral Key>
constexpr word_t<Key> signed_key(Key key) {
    constexpr bool flipped = std::is_unsigned_v<Key> && sizeof(Key) >= 4;
    // NOLINTNEXTLINE(*-signed-char-misuse): a number, not text
    return static_cast<word_t<Key>>(key) ^ (flipped ? std::numeric_limits<word_t<Key>>::min() : 0);
}

/// A signed_key and its place in its range.
struct keyed_place {
    std::int64_t key;
    std::int64_t place;
};

/// `Keys` is `no_keys`, or a 1-D grid as long as `data`.
template <class T, class Index, class Keys>
struct dense_plan {
    array_view<const T, 1> data;
    range_table<Index> ranges;
    Keys keys;
    std::span<dense_feature> features;
    /// For a host kernel to sort in. It outlives the call, so a warm call need not allocate.
    std::vector<keyed_place>* scratch = nullptr;
};

}  // namespace assay::detail
