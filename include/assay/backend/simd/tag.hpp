#pragma once

// Defines `simd`, the tag that selects the vectorised host backend.

#include <algorithm>
#include <cstdint>
#include <string>

#include <assay/backend/simd/fork.hpp>
#include <assay/backend/simd/target.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/text.hpp>
#include <assay/rules/histogram/even_bins.hpp>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace assay {
namespace detail::inline ASSAY_TARGET {

/// The number of threads that a request for `requested` gets, where 0 asks for OpenMP's default. It
/// is 1 without OpenMP, where parallel regions may not nest further, and after a fork that left
/// threads behind. Throws `assay::error` unless `requested` is from 0 to `most_threads`.
inline int threads_granted(integer<int> requested) {
    [[maybe_unused]] const int threads = requested.within("simd", "threads", 0, most_threads);
#ifdef _OPENMP
    if (threads != 1 && !has_lost_threads && omp_get_active_level() < omp_get_max_active_levels()) {
        return std::min(threads == 0 ? omp_get_max_threads() : threads, omp_get_thread_limit());
    }
#endif
    return 1;
}

}  // namespace detail::inline ASSAY_TARGET

inline namespace ASSAY_TARGET {

/// The backend that runs vectorised kernels on the host. Pass it as the first argument of an
/// algorithm. Its results have the same bits as those of `scalar`, except for a summary's mean and
/// standard deviation.
///
/// The compiler's flags choose the instruction set, so build with `-march=native` or the like, or
/// use `dispatch`. More than one thread needs OpenMP.
struct simd {
    /// The most threads to use, from 0 to 4096; 0 means as many as OpenMP offers. Small inputs use
    /// fewer. With any other value, calls throw `assay::error`.
    integer<int> threads = 1;

    /// Names the instruction set and the number of threads that calls will get, such as "simd
    /// (avx512bw, 2 threads)". Throws `assay::error` if `threads` is out of range.
    [[nodiscard]] std::string name() const {
        const auto granted = static_cast<std::uint64_t>(detail::threads_granted(threads));
        return detail::joined("simd (", detail::arch::name(), ", ",
                              detail::counted(granted, "thread"), ")");
    }
};

}  // namespace ASSAY_TARGET

template <>
inline constexpr bool detail::is_backend<simd> = true;
template <>
inline constexpr bool detail::takes_even_bins<simd> = true;

}  // namespace assay
