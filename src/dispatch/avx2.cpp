// The kernels of the dispatch backend for processors with AVX2.

#include "shared.hpp"

#ifdef __x86_64__

#define xsimd assay_xsimd_avx2
#define ASSAY_TARGET dispatch_avx2
#define ASSAY_FEATURES "avx2,fma,f16c,bmi,bmi2,popcnt"
#define ASSAY_X86_BITS 256
#include "avx2_macros.hpp"

ASSAY_PUSH_TARGET(ASSAY_FEATURES)
#include "make_table.hpp"
ASSAY_POP_TARGET

constinit const assay::detail::kernel_table assay::detail::avx2_kernels = make_table();

#endif
