#pragma once

// The device code that checks tables of ranges, or makes them. Most of these functors are terms for
// `sum_of_items`, whose sum is the first range or example that fails.

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include <assay/backend/device/runtime/reduce.hpp>
#include <assay/rules/gather/ranges.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

template <class Index>
using device_ranges = range_table<on_device<Index>>;

template <class Index>
ASSAY_HOST_DEVICE std::uint64_t count_of(const device_ranges<Index>& ranges) {
    return ranges.extent(0) * ranges.extent(1);
}

/// Whether each example follows the one before it, as is usual. A range can then be found from its
/// number without a division.
template <class Index>
ASSAY_DEVICE bool lie_end_to_end(const device_ranges<Index>& ranges) {
    return ranges.strides[0] == ranges.shape[1] * ranges.strides[1];
}

/// The range with this row-major number.
template <class Index>
ASSAY_DEVICE range numbered_range(const device_ranges<Index>& ranges, std::uint64_t number) {
    if (lie_end_to_end(ranges)) {
        return range_at(raw(ranges), 0, number);
    }
    return range_at(raw(ranges), number / ranges.extent(1), number % ranges.extent(1));
}

/// Calls `visit(range, i)` for the ranges `range_of(i)` in a worker's share of `count`. It loads
/// several before it visits the first.
template <class RangeOf, class Visit>
ASSAY_DEVICE void for_each_range(const worker& own, std::uint64_t count, const RangeOf& range_of,
                                 const Visit& visit) {
    constexpr std::uint32_t depth = 4;
    ASSAY_NO_UNROLL
    for (std::uint64_t first = own.index(); first < count; first += depth * own.count()) {
        std::array<range, depth> loaded;
        ASSAY_UNROLL
        for (std::uint32_t i = 0; i < depth; ++i) {
            loaded[i] = range_of(std::min(first + i * own.count(), count - 1));
        }
        ASSAY_UNROLL
        for (std::uint32_t i = 0; i < depth; ++i) {
            if (first + i * own.count() < count) {
                visit(loaded[i], first + i * own.count());
            }
        }
    }
}

/// Calls `for_each_range` for the `count` ranges whose numbers start at `first`.
template <class Index, class Visit>
ASSAY_DEVICE void for_each_numbered_range(const worker& own, const device_ranges<Index>& ranges,
                                          std::uint64_t first, std::uint64_t count,
                                          const Visit& visit) {
    // With the choice inside the loop, each load would have to finish before the next began.
    if (lie_end_to_end(ranges)) {
        for_each_range(
            own, count, [&](std::uint64_t i) { return range_at(raw(ranges), 0, first + i); },
            visit);
    } else {
        for_each_range(
            own, count, [&](std::uint64_t i) { return numbered_range(ranges, first + i); }, visit);
    }
}

template <class Index>
struct validation_share : share_of<range_validation> {
    device_ranges<Index> ranges;
    std::int64_t data_size;

    ASSAY_DEVICE range_validation operator()(const worker& own) const {
        range_validation found;
        for_each_numbered_range(own, ranges, 0, count_of(ranges),
                                [&](const range& given, std::uint64_t number) {
                                    found += range_validation::of(given, number, data_size);
                                });
        return found;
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
struct copy_length {
    array_view<const on_device<Index>, 2> lengths;
    on_device<std::uint64_t>* to;

    ASSAY_DEVICE void operator()(std::uint64_t i) const {
        raw(to)[i] =
            static_cast<std::uint64_t>(raw(lengths)(i / lengths.extent(1), i % lengths.extent(1)));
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
