// The kernels of the dispatch backend for every processor of the architecture.

#include "shared.hpp"

#define xsimd assay_xsimd_baseline
#define ASSAY_TARGET dispatch_baseline
#ifdef __x86_64__
#define ASSAY_X86_BITS 128
#else
#define ASSAY_X86_BITS 0
#endif

#include "make_table.hpp"

constinit const assay::detail::kernel_table assay::detail::baseline_kernels = make_table();
