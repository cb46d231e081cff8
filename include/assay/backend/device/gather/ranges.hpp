#pragma once

// The device code that checks tables of ranges, or makes them. Most of these functors are terms for
// `sum_of_items`, whose sum is the first range or example that fails.

#include <cstdint>
#include <limits>

#include <assay/backend/device/runtime/reduce.hpp>
#include <assay/rules/gather/ranges.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

template <class Index>
using device_ranges = range_table<on_device<Index>>;

template <class Index>
std::uint64_t count_of(const device_ranges<Index>& ranges) {
    return ranges.extent(0) * ranges.extent(1);
}

/// The range with this row-major number. If the examples lie end to end, as is usual, it is found
/// without a division.
template <class Index>
ASSAY_DEVICE range numbered_range(const device_ranges<Index>& ranges, std::uint64_t number) {
    if (ranges.strides[0] == ranges.shape[1] * ranges.strides[1]) {
        return range_at(raw(ranges), 0, number);
    }
    return range_at(raw(ranges), number / ranges.extent(1), number % ranges.extent(1));
}

template <class Index>
struct validation_term {
    device_ranges<Index> ranges;
    std::int64_t data_size;

    ASSAY_DEVICE range_validation operator()(std::uint64_t number) const {
        return range_validation::of(numbered_range(ranges, number), number, data_size);
    }
};

template <class Index>
struct long_example_term {
    device_ranges<Index> ranges;
    std::uint64_t limit;

    ASSAY_DEVICE long_example operator()(std::uint64_t example) const {
        std::uint64_t total = 0;
        for (std::uint64_t feature = 0; feature < ranges.extent(1); ++feature) {
            total += static_cast<std::uint64_t>(range_at(raw(ranges), example, feature).length);
        }
        return total > limit ? long_example{example, total} : long_example{};
    }
};

/// Reports an example's range for `feature` if it is neither empty nor of the given length.
template <class Index>
struct mismatch_term {
    device_ranges<Index> ranges;
    std::uint64_t feature;
    std::int64_t length;

    ASSAY_DEVICE bad_range operator()(std::uint64_t example) const {
        const range given = range_at(raw(ranges), example, feature);
        return given.length == 0 || given.length == length
                   ? bad_range{}
                   : bad_range{example * ranges.extent(1) + feature, given};
    }
};

/// Writes range `i`, which runs from offset `i` to offset `i + 1`. If the first is negative or the
/// second is less, it reports both offsets, as the bad range's start and length.
template <class Index>
struct write_between {
    array_view<const on_device<Index>, 1> offsets;
    on_device<Index>* ranges;

    ASSAY_DEVICE bad_range operator()(std::uint64_t i) const {
        const Index start = raw(offsets)(i);
        const Index end = raw(offsets)(i + 1);
        if (start < 0 || end < start) {
            return {i, {start, end}};
        }
        raw(ranges)[2 * i] = start;
        raw(ranges)[2 * i + 1] = end - start;
        return {};
    }
};

template <class Index>
struct length_in_matrix {
    array_view<const on_device<Index>, 2> lengths;

    ASSAY_DEVICE std::uint64_t operator()(std::uint64_t i) const {
        return static_cast<std::uint64_t>(
            raw(lengths)(i / lengths.extent(1), i % lengths.extent(1)));
    }
};

/// Writes range `i` from the prefix sums of the lengths, and reports it if its length is negative
/// or it ends beyond the range of `Index`. The sums may be wrong after the first bad range, but
/// only that one is reported.
template <class Index>
struct write_end_to_end {
    const on_device<std::uint64_t>* starts;
    on_device<Index>* ranges;

    ASSAY_DEVICE bad_range operator()(std::uint64_t i) const {
        const range given{static_cast<std::int64_t>(raw(starts)[i]),
                          static_cast<std::int64_t>(raw(starts)[i + 1] - raw(starts)[i])};
        raw(ranges)[2 * i] = static_cast<Index>(given.start);
        raw(ranges)[2 * i + 1] = static_cast<Index>(given.length);
        return given.is_valid(std::numeric_limits<Index>::max()) ? bad_range{}
                                                                 : bad_range{i, given};
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
