// The device backend beside cuRAND and CUB, on 2^28 floats. assay's times include its checks, its
// scratch memory and the copy of the result to the host; the peers' leave results on the device.

#include <cstdio>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_memcpy.cuh>
#include <exception>
#include <stdexcept>
#include <vector>

#include <curand.h>

#include "../gathering_workloads.hpp"
#include "timing.cuh"

namespace {

using bench::check, bench::large, bench::print_row, bench::time_of, bench::time_of_cub;
using floats = assay::device_tensor<float>;

constexpr assay::device gpu{};

/// The least that any pass can cost.
__global__ void read_all(const uint4* values, std::size_t count, unsigned* seen) {
    unsigned any = 0;
#pragma unroll 4
    for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
         i += gridDim.x * blockDim.x) {
        const uint4 words = values[i];
        any ^= words.x ^ words.y ^ words.z ^ words.w;
    }
    if (any == 0x12345678) {
        *seen = any;
    }
}

__global__ void zero_negatives(float* values) {
    float& value = values[std::size_t{blockIdx.x} * blockDim.x + threadIdx.x];
    value = fmaxf(value, 0);
}

void check(curandStatus_t status) {
    if (status != CURAND_STATUS_SUCCESS) {
        throw std::runtime_error{"cuRAND failed"};
    }
}

void time_sampling(floats& x, curandGenerator_t philox) {
    const double own = time_of([&] { assay::fill_uniform(gpu, x, {.low = -5, .high = 10}); });
    print_row("uniform", own, "cuRAND's Philox",
              time_of([&] { check(curandGenerateUniform(philox, x.data().get(), large)); }), 1);
    print_row("uniform", own, "`cudaMemset`",
              time_of([&] { check(cudaMemsetAsync(x.data().get(), 0, 4 * large)); }), 0.8);
}

void time_histograms(const floats& x, const char* data, double read) {
    for (const int bins : {256, 2048}) {
        assay::histogram<float> h{bins, -4, 4};
        assay::device_tensor<unsigned> counts{{bins}};
        const double own = time_of([&] { h.add(gpu, x); });
        const double cub = time_of_cub([&](void* scratch, std::size_t& bytes) {
            return cub::DeviceHistogram::HistogramEven(scratch, bytes, x.data().get(),
                                                       counts.data().get(), bins + 1, -4.0F, 4.0F,
                                                       static_cast<int>(large));
        });
        const std::string work = assay::detail::joined(bins, " bins, ", data);
        print_row(work.c_str(), own, "CUB", cub, bins == 256 ? 1 : 2);
        print_row(work.c_str(), own, "plain read", read, 0.7);
    }
}

/// CUB is spared the checks and the sums: it gets its addresses ready made.
void time_gathering() {
    const bench::ragged_batch batch{{.examples = 1 << 18}};
    const floats data = assay::to_device(batch.data);
    const auto ranges = assay::to_device(
        assay::view(batch.ranges.data(), {batch.examples, batch.lengths.size(), 2}));
    auto out = assay::gather_ranges(gpu, data, ranges);
    std::vector<const void*> sources;
    std::vector<void*> targets;
    std::vector<unsigned> sizes;
    for (std::size_t i = 0, written = 0; i < batch.ranges.size();
         i += 2, written += sizes.back() / 4) {
        sources.push_back(data.data().get() + batch.ranges[i]);
        targets.push_back(out.values.data().get() + written);
        sizes.push_back(4 * static_cast<unsigned>(batch.ranges[i + 1]));
    }
    const auto from = assay::to_device(sources);
    const auto to = assay::to_device(targets);
    const auto bytes_each = assay::to_device(sizes);
    const double cub = time_of_cub([&](void* scratch, std::size_t& bytes) {
        return cub::DeviceMemcpy::Batched(scratch, bytes, from.data().get(), to.data().get(),
                                          bytes_each.data().get(),
                                          static_cast<std::int64_t>(sizes.size()));
    });
    print_row("gather of 2^23 short ranges", time_of([&] {
                  return assay::gather_ranges_into(gpu, out.values, out.lengths, data, ranges);
              }),
              "CUB", cub, 2);
}

void time_all() {
    std::printf("%s\n\n", gpu.name().c_str());
    bench::print_heading();
    floats x{{large}};
    curandGenerator_t philox = nullptr;
    check(curandCreateGenerator(&philox, CURAND_RNG_PSEUDO_PHILOX4_32_10));
    time_sampling(x, philox);
    check(curandGenerateNormal(philox, x.data().get(), large, 0, 1));
    check(curandDestroyGenerator(philox));

    assay::device_tensor<unsigned> seen{{1}};
    const double read = time_of([&] {
        read_all<<<8192, 256>>>(reinterpret_cast<const uint4*>(x.data().get()), large / 4,
                                seen.data().get());
    });
    print_row("`first_nonfinite`", time_of([&] { return assay::first_nonfinite(gpu, x); }),
              "plain read", read, 0.7);
    print_row("`summarize`", time_of([&] { return assay::summarize(gpu, x); }), "plain read", read,
              0.7);
    print_row("`digest`", time_of([&] { return assay::digest(gpu, x); }), "plain read", read, 0.7);
    time_histograms(x, "normal", read);
    zero_negatives<<<large / 256, 256>>>(x.data().get());
    time_histograms(x, "half zero", read);
    time_gathering();
}

}  // namespace

int main() try {
    if (!assay::device::available()) {
        return 77;  // the status of a skip
    }
    time_all();
} catch (const std::exception& cause) {
    std::fprintf(stderr, "%s\n", cause.what());
    return 1;
}
