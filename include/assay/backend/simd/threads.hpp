#pragma once

// Splits a tensor's positions among threads. A part is the interval of them that one thread takes.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <assay/backend/simd/tag.hpp>
#include <assay/backend/simd/tuning.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/runs.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The number of parts for `size` elements: one for each thread, or fewer if a part would have less
/// than `least` elements, but at least one.
inline std::size_t count_parts(simd exec, std::uint64_t size,
                               std::uint64_t least = tuning::least_per_thread) {
    const auto threads = static_cast<std::uint64_t>(threads_granted(exec.threads));
    return threads == 1 ? 1 : std::clamp<std::uint64_t>(size / least, 1, threads);
}

/// Part `index` of [0, size), when that is split into nearly equal `parts`. Large parts start at
/// multiples of 64 elements, so that they consist of whole cache lines and vectors.
inline interval part_of(std::size_t index, std::size_t parts, std::uint64_t size) {
    const std::uint64_t granule = size / parts >= 1024 ? 64 : 1;
    const auto start = [=](std::size_t i) {
        return static_cast<std::uint64_t>(uint128{size} * i / parts) / granule * granule;
    };
    return {start(index), index + 1 == parts ? size : start(index + 1)};
}

/// A type-erased reference to a callable `work(index, part)`.
struct part_work {
    const void* work;
    void (*call)(const void* work, std::size_t index, interval part);
};

/// Runs the parts on OpenMP's threads, each in the standard floating-point mode. It is not a
/// template, so the parallel region is compiled once for all callers of `for_each_part`.
[[gnu::noinline]] inline void run_parts(std::size_t parts, std::uint64_t size, part_work work) {
    const callers_mode_scope starting_threads;
#ifdef _OPENMP
#pragma omp parallel for num_threads(static_cast<int>(parts)) schedule(static)
#endif
    for (std::size_t index = 0; index < parts; ++index) {
        in_standard_mode([&] { work.call(work.work, index, part_of(index, parts, size)); });
    }
}

/// Calls the `Work` at `work`. It is never inlined, so the serial and parallel paths share one
/// compiled copy of the work.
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

/// Adds `more` to `total` in a separate call, which the optimiser cannot move past a change of
/// floating-point mode.
template <class Result>
[[gnu::noinline]] void add_noinline(Result& total, const Result& more) {
    asm volatile("" ::: "memory");
    total += more;
}

/// Returns the sum of `work(part)`, which must not throw, over the parts of [0, size). They run in
/// parallel but are added in order, so the same call always rounds alike. It allocates nothing.
template <class Result, class Work>
Result sum_over_parts(std::size_t parts, std::uint64_t size, const Work& work) {
    if (parts == 1) {
        return call_noinline(work, interval{0, size});
    }
    Result total{};
    const callers_mode_scope starting_threads;
#ifdef _OPENMP
#pragma omp parallel for ordered num_threads(static_cast<int>(parts)) schedule(static, 1)
#endif
    for (std::size_t index = 0; index < parts; ++index) {
        const standard_mode_scope scope;
        const Result sum = call_noinline(work, part_of(index, parts, size));
#ifdef _OPENMP
#pragma omp ordered
#endif
        add_noinline(total, sum);
    }
    return total;
}

/// Returns the sum of `work(run, position)` over all of `x`, in parallel. A run is a contiguous
/// span of at most `longest` elements, and `position` is the row-major position of its first.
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
