#pragma once

// Splits a tensor's positions among threads. A part is the interval of them that one thread takes.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include <assay/backend/simd/function_ref.hpp>
#include <assay/backend/simd/tag.hpp>
#include <assay/backend/simd/tuning.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/runs.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The number of parts for `size` elements: one for each thread, or fewer if a part would have less
/// than `least` elements, but at least one.
[[gnu::noinline]] inline std::size_t count_parts(simd exec, std::uint64_t size,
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

/// Calls `work(index, part)` for each part of [0, size), in parallel. Other threads run it in the
/// standard floating-point mode. `work` must not throw.
[[gnu::noinline]] inline void for_each_part(std::size_t parts, std::uint64_t size,
                                            function_ref<void(std::size_t, interval)> work) {
    if (parts == 1) {
        work(0, {0, size});
        return;
    }
    const callers_mode_scope starting_threads;
#ifdef _OPENMP
#pragma omp parallel for num_threads(static_cast<int>(parts)) schedule(static)
#endif
    for (std::size_t index = 0; index < parts; ++index) {
        in_standard_mode([&] { work(index, part_of(index, parts, size)); });
    }
}

/// Adds the `Result` at `more` to the one at `total`.
template <class Result>
[[gnu::noinline]] void add_result(void* total, const void* more) {
    *static_cast<Result*>(total) += *static_cast<const Result*>(more);
}

/// A sum of any type that has `+=`, and how to add to it.
class any_sum {
public:
    /// Refers to `total`, which must still be the sum of nothing.
    template <class Result>
    explicit any_sum(Result& total)
        : total_{&total}, size_{sizeof total}, add_{add_result<Result>} {
        static_assert(std::is_trivially_copyable_v<Result> && sizeof total <= sizeof(storage));
    }

    /// Calls `work(sum, part)` for each part of [0, size), which adds that part's result to `sum`.
    /// The parts run in parallel but are added in order, so the same call always rounds alike. It
    /// allocates nothing, and `work` must not throw.
    [[gnu::noinline]] void add_parts(std::size_t parts, std::uint64_t size,
                                     function_ref<void(void*, interval)> work) const {
        if (parts == 1) {
            work(total_, {0, size});
            return;
        }
        storage empty{};
        std::memcpy(&empty, total_, size_);
        const callers_mode_scope starting_threads;
#ifdef _OPENMP
#pragma omp parallel for ordered num_threads(static_cast<int>(parts)) schedule(static, 1)
#endif
        for (std::size_t index = 0; index < parts; ++index) {
            storage sum = empty;
            in_standard_mode([&] { work(&sum, part_of(index, parts, size)); });
#ifdef _OPENMP
#pragma omp ordered
#endif
            in_standard_mode([&] { add_(total_, &sum); });
        }
    }

private:
    struct alignas(16) storage : std::array<std::byte, 192> {};

    void* total_;
    std::size_t size_;
    void (*add_)(void*, const void*);
};

/// Returns the sum of `work(part)` over the parts of [0, size), as `any_sum::add_parts` describes.
template <class Result, class Work>
Result sum_over_parts(std::size_t parts, std::uint64_t size, const Work& work) {
    Result total{};
    any_sum{total}.add_parts(
        parts, size, [&](void* sum, interval part) { *static_cast<Result*>(sum) += work(part); });
    return total;
}

/// `add(sum, values, size, position)` adds the result for a run to `sum`. A run is `size`
/// contiguous elements, and `position` is the row-major position of its first.
using run_adder = function_ref<void(void*, const void*, std::size_t, std::uint64_t)>;

/// Returns the callable for a `run_adder` that adds `work(run, position)`.
template <class Result, class T, class Work>
auto adder_of(const Work& work) {
    return [work](void* sum, const void* values, std::size_t size, std::uint64_t position) {
        const Result more = work(std::span{static_cast<const T*>(values), size}, position);
        add_result<Result>(sum, &more);
    };
}

/// Adds the elements `part` of `x` to `sum`, in runs of at most `longest`.
template <std::size_t size>
[[gnu::noinline]] void add_runs(const strided_bytes<size>& x, interval part, std::size_t longest,
                                run_adder add, void* sum) {
    run_reader<element_bytes<size>> reader{x, part, longest};
    for (auto run = reader.next(); !run.empty(); run = reader.next()) {
        add(sum, run.data(), run.size(), reader.position());
    }
}

/// Adds all of `x` to `total`, in parallel.
template <std::size_t size>
[[gnu::noinline]] void add_all_runs(simd exec, const strided_bytes<size>& x, std::size_t longest,
                                    run_adder add, const any_sum& total) {
    total.add_parts(count_parts(exec, x.size()), x.size(),
                    [&](void* sum, interval part) { add_runs(x, part, longest, add, sum); });
}

/// Returns the sum of `work(run, position)` over all of `x`, in parallel. A run has at most
/// `longest` elements. Only `work` itself is compiled for the element type.
template <class Result, class T, class Work>
Result sum_over_runs(simd exec, const strided<T>& x, std::size_t longest, const Work& work) {
    if (x.is_contiguous() && x.size() - 1 < longest && count_parts(exec, x.size()) == 1) {
        return work(std::span{x.data(), x.size()}, 0);
    }
    Result total{};
    add_all_runs(exec, as_bytes(x), longest, adder_of<Result, T>(work), any_sum{total});
    return total;
}

}  // namespace assay::detail::inline ASSAY_TARGET
