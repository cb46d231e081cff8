#pragma once

// Chooses the instruction set of the simd backend from the compiler's flags.
//
// ASSAY_TARGET names the inline namespace of the `simd` tag and its kernels. The name depends on
// the instruction set and on OpenMP, so files built with different flags never share a kernel.
// ASSAY_X86_BITS is the width of a vector on x86, and 0 on other processors. The dispatch backend
// sets both itself.

#ifndef ASSAY_TARGET

#if defined(__AVX512BW__) && defined(__AVX512DQ__)
#define ASSAY_ISA avx512bw
#define ASSAY_X86_BITS 512
#elif defined(__AVX2__) && defined(__FMA__)
#define ASSAY_ISA avx2_fma
#define ASSAY_X86_BITS 256
#elif defined(__AVX2__)
#define ASSAY_ISA avx2
#define ASSAY_X86_BITS 256
#elif defined(__SSE4_2__)
#define ASSAY_ISA sse4_2
#define ASSAY_X86_BITS 128
#elif defined(__SSE2__)
#define ASSAY_ISA sse2
#define ASSAY_X86_BITS 128
#else
#define ASSAY_ISA native
#define ASSAY_X86_BITS 0
#endif

#define ASSAY_PASTE_TOKENS(a, b) a##b
#define ASSAY_PASTE(a, b) ASSAY_PASTE_TOKENS(a, b)
#ifdef _OPENMP
#define ASSAY_TARGET ASSAY_PASTE(ASSAY_ISA, _openmp)
#else
#define ASSAY_TARGET ASSAY_PASTE(ASSAY_ISA, _serial)
#endif

#endif

#include <type_traits>

#include <xsimd/xsimd.hpp>

namespace assay::detail::inline ASSAY_TARGET {

// The kernels are mostly integer work, which AVX lacks without AVX2, and AVX-512 lacks in part
// without its BW and DQ extensions. Such processors use the next narrower instruction set.
#if ASSAY_X86_BITS == 512
using arch = xsimd::avx512bw;
#elif ASSAY_X86_BITS == 256 && defined(__FMA__)
using arch = xsimd::fma3<xsimd::avx2>;
#elif ASSAY_X86_BITS == 256
using arch = xsimd::avx2;
#elif defined(__SSE4_2__)
using arch = xsimd::sse4_2;
#elif defined(__SSE2__)
using arch = xsimd::sse2;
#else
using arch = xsimd::default_arch;
#endif

/// Whether a comparison gives one bit per lane in a mask register, and not a vector.
inline constexpr bool has_mask_registers = ASSAY_X86_BITS == 512;
/// Whether the minimum or maximum of 32-bit integers is one instruction. SSE2 needs four.
inline constexpr bool has_integer_min = !std::is_same_v<arch, xsimd::sse2>;

}  // namespace assay::detail::inline ASSAY_TARGET
