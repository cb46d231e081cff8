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

/// Streaming, per-channel, 16-bit and two-tensor passes, each beside a plain read of as many bytes.
void time_other_passes(const floats& x, double read) {
    assay::streaming_histogram<float> stream{2048};
    print_row("streaming histogram", time_of([&] { stream.add(gpu, x); }), "plain read", read,
              0.35);
    for (const int axis : {0, 1}) {
        const auto matrix = assay::device_view(
            x.data(), {axis == 0 ? 512 : large / 512, axis == 0 ? large / 512 : 512});
        std::vector channels(512, assay::histogram<float>{256, -4, 4});
        print_row(axis == 0 ? "512 channels, leading axis" : "512 channels, trailing axis",
                  time_of([&] { assay::add_per_channel(gpu, channels, matrix, axis); }),
                  "plain read", read, 0.5);
    }
    const auto halves = assay::uniform<assay::bfloat16>(gpu, {2 * large}, {.low = -4, .high = 4});
    assay::histogram<assay::bfloat16> h{2048, -4, 4};
    print_row("bfloat16 histogram", time_of([&] { h.add(gpu, halves); }), "plain read", read, 0.7);
    print_row("bfloat16 `summarize`", time_of([&] { return assay::summarize(gpu, halves); }),
              "plain read", read, 0.7);
    const auto half_of = [&](std::size_t start) {
        return assay::device_view(x.data() + start, {large / 2});
    };
    print_row("`compare`",
              time_of([&] { return assay::compare(gpu, half_of(0), half_of(large / 2)); }),
              "plain read", read, 0.7);
}

/// Each of 200 steps reads and writes its tensor of 2^24 floats ten times.
void time_pipeline(floats& x) {
    constexpr std::size_t size = 1 << 24;
    const auto run = [&](auto&& probe) {
        for (std::size_t step = 0; step < 200; ++step) {
            const auto y = assay::device_view(x.data() + step % 16 * size, {size});
            for (int pass = 0; pass < 10; ++pass) {
                zero_negatives<<<size / 256, 256>>>(y.data().get());
            }
            probe("step", y);
        }
    };
    const double bare = time_of([&] { run([](const char*, const auto&) {}); });
    assay::deferred_guard guard;
    const double watched = time_of([&] {
        assay::deferred_recorder recorder;
        run(assay::probe{gpu, guard, recorder});
        guard.check();
        return recorder.trace().size();
    });
    print_row("200 steps with both deferred monitors", watched, "without them", bare, 1 / 1.1);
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
    time_other_passes(x, read);
    zero_negatives<<<large / 256, 256>>>(x.data().get());
    time_histograms(x, "half zero", read);
    time_gathering();
    time_pipeline(x);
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
