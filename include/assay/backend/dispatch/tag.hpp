#pragma once

// Defines `dispatch`, the tag of the backend that chooses its instruction set at run time.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include <assay/backend/dispatch/table.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/text.hpp>

namespace assay {

/// The instruction sets among which `dispatch` chooses, from the narrowest to the widest.
enum class isa : std::uint8_t {
    /// What every processor of the architecture has: SSE2 on x86-64, and NEON on aarch64.
    baseline,
    /// AVX2, with FMA, F16C, BMI1 and BMI2.
    avx2,
    /// All of those, and AVX-512 with its BW, CD, DQ and VL parts.
    avx512
};

namespace detail {

/// Returns the widest instruction set that both the processor and the operating system support.
inline isa detect_isa() {
#ifdef __x86_64__
    __builtin_cpu_init();  // this may run before the constructor that would call it
    // F16C is not asked for, since Clang before 19 cannot, and every processor with AVX2 has it.
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2") ||
        !__builtin_cpu_supports("popcnt")) {
        return isa::baseline;
    }
    const bool has_avx512 =
        __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl");
    return has_avx512 ? isa::avx512 : isa::avx2;
#else
    return isa::baseline;
#endif
}

/// Returns the widest instruction set up to `limit` that this processor runs.
inline isa chosen_isa(isa limit) {
    static const isa widest = detect_isa();
    return std::min(limit, widest);
}

inline const kernel_table& kernels_of([[maybe_unused]] isa chosen) {
#ifdef __x86_64__
    if (chosen != isa::baseline) {
        return chosen == isa::avx2 ? avx2_kernels : avx512_kernels;
    }
#endif
    return baseline_kernels;
}

}  // namespace detail

/// The backend that runs the kernels of `simd` with the widest instruction set that the processor
/// has, whatever flags the program was compiled with. Pass it as the first argument of an
/// algorithm. Its results have the same bits as those of `scalar`, except for a summary's mean and
/// standard deviation.
///
/// Link the CMake target `assay::dispatch`, or compile the files in `share/assay/dispatch/`.
struct dispatch {
    /// The most threads to use, from 0 to 4096; 0 means as many as OpenMP offers. Small inputs use
    /// fewer. With any other value, calls throw `assay::error`.
    integer<int> threads = 1;
    /// The widest instruction set to use. A processor that lacks it uses the widest that it has.
    isa limit = isa::avx512;

    /// Names the instruction set and the number of threads that calls will get, such as "dispatch
    /// (avx2, 1 thread)". Throws `assay::error` if `threads` is out of range.
    [[nodiscard]] std::string name() const {
        constexpr std::array names{"baseline", "avx2", "avx512"};
        const isa chosen = detail::chosen_isa(limit);
        const int granted = detail::kernels_of(chosen).threads_granted(
            threads.within("dispatch", "threads", 0, detail::most_threads));
        return detail::joined("dispatch (", names[static_cast<std::size_t>(chosen)], ", ",
                              detail::counted(static_cast<std::uint64_t>(granted), "thread"), ")");
    }
};

namespace detail {

template <>
inline constexpr bool is_backend<dispatch> = true;
template <>
inline constexpr bool takes_even_bins<dispatch> = true;

/// Calls `kernel`, which is a member of a group of kernels, in the table that `exec` selects.
template <class Group, class Kernel, class... Arguments>
auto call_kernel(const dispatch& exec, Kernel Group::* kernel, const Arguments&... arguments) {
    const int threads = exec.threads.within("dispatch", "threads", 0, most_threads);
    const Group& group = kernels_of(chosen_isa(exec.limit));
    const aliasing_barrier barrier;
    return (group.*kernel)(threads, arguments...);
}

}  // namespace detail
}  // namespace assay
