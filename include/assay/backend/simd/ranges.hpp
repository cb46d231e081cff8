#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <assay/backend/scalar/ranges.hpp>
#include <assay/backend/simd/lanes.hpp>
#include <assay/backend/simd/threads.hpp>
#include <assay/rules/ranges.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Adds up lengths in 64-bit lanes, and gathers in sign bits every reason to look again: a range
/// that is not valid, or a length of 2^32 or more, which could overflow the sum.
template <class Index>
class survey_lanes {
public:
    /// The numbers that one step reads, and those that it is done with.
    static constexpr std::size_t step = sizeof(wide_words) / sizeof(Index);
    static constexpr std::size_t reads = sizeof(Index) == 8 ? step + 1 : step;

    explicit survey_lanes(std::int64_t data_size)
        : size_(static_cast<std::uint64_t>(data_size)),
          bounded_(data_size == range::any_size ? 0 : ~std::uint64_t{0}) {}

    /// 64-bit pairs are lined up by a second load, which leaves the odd lanes meaningless.
    void add(const Index* pairs) {
        const wide_words first = load<std::uint64_t>(pairs);
        if constexpr (sizeof(Index) == 4) {
            const wide_words length = first >> 32;
            add(length, (first << 32) | (size_ - length - (first & wide_words(0xffffffffU))));
            doubt_ |= first;
        } else {
            const wide_words length = load<std::uint64_t>(pairs + 1);
            add(length, first | (size_ - length) | (size_ - length - first));
            doubt_ |= length | (wide_words(0xffffffffU) - length);
        }
    }

    /// False if there is reason to look again.
    [[nodiscard]] bool add_to(uint128& total) const {
        const auto doubts = to_array(doubt_ | (outside_ & bounded_));
        const auto sums = to_array(sum_);
        std::uint64_t doubt = 0;
        for (std::size_t lane = 0; lane < sums.size(); lane += sizeof(Index) / 4) {
            doubt |= doubts[lane];
            total += sums[lane];
        }
        return doubt >> 63 == 0;
    }

private:
    void add(const wide_words& length, const wide_words& negative_if_outside) {
        outside_ |= negative_if_outside & (wide_words(std::uint64_t{0}) - length);
        sum_ += length;
    }

    wide_words size_;
    wide_words bounded_;
    wide_words sum_ = std::uint64_t{0};
    wide_words doubt_ = std::uint64_t{0};
    wide_words outside_ = std::uint64_t{0};
};

template <class Index>
[[gnu::flatten]] range_survey survey_run(std::span<const Index> pairs, std::uint64_t first_number,
                                         std::int64_t data_size) {
    survey_lanes<Index> lanes{data_size};
    std::size_t i = 0;
    for (; i + survey_lanes<Index>::reads <= pairs.size(); i += survey_lanes<Index>::step) {
        lanes.add(&pairs[i]);
    }
    range_survey survey;
    if (!lanes.add_to(survey.total)) {
        survey = {};
        i = 0;
    }
    for (; i < pairs.size(); i += 2) {
        survey += range_survey::of({pairs[i], pairs[i + 1]}, first_number + i / 2, data_size);
    }
    return survey;
}

/// `part` counts ranges. Runs of a table hold whole pairs, since its rows and buffers are even.
template <class Index>
range_survey survey_part(const strided<Index>& table, interval part, std::int64_t data_size) {
    range_survey survey;
    for_each_run(table, {2 * part.begin, 2 * part.end}, std::size_t{1} << 20,
                 [&](std::span<const Index> pairs, std::uint64_t position) {
                     survey += survey_run(pairs, position / 2, data_size);
                 });
    return survey;
}

template <class Index>
range_survey survey_ranges(simd exec, const range_table<Index>& ranges, std::int64_t data_size) {
    const strided<Index> table = ranges.layout();
    const std::uint64_t count = table.size() / 2;
    return sum_over_parts<range_survey>(count_parts(exec, count), count, [&](interval part) {
        return survey_part(table, part, data_size);
    });
}

/// One part per thread, as long as each gets an example and enough to do.
template <class Index>
std::size_t count_gather_parts(simd exec, const range_table<Index>& ranges, std::uint64_t bytes) {
    const std::uint64_t work = bytes + 64 * ranges.extent(0) * ranges.extent(1);
    return std::min(count_parts(exec, work, tuning::least_gathered_per_thread),
                    std::max<std::uint64_t>(ranges.extent(0), 1));
}

// These two run only on the way to an error or with billions of values, and so stay plain.

template <class Index>
long_example find_long_example(simd /*exec*/, const range_table<Index>& ranges,
                               std::uint64_t limit) {
    return find_long_example(scalar{}, ranges, limit);
}

template <class Index>
range_fault find_mismatch(simd /*exec*/, const range_table<Index>& ranges, std::uint64_t feature,
                          std::int64_t length) {
    return find_mismatch(scalar{}, ranges, feature, length);
}

// These two do little beyond storing each range.

template <class Index>
range_fault ranges_between(simd /*exec*/, const grid<const Index, 1>& offsets, Index* ranges) {
    return ranges_between(scalar{}, offsets, ranges);
}

template <class Index>
range_fault ranges_end_to_end(simd /*exec*/, const grid<const Index, 2>& lengths, Index* ranges) {
    return ranges_end_to_end(scalar{}, lengths, ranges);
}

}  // namespace assay::detail::inline ASSAY_TARGET
