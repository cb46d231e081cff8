#pragma once

// Splitting a tensor's positions among threads.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <assay/backend/simd/tag.hpp>
#include <assay/backend/simd/tuning.hpp>
#include <assay/core/runs.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// One part per thread, as long as each gets `least` elements.
inline std::size_t count_parts(simd exec, std::uint64_t size,
                               std::uint64_t least = tuning::least_per_thread) {
    const auto threads = static_cast<std::uint64_t>(threads_granted(exec.threads));
    return threads == 1 ? 1 : std::clamp<std::uint64_t>(size / least, 1, threads);
}

/// Calls `work(index, part)` for each part of [0, size), in parallel. `work` must not throw.
template <class Work>
void for_each_part(std::size_t parts, std::uint64_t size, const Work& work) {
    if (parts == 1) {
        work(std::size_t{0}, interval{0, size});
        return;
    }
    const std::uint64_t share = size / parts / 64 * 64;  // whole cache lines and vectors
#ifdef _OPENMP
#pragma omp parallel for num_threads(static_cast<int>(parts)) schedule(static)
#endif
    for (std::size_t index = 0; index < parts; ++index) {
        work(index, interval{index * share, index + 1 == parts ? size : (index + 1) * share});
    }
}

/// The sum of `work(run, position)` over runs of at most `longest` elements. Parts are added in
/// order, so the same call always rounds the same way.
template <class Result, class T, class Work>
Result sum_over_runs(simd exec, const strided<T>& x, std::size_t longest, const Work& work) {
    const std::size_t parts = count_parts(exec, x.size());
    Result total{};
    std::vector<Result> others(parts - 1);
    for_each_part(parts, x.size(), [&](std::size_t index, interval part) {
        Result sum{};
        for_each_run(x, part, longest, [&](std::span<const T> run, std::uint64_t position) {
            sum += work(run, position);
        });
        (index == 0 ? total : others[index - 1]) = sum;
    });
    for (const Result& other : others) {
        total += other;
    }
    return total;
}

}  // namespace assay::detail::inline ASSAY_TARGET
