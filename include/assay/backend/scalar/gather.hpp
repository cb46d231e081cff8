#pragma once

// The gather kernels as plain loops. backend/kernels.hpp has their contracts.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include <assay/backend/scalar/tag.hpp>
#include <assay/rules/gather/any_lengths.hpp>
#include <assay/rules/gather/copy_rows.hpp>
#include <assay/rules/gather/plans.hpp>

namespace assay::detail {

template <class Index>
range_validation validate_ranges(scalar /*exec*/, const range_table<Index>& ranges,
                                 std::int64_t data_size) {
    range_validation validation;
    for (std::uint64_t i = 0; i < ranges.extent(0) * ranges.extent(1); ++i) {
        const range given = range_at(ranges, i / ranges.extent(1), i % ranges.extent(1));
        validation += range_validation::of(given, i, data_size);
    }
    return validation;
}

// The next four kernels serve every host backend, since vectors would gain them nothing: two run
// only in rare cases, such as to describe an error, and two do little but store each range.

template <class Index>
long_example find_long_example(const host_backend auto& /*exec*/, const range_table<Index>& ranges,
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

template <class Index>
bad_range find_mismatch(const host_backend auto& /*exec*/, const range_table<Index>& ranges,
                        std::uint64_t feature, std::int64_t length) {
    for (std::uint64_t example = 0; example < ranges.extent(0); ++example) {
        const range given = range_at(ranges, example, feature);
        if (given.length != 0 && given.length != length) {
            return {example * ranges.extent(1) + feature, given};
        }
    }
    return {};
}

template <class Index>
bad_range ranges_between(const host_backend auto& /*exec*/,
                         const array_view<const Index, 1>& offsets, Index* ranges) {
    for (std::uint64_t i = 0; i + 1 < offsets.extent(0); ++i) {
        if (offsets(i) < 0 || offsets(i + 1) < offsets(i)) {
            return {i, {offsets(i), offsets(i + 1)}};
        }
        ranges[2 * i] = offsets(i);
        ranges[2 * i + 1] = offsets(i + 1) - offsets(i);
    }
    return {};
}

template <class Index>
bad_range ranges_end_to_end(const host_backend auto& /*exec*/,
                            const array_view<const Index, 2>& lengths, Index* ranges) {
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

template <class Index, class Lengths>
void gather_flat(scalar /*exec*/, const flat_plan<Index, Lengths>& plan) {
    const any_lengths lengths{plan.lengths};
    std::int64_t written = 0;
    for (std::uint64_t example = 0; example < plan.ranges.extent(0); ++example) {
        const std::int64_t before = written;
        for (std::uint64_t feature = 0; feature < plan.ranges.extent(1); ++feature) {
            const range from = range_at(plan.ranges, example, feature);
            copy_rows(rows_from(plan.values, written, from.length), plan.data, from.start);
            written += from.length;
        }
        lengths.set(example, static_cast<std::uint64_t>(written - before));
    }
}

template <class Index>
void gather_padded_rows(scalar /*exec*/, const padded_plan<Index>& plan) {
    for (std::uint64_t example = 0; example < plan.ranges.extent(0); ++example) {
        for (std::uint64_t feature = 0; feature < plan.ranges.extent(1); ++feature) {
            const range given = range_at(plan.ranges, example, feature);
            const range from = plan.kept(given);
            const auto segment = plan.segment_of(example, feature);
            copy_rows(rows_from(segment, plan.first_row_of(from), from.length), plan.data,
                      from.start);
            fill_rows(
                rows_from(segment, plan.first_row_of_fill(from), segment.shape[0] - from.length),
                plan.data, plan.fill);
            plan.lengths(example, feature) = static_cast<Index>(given.length);
        }
    }
}

/// Copies a range to a segment of the same length, in the stable order of its keys if the plan has
/// any.
template <class Index, class Keys>
void copy_segment(const dense_plan<Index, Keys>& plan, range from,
                  const row_segment<std::byte>& segment) {
    if constexpr (std::same_as<Keys, no_keys>) {
        copy_rows(segment, plan.data, from.start);
    } else if (plan.data.row_size > 0) {
        std::vector<keyed_place>& order = *plan.scratch;
        order.clear();
        for (std::int64_t i = 0; i < from.length; ++i) {
            order.push_back({signed_key(plan.keys(from.start + i)), i});
        }
        std::sort(order.begin(), order.end(), [](const keyed_place& a, const keyed_place& b) {
            return a.key != b.key ? a.key < b.key : a.place < b.place;
        });
        copy_rows_in_order(segment, plan.data, [first = order.data(), from](std::int64_t i) {
            return from.start + first[i].place;
        });
    }
}

template <class Index, class Keys>
void gather_dense(scalar /*exec*/, const dense_plan<Index, Keys>& plan) {
    for (std::uint64_t example = 0; example < plan.ranges.extent(0); ++example) {
        for (std::size_t f = 0; f < plan.features.size(); ++f) {
            dense_feature& feature = plan.features[f];
            const range from = range_at(plan.ranges, example, f);
            if (from.length == feature.length) {
                copy_segment(plan, from, feature.segment_of(example));
            } else {
                ++(from.length == 0 ? feature.empty : feature.mismatched);
                fill_rows(feature.segment_of(example), plan.data);
            }
        }
    }
}

}  // namespace assay::detail
