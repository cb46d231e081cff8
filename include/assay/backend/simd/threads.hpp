#pragma once

// Splitting a tensor's positions among threads.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <assay/backend/simd/tag.hpp>
#include <assay/backend/simd/tuning.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/runs.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// One part per thread, as long as each gets `least` elements.
inline std::size_t count_parts(simd exec, std::uint64_t size,
                               std::uint64_t least = tuning::least_per_thread) {
    const auto threads = static_cast<std::uint64_t>(threads_granted(exec.threads));
    return threads == 1 ? 1 : std::clamp<std::uint64_t>(size / least, 1, threads);
}

/// A part of [0, size). Large parts start at multiples of 64: whole cache lines and vectors.
inline interval part_of(std::size_t index, std::size_t parts, std::uint64_t size) {
    const std::uint64_t granule = size / parts >= 1024 ? 64 : 1;
    const auto start = [=](std::size_t i) {
        return static_cast<std::uint64_t>(uint128{size} * i / parts) / granule * granule;
    };
    return {start(index), index + 1 == parts ? size : start(index + 1)};
}

/// Some callable `work(index, part)`, with its type forgotten.
struct part_work {
    const void* work;
    void (*call)(const void* work, std::size_t index, interval part);
};

/// The only place that starts threads for `for_each_part`, so that it is compiled once.
[[gnu::noinline]] inline void run_parts(std::size_t parts, std::uint64_t size, part_work work) {
    const callers_mode_scope starting_threads;
#ifdef _OPENMP
#pragma omp parallel for num_threads(static_cast<int>(parts)) schedule(static)
#endif
    for (std::size_t index = 0; index < parts; ++index) {
        in_standard_mode([&] { work.call(work.work, index, part_of(index, parts, size)); });
    }
}

/// One copy of the work serves a lone thread and several.
template <class Work>
[[gnu::noinline]] void do_part(const void* work, std::size_t index, interval part) {
    (*static_cast<const Work*>(work))(index, part);
}

/// Calls `work(index, part)` for each part of [0, size), in parallel. `work` must not throw.
template <class Work>
void for_each_part(std::size_t parts, std::uint64_t size, const Work& work) {
    if (parts == 1) {
        do_part<Work>(&work, 0, {0, size});
    } else {
        run_parts(parts, size, {&work, do_part<Work>});
    }
}

/// Adds in a call of its own, which the optimiser cannot move past a change of floating-point mode.
template <class Result>
[[gnu::noinline]] void add_apart(Result& total, const Result& more) {
    asm volatile("" ::: "memory");
    total += more;
}

/// Returns the sum of `work(part)`. The parts are added in order, so the same call always rounds
/// in the same way. It allocates nothing.
template <class Result, class Work>
Result sum_over_parts(std::size_t parts, std::uint64_t size, const Work& work) {
    if (parts == 1) {
        return call_apart(work, interval{0, size});
    }
    Result total{};
    const callers_mode_scope starting_threads;
#ifdef _OPENMP
#pragma omp parallel for ordered num_threads(static_cast<int>(parts)) schedule(static, 1)
#endif
    for (std::size_t index = 0; index < parts; ++index) {
        const standard_mode_scope scope;
        const Result sum = call_apart(work, part_of(index, parts, size));
#ifdef _OPENMP
#pragma omp ordered
#endif
        add_apart(total, sum);
    }
    return total;
}

/// The sum of `work(run, position)` over runs of at most `longest` elements.
template <class Result, class T, class Work>
Result sum_over_runs(simd exec, const strided<T>& x, std::size_t longest, const Work& work) {
    return sum_over_parts<Result>(count_parts(exec, x.size()), x.size(), [&](interval part) {
        Result sum{};
        for_each_run(x, part, longest, [&](std::span<const T> run, std::uint64_t position) {
            sum += work(run, position);
        });
        return sum;
    });
}

}  // namespace assay::detail::inline ASSAY_TARGET
