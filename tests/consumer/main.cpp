#include <iostream>
#include <vector>

#include <assay/assay.hpp>

#if defined(__AVX__) || defined(__OPTIMIZE__) || defined(NDEBUG) || defined(XTENSOR_USE_XSIMD)
#error "assay::assay leaked a flag"
#endif

std::string native_backend();
std::uint64_t native_digest(std::span<const float> x);

int main() {
    const std::vector<float> x(100, 1);
    std::cout << assay::simd{}.name() << " beside " << native_backend() << '\n';
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && assay::simd{}.name() == native_backend()) {
        return 1;
    }
#endif
    return assay::digest(assay::simd{}, x) == native_digest(x) ? 0 : 1;
}
