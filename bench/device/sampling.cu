#include <stdexcept>
#include <string>

#include <curand.h>

#include "timing.cuh"

namespace bench {
namespace {

/// Times `generate(generator, values)` with cuRAND's Philox.
template <class Generate>
double time_of_curand(const Generate& generate) {
    const auto check_status = [](curandStatus_t status) {
        if (status != CURAND_STATUS_SUCCESS) {
            throw std::runtime_error{"cuRAND failed"};
        }
    };
    assay::device_tensor<float> x{{large}};
    curandGenerator_t philox = nullptr;
    check_status(curandCreateGenerator(&philox, CURAND_RNG_PSEUDO_PHILOX4_32_10));
    const double time = time_of([&] { check_status(generate(philox, x.data().get())); });
    check_status(curandDestroyGenerator(philox));
    return time;
}

template <class T>
double time_of_uniform() {
    assay::device_tensor<T> x{{large}};
    return time_of([&] { assay::fill_uniform(gpu, x, {.low = -5, .high = 10}); });
}

template <class T>
double time_of_normal(const assay::normal_options& options = {}) {
    assay::device_tensor<T> x{{65536, 4096}};
    return time_of([&] { assay::fill_normal(gpu, x, options); });
}

}  // namespace

void time_sampling() {
    print_row("Uniform floats", time_of_uniform<float>(), 295,
              {{"cuRAND", time_of_curand([](curandGenerator_t philox, float* x) {
                    return curandGenerateUniform(philox, x, large);
                })}});
    print_row("Uniform bfloat16", time_of_uniform<assay::bfloat16>(), 450);
    print_row("Uniform doubles", time_of_uniform<double>());
    assay::device_tensor<int> ids{{large}};
    print_row("Uniform int32",
              time_of([&] { assay::fill_uniform_int(gpu, ids, {.low = 0, .high = 50256}); }));
    print_row("Normal floats", time_of_normal<float>(), 750,
              {{"cuRAND", time_of_curand([](curandGenerator_t philox, float* x) {
                    return curandGenerateNormal(philox, x, large, 0, 1);
                })}});
    print_row("Normal bfloat16", time_of_normal<assay::bfloat16>(), 750);
    print_row("Normal doubles", time_of_normal<double>());
    print_row("Truncated normal floats",
              time_of_normal<float>({.stddev = 0.02, .low = -0.04, .high = 0.04}));
    print_row("Normal floats in a far tail", time_of_normal<float>({.low = 12}));
    print_row("A permutation, int32", time_of([&] { assay::fill_permutation(gpu, ids, large); }));
    assay::device_tensor<bool> mask{{large}};
    print_row("A mask of bools", time_of([&] { assay::fill_bernoulli(gpu, mask, {.p = 0.9}); }));
    print_row("Normal floats, a shard of columns",
              time_of_normal<float>({.shard = {.whole = {65536, 16384}, .start = {0, 4096}}}));
}

}  // namespace bench
