#pragma once

// The kernels that read only ranges, or make them.

#include <cstdint>
#include <limits>

#include <assay/backend/scalar/tag.hpp>
#include <assay/rules/ranges.hpp>

namespace assay::detail {

template <class Index>
range_survey survey_ranges(scalar /*exec*/, const range_table<Index>& ranges,
                           std::int64_t data_size) {
    range_survey survey;
    for (std::uint64_t i = 0; i < ranges.extent(0) * ranges.extent(1); ++i) {
        const range given = range_at(ranges, i / ranges.extent(1), i % ranges.extent(1));
        survey += range_survey::of(given, i, data_size);
    }
    return survey;
}

/// The ranges are valid, and all their lengths together fit 64 bits.
template <class Index>
long_example find_long_example(scalar /*exec*/, const range_table<Index>& ranges,
                               std::uint64_t limit) {
    for (std::uint64_t example = 0; example < ranges.extent(0); ++example) {
        std::uint64_t total = 0;
        for (std::uint64_t feature = 0; feature < ranges.extent(1); ++feature) {
            total += static_cast<std::uint64_t>(range_at(ranges, example, feature).length);
        }
        if (total > limit) {
            return {example, total};
        }
    }
    return {};
}

/// The first range of `feature` that is neither empty nor `length` long.
template <class Index>
range_fault find_mismatch(scalar /*exec*/, const range_table<Index>& ranges, std::uint64_t feature,
                          std::int64_t length) {
    for (std::uint64_t example = 0; example < ranges.extent(0); ++example) {
        const range given = range_at(ranges, example, feature);
        if (given.length != 0 && given.length != length) {
            return {example * ranges.extent(1) + feature, given};
        }
    }
    return {};
}

/// Writes a range between each offset and the next, as far as the first that is negative.
template <class Index>
range_fault ranges_between(scalar /*exec*/, const grid<const Index, 1>& offsets, Index* ranges) {
    for (std::uint64_t i = 0; i + 1 < offsets.extent(0); ++i) {
        if (offsets(i) < 0 || offsets(i + 1) < offsets(i)) {
            return {i, {offsets(i), offsets(i + 1)}};
        }
        ranges[2 * i] = offsets(i);
        ranges[2 * i + 1] = offsets(i + 1) - offsets(i);
    }
    return {};
}

/// Writes ranges end to end, as far as the first that is negative or ends past the greatest Index.
template <class Index>
range_fault ranges_end_to_end(scalar /*exec*/, const grid<const Index, 2>& lengths, Index* ranges) {
    Index start = 0;
    std::uint64_t i = 0;
    for (std::uint64_t example = 0; example < lengths.extent(0); ++example) {
        for (std::uint64_t feature = 0; feature < lengths.extent(1); ++feature, ++i) {
            const Index length = lengths(example, feature);
            if (!range{start, length}.is_valid(std::numeric_limits<Index>::max())) {
                return {i, {start, length}};
            }
            ranges[2 * i] = start;
            ranges[2 * i + 1] = length;
            start += length;
        }
    }
    return {};
}

}  // namespace assay::detail
