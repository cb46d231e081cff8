#include <iostream>

#include "work.hpp"

#if defined(__AVX__) || defined(__OPTIMIZE__) || defined(NDEBUG) || defined(XTENSOR_USE_XSIMD)
#error "assay::assay leaked a flag"
#endif

int main() try {
    const outcome plain = work_on(assay::simd{});
    const outcome native = native_outcome();
    std::cout << plain.backend << " beside " << native.backend << '\n';
#if defined(__x86_64__)
    if (!plain.backend.starts_with("simd (sse2") ||
        (__builtin_cpu_supports("avx2") &&
         (plain.backend == native.backend || plain.kernel == native.kernel))) {
        return 1;
    }
#endif
    return plain.digest == native.digest ? 0 : 1;
} catch (const std::exception&) {
    return 1;
}
