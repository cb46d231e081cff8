#pragma once

// Checks a table of ranges and sums their lengths, with vectors.

#include <cstddef>
#include <cstdint>
#include <span>

#include <assay/backend/simd/vector/lanes.hpp>
#include <assay/core/runs.hpp>
#include <assay/rules/gather/ranges.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Checks ranges and sums their lengths in 64-bit lanes. It only detects, in the lanes' sign bits,
/// that some range needs the scalar check: one that is invalid, or whose length of 2^32 or more
/// could overflow the sum.
template <class Index>
class validation_lanes {
public:
    /// One call of `add` consumes `step` indices, but reads `reads` of them.
    static constexpr std::size_t step = sizeof(wide_words) / sizeof(Index);
    static constexpr std::size_t reads = sizeof(Index) == 8 ? step + 1 : step;

    explicit validation_lanes(std::int64_t data_size)
        : size_(static_cast<std::uint64_t>(data_size)),
          bounded_(data_size == range::any_size ? 0 : ~std::uint64_t{0}) {}

    /// Takes in one register of (start, length) pairs. With 64-bit indices, a second load, one
    /// index later, lines the lengths up with the starts; only the even lanes are then meaningful.
    void add(const Index* pairs) {
        const wide_words first = load<std::uint64_t>(pairs);
        if constexpr (sizeof(Index) == 4) {
            const wide_words length = first >> 32;
            add(length, (first << 32) | (size_ - length - (first & wide_words(0xffffffffU))));
            suspect_ |= first;
        } else {
            const wide_words length = load<std::uint64_t>(pairs + 1);
            add(length, first | (size_ - length) | (size_ - length - first));
            suspect_ |= length | (wide_words(0xffffffffU) - length);
        }
    }

    /// Adds the sum of the lengths to `total`. Returns false if the ranges need the scalar check,
    /// in which case `total` is meaningless.
    [[nodiscard]] bool add_to(uint128& total) const {
        const auto suspects = to_array(suspect_ | (outside_ & bounded_));
        const auto sums = to_array(sum_);
        std::uint64_t suspect = 0;
        for (std::size_t lane = 0; lane < sums.size(); lane += sizeof(Index) / 4) {
            suspect |= suspects[lane];
            total += sums[lane];
        }
        return suspect >> 63 == 0;
    }

private:
    void add(const wide_words& length, const wide_words& negative_if_outside) {
        outside_ |= negative_if_outside & (wide_words(std::uint64_t{0}) - length);
        sum_ += length;
    }

    wide_words size_;
    wide_words bounded_;
    wide_words sum_ = std::uint64_t{0};
    wide_words suspect_ = std::uint64_t{0};
    wide_words outside_ = std::uint64_t{0};
};

/// The most indices that `validate_run` takes. The sums in its lanes then cannot overflow.
inline constexpr std::size_t longest_validated_run = std::size_t{1} << 20;

/// Checks contiguous (start, length) pairs, of which the first is range `first_number`. If the
/// vector check fails, all are checked again one by one, to find the first bad range.
template <class Index>
[[gnu::flatten]] range_validation validate_run(std::span<const Index> pairs,
                                               std::uint64_t first_number, std::int64_t data_size) {
    validation_lanes<Index> lanes{data_size};
    std::size_t i = 0;
    for (; i + validation_lanes<Index>::reads <= pairs.size(); i += validation_lanes<Index>::step) {
        lanes.add(&pairs[i]);
    }
    range_validation validation;
    if (!lanes.add_to(validation.total)) {
        validation = {};
        i = 0;
    }
    for (; i < pairs.size(); i += 2) {
        validation +=
            range_validation::of({pairs[i], pairs[i + 1]}, first_number + i / 2, data_size);
    }
    return validation;
}

/// Checks the ranges numbered in `part`. No run splits a pair, because the table's rows and the
/// buffer of `for_each_run` have even lengths.
template <class Index>
range_validation validate_part(const strided<Index>& table, interval part, std::int64_t data_size) {
    range_validation validation;
    for_each_run(table, {2 * part.begin, 2 * part.end}, longest_validated_run,
                 [&](std::span<const Index> pairs, std::uint64_t position) {
                     validation += validate_run(pairs, position / 2, data_size);
                 });
    return validation;
}

}  // namespace assay::detail::inline ASSAY_TARGET
