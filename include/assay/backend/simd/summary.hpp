#pragma once

// How the simd backend splits summaries among threads. backend/kernels.hpp has the contracts, and
// the folder summary/ has the vector loops.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <assay/backend/scalar/summary.hpp>
#include <assay/backend/simd/channels.hpp>
#include <assay/backend/simd/summary/block_scan.hpp>
#include <assay/backend/simd/summary/column_ranges.hpp>
#include <assay/backend/simd/summary/differences.hpp>
#include <assay/backend/simd/summary/digest.hpp>
#include <assay/backend/simd/summary/nonfinite.hpp>
#include <assay/backend/simd/summary/row_differences.hpp>
#include <assay/backend/simd/threads.hpp>
#include <assay/core/position_map.hpp>

namespace assay::detail::inline ASSAY_TARGET {

template <class T>
struct range_of_run {
    range_filter filter;

    value_range<T> operator()(std::span<const T> run, std::uint64_t /*position*/) const {
        if (filter.abs && !filter.positive && !std::is_unsigned_v<T>) {
            return scan_block<std::is_unsigned_v<T> ? scan_for::range : scan_for::magnitude_range>(
                       run, true)
                .range;
        }
        const value_range<T> all = scan_block<scan_for::range>(run, false).range;
        if (!filter.positive) {
            return all;
        }
        value_range<T> positive = scan_block<scan_for::positive_range>(run, filter.abs).range;
        positive.bounds = all.bounds;
        positive.zeros = all.zeros;
        return positive;
    }
};

template <class T>
struct statistics_of_run {
    statistics<T> operator()(std::span<const T> run, std::uint64_t /*position*/) const {
        return statistics_of_block(run);
    }
};

/// Returns the sum of `work(floats, 0)` over the pieces of a run of 8-bit floats, which need no
/// loops of their own in this way. A result for floats has the same members as `Result`.
template <class Result, float8_element T, class Work>
Result sum_as_floats(std::span<const T> run, const Work& work) {
    std::array<float, statistics_block> floats;  // NOLINT(*-member-init): written first
    decltype(work({}, 0)) sum{};
    for (std::size_t done = 0; done < run.size(); done += floats.size()) {
        const std::size_t size = std::min(run.size() - done, floats.size());
        convert_to_floats<own_t<T>>(&run[done], size, floats.data());
        sum += work({floats.data(), size}, 0);
    }
    return std::bit_cast<Result>(sum);
}

template <float8_element T>
struct range_of_run<T> {
    range_filter filter;

    value_range<T> operator()(std::span<const T> run, std::uint64_t /*position*/) const {
        return sum_as_floats<value_range<T>>(run, range_of_run<float>{filter});
    }
};

template <float8_element T>
struct statistics_of_run<T> {
    statistics<T> operator()(std::span<const T> run, std::uint64_t /*position*/) const {
        return sum_as_floats<statistics<T>>(run, statistics_of_run<float>{});
    }
};

template <class T>
value_range<T> find_value_range(simd exec, const strided<T>& x, range_filter filter) {
    return sum_over_runs<value_range<T>>(exec, x, tuning::value_range_block,
                                         range_of_run<T>{filter});
}

template <class T>
statistics<T> compute_statistics(simd exec, const strided<T>& x) {
    return sum_over_runs<statistics<T>>(exec, x, statistics_block, statistics_of_run<T>{});
}

template <class T>
std::uint64_t compute_digest(simd exec, const strided<T>& x, std::uint64_t first,
                             const position_map& positions) {
    return sum_over_runs<std::uint64_t>(
        exec, x, x.size(), [&](std::span<const T> run, std::uint64_t index) {
            std::uint64_t sum = 0;
            positions.for_each_part(
                first + index, run.size(),
                [&](std::uint64_t done, std::uint64_t count, std::uint64_t position) {
                    sum += digest_of_run<digest_t<T>>(run.data() + done, count, position,
                                                      tuning::prefetch_bytes);
                });
            return sum;
        });
}

template <class T>
statistics_and_digest<T> compute_statistics_and_digest(simd exec, const strided<T>& x) {
    return sum_over_runs<statistics_and_digest<T>>(
        exec, x, statistics_block,
        [](std::span<const T> block, std::uint64_t position) __attribute__((noinline)) {
            const statistics<T> values = statistics_of_run<T>{}(block, position);
            const auto digest = real_element<T> && values.range.nan == 0
                                    ? digest_of_run<unsigned_of_size<sizeof(T)>>
                                    : digest_of_run<digest_t<T>>;
            return statistics_and_digest<T>{
                values, digest(block.data(), block.size(), position, block.size_bytes())};
        });
}

template <real_element T>
std::optional<std::uint64_t> find_nonfinite(simd exec, const strided<T>& x) {
    const std::size_t parts = count_parts(exec, x.size());
    if (x.is_contiguous() && x.size() <= tuning::nonfinite_block &&
        !has_nonfinite(std::span{x.data(), x.size()})) {
        return std::nullopt;
    }
    std::atomic<std::uint64_t> earliest{x.size()};
    for_each_part(parts, x.size(),
                  [&](std::size_t, interval part) { find_nonfinite_in_part(x, part, earliest); });
    return earliest < x.size() ? std::optional{earliest.load()} : std::nullopt;
}

template <std::same_as<std::byte> Byte>
differences compute_differences(simd exec, const untyped<Byte>& expected,
                                const untyped<Byte>& got) {
    return sum_over_parts<differences>(
        count_parts(exec, got.size()), got.size(),
        [&](interval part) { return pair_scanner<std::void_t<Byte>>{expected, got}.scan(part); });
}

template <std::same_as<std::byte> Byte>
differences_by_row compute_row_differences(simd exec, const untyped<Byte>& expected,
                                           const untyped<Byte>& got, const row_rule& rule) {
    const std::size_t threads = count_parts(exec, got.size());
    if (got.size() == 0) {
        return {};
    }
    const row_pieces pieces = row_pieces::of(got.size(), rule, tuning::compared_block);
    std::vector<row_difference> measured;
    measured.reserve(pieces.count);
    // Only a thread that works alone may lengthen the vector as it goes.
    measured.resize(threads > 1 ? pieces.count : 0);
    const auto totals = sum_over_parts<row_totals>(threads, pieces.count, [&](interval part) {
        return row_scanner<std::void_t<Byte>>{expected, got, rule}.scan(pieces, part, measured);
    });
    if (pieces.per_row > 1) {
        const std::uint64_t rows = rule.count_rows(got.size());
        for (std::uint64_t row = 0; row < rows; ++row) {
            measured[row] = pieces.sum(measured.data(), row).norms();
        }
        measured.resize(rows);
    }
    return {totals.whole, totals.masked, std::move(measured)};
}

template <class T>
std::vector<value_range<T>> find_value_range_per_channel(simd exec, const channels<T>& x,
                                                         range_filter filter) {
    if constexpr (ranged_by_column<T>) {
        if (x.stride == 1 && x.count >= lane_count && !filter.positive) {
            std::vector<value_range<T>> ranges(x.count);
            const std::size_t parts = std::min(count_channel_parts(exec, x), x.count / lane_count);
            for_each_part(parts, x.count, [&](std::size_t, interval part) {
                find_column_ranges(x, part, filter.abs, ranges.data());
            });
            return ranges;
        }
    }
    return sum_per_channel<value_range<T>>(exec, x, tuning::value_range_block,
                                           range_of_run<T>{filter});
}

template <class T>
std::vector<statistics<T>> compute_statistics_per_channel(simd exec, const channels<T>& x) {
    return sum_per_channel<statistics<T>>(exec, x, statistics_block, statistics_of_run<T>{});
}

}  // namespace assay::detail::inline ASSAY_TARGET
