#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include <assay/backend/simd/target.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/text.hpp>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace assay {
namespace detail::inline ASSAY_TARGET {

inline constexpr int most_threads = 4096;

/// The threads that a request gets: one without OpenMP, or where OpenMP would not nest further.
inline int threads_granted(integer<int> requested) {
    [[maybe_unused]] const int threads = requested.within("simd", "threads", 0, most_threads);
#ifdef _OPENMP
    if (threads != 1 && omp_get_active_level() < omp_get_max_active_levels()) {
        return std::min(threads == 0 ? omp_get_max_threads() : threads, omp_get_thread_limit());
    }
#endif
    return 1;
}

}  // namespace detail::inline ASSAY_TARGET

inline namespace ASSAY_TARGET {

/// xsimd kernels, for the instruction set that the compiler's flags allow.
struct simd {
    /// OpenMP threads, at most 4096; 0 means all. Small inputs use fewer.
    integer<int> threads = 1;

    /// What will really run, such as "simd (avx512bw, 2 threads)".
    [[nodiscard]] std::string name() const {
        const auto granted = static_cast<std::uint64_t>(detail::threads_granted(threads));
        return detail::joined("simd (", detail::arch::name(), ", ",
                              detail::counted(granted, "thread"), ")");
    }
};

}  // namespace ASSAY_TARGET

template <>
inline constexpr bool detail::is_backend<simd> = true;

}  // namespace assay
