// The kernels of the dispatch backend for processors with AVX-512.

#include "shared.hpp"

#ifdef __x86_64__

#define xsimd assay_xsimd_avx512
#define ASSAY_TARGET dispatch_avx512
#define ASSAY_FEATURES "avx2,fma,f16c,bmi,bmi2,popcnt,avx512f,avx512bw,avx512cd,avx512dq,avx512vl"
#define ASSAY_X86_BITS 512
// NOLINTBEGIN(bugprone-reserved-identifier): see avx2_macros.hpp
#define __AVX512F__ 1
#define __AVX512BW__ 1
#define __AVX512CD__ 1
#define __AVX512DQ__ 1
#define __AVX512VL__ 1
// NOLINTEND(bugprone-reserved-identifier)
#include "avx2_macros.hpp"

ASSAY_PUSH_TARGET(ASSAY_FEATURES)
#include "make_table.hpp"
ASSAY_POP_TARGET

constinit const assay::detail::kernel_table assay::detail::avx512_kernels = make_table();

#endif
