#pragma once

// How the simd backend splits summaries among threads. backend/kernels.hpp has the contracts, and
// the folder summary/ has the vector loops.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <assay/backend/scalar/summary.hpp>
#include <assay/backend/simd/channels.hpp>
#include <assay/backend/simd/summary/block_scan.hpp>
#include <assay/backend/simd/summary/digest.hpp>
#include <assay/backend/simd/summary/nonfinite.hpp>
#include <assay/backend/simd/threads.hpp>

namespace assay::detail::inline ASSAY_TARGET {

template <class T>
value_range<T> find_value_range(simd exec, const strided<T>& x, range_filter filter) {
    return sum_over_runs<value_range<T>>(
        exec, x, tuning::value_range_block, [filter](std::span<const T> block, std::uint64_t) {
            return filter.positive ? scan_block<scan_for::positive_range>(block, filter.abs).range
                                   : scan_block<scan_for::range>(block, filter.abs).range;
        });
}

template <class T>
statistics<T> compute_statistics(simd exec, const strided<T>& x) {
    return sum_over_runs<statistics<T>>(
        exec, x, statistics_block,
        [](std::span<const T> block, std::uint64_t) { return statistics_of_block(block); });
}

template <class T>
std::uint64_t compute_digest(simd exec, const strided<T>& x, std::uint64_t offset) {
    constexpr std::uint64_t segment = digest_segment / words_per_element<T>;
    return sum_over_runs<std::uint64_t>(
        exec, x, x.size(), [offset](std::span<const T> run, std::uint64_t position) {
            std::uint64_t sum = 0;
            for (position += offset; !run.empty();) {
                const std::size_t size =
                    std::min<std::uint64_t>(run.size(), segment - position % segment);
                sum += digest_in_segment(run.first(size), position);
                run = run.subspan(size);
                position += size;
            }
            return sum;
        });
}

template <real_element T>
std::optional<std::uint64_t> find_nonfinite(simd exec, const strided<T>& x) {
    std::atomic<std::uint64_t> earliest{x.size()};
    for_each_part(count_parts(exec, x.size()), x.size(),
                  [&](std::size_t, interval part) { find_nonfinite_in_part(x, part, earliest); });
    return earliest < x.size() ? std::optional{earliest.load()} : std::nullopt;
}

/// This uses the scalar loop, since it runs only to describe a bad value that a vector pass has
/// already detected.
template <real_element T>
bad_value find_bad_value(simd /*exec*/, const strided<T>& x, const bad_value_rule& rule) {
    return find_bad_value(scalar{}, x, rule);
}

template <class T>
std::vector<value_range<T>> find_value_range_per_channel(simd exec, const channels<T>& x,
                                                         range_filter filter) {
    return sum_per_channel<value_range<T>>(exec, x, [filter](const strided<T>& piece) {
        return find_value_range(simd{}, piece, filter);
    });
}

template <class T>
std::vector<statistics<T>> compute_statistics_per_channel(simd exec, const channels<T>& x) {
    return sum_per_channel<statistics<T>>(
        exec, x, [](const strided<T>& piece) { return compute_statistics(simd{}, piece); });
}

}  // namespace assay::detail::inline ASSAY_TARGET
