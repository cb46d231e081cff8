#pragma once

// The ranges of a gather, and the results of checking them.

#include <cstdint>
#include <limits>

#include <assay/core/array_view.hpp>
#include <assay/core/host_device.hpp>
#include <assay/core/numbers.hpp>

namespace assay::detail {

/// The `length` rows of the data that begin at index `start`.
struct range {
    std::int64_t start = 0;
    std::int64_t length = 0;

    /// Pass this as `data_size` when the size of the data is unknown, to check only the length.
    static constexpr std::int64_t any_size = -1;

    /// Whether the length is not negative and the range lies within `data_size` rows. An empty
    /// range is valid whatever its start.
    [[nodiscard]] constexpr bool is_valid(std::int64_t data_size) const {
        if (length <= 0 || data_size == any_size) {
            return length >= 0;
        }
        return start >= 0 && start <= data_size - length;
    }
};

/// A tensor of ranges, with the shape (examples, features, 2). The last axis holds a start and a
/// length. A range's number is its row-major index, example * features + feature.
template <class Index>
using range_table = array_view<const Index, 3>;

template <class Index>
ASSAY_HOST_DEVICE range range_at(const range_table<Index>& ranges, std::uint64_t example,
                                 std::uint64_t feature) {
    return {ranges(example, feature, 0), ranges(example, feature, 1)};
}

/// Whether the (start, length) pairs of each example are contiguous in memory.
template <class Index>
bool has_packed_pairs(const range_table<Index>& ranges) {
    return ranges.strides[1] == 2 && ranges.strides[2] == 1;
}

/// A range that failed a check, and its number in the table. The number is `none` if none failed.
struct bad_range {
    static constexpr std::uint64_t none = std::numeric_limits<std::uint64_t>::max();

    std::uint64_t number = none;
    range given{};

    /// Merges two results by keeping the range with the lower number.
    ASSAY_HOST_DEVICE bad_range& operator+=(const bad_range& other) {
        return other.number < number ? *this = other : *this;
    }
};

/// The result of checking some of a table's ranges. Results are merged with `+=`, in any order.
struct range_validation {
    /// The sum of the lengths. It is meaningless if a range is invalid.
    uint128 total = 0;
    bad_range first_bad{};

    /// The result for the single range `given`, which has this `number` in its table.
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

/// The first example whose lengths add up to more than a limit, and that sum. `example` is
/// `bad_range::none` if there is no such example.
struct long_example {
    std::uint64_t example = bad_range::none;
    std::uint64_t total = 0;

    /// Merges two results by keeping the earlier example.
    ASSAY_HOST_DEVICE long_example& operator+=(const long_example& other) {
        return other.example < example ? *this = other : *this;
    }
};

}  // namespace assay::detail
