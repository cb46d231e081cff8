// Times the device backend beside its peers, and prints a Markdown table. The first argument is the
// output of torch_times.py, and any further ones name the suites to run.

#include <algorithm>
#include <cstdio>
#include <exception>
#include <fstream>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "timing.cuh"

namespace bench {
namespace {

/// For each kind of work, the name of PyTorch's function and its time.
std::map<std::string, std::pair<std::string, double>> torch_times;

void read_torch_times(const char* path) {
    std::ifstream file{path};
    for (std::string work, function, time; std::getline(file, work, '\t') &&
                                           std::getline(file, function, '\t') &&
                                           std::getline(file, time);) {
        torch_times[work] = {function, std::stod(time)};
    }
}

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

__global__ void relu(float* values) {
    float& value = values[std::size_t{blockIdx.x} * blockDim.x + threadIdx.x];
    value = fmaxf(value, 0);
}

/// Prints the least that a pass over memory, or any call at all, can take.
void print_floors() {
    auto x = assay::uniform<float>(gpu, {large});
    assay::device_tensor<unsigned> seen{{1}};
    const auto read = [&](unsigned blocks, std::size_t floats) {
        return time_of([&] {
            read_all<<<blocks, 256>>>(reinterpret_cast<const uint4*>(x.data().get()), floats / 4,
                                      seen.data().get());
        });
    };
    std::printf("A plain read of 2^28 floats takes %.0f, and one of 1024 takes %.1f.\n",
                read(8192, large), read(1, 1024));
    std::printf("A `cudaMemset` of 2^28 floats takes %.0f.\n\n",
                time_of([&] { check(cudaMemsetAsync(x.data().get(), 0, 4 * large)); }));
}

}  // namespace

void zero_negatives(float* values, std::size_t size) {
    relu<<<static_cast<unsigned>(size / 256), 256>>>(values);
}

void print_row(const std::string& work, double time, double target,
               std::initializer_list<peer> peers) {
    std::vector<peer> all{peers};
    if (const auto found = torch_times.find(work); found != torch_times.end()) {
        all.push_back({found->second.first.c_str(), found->second.second});
    }
    std::printf("| %s | %.*f | ", work.c_str(), time < 100 ? 1 : 0, time);
    if (target != no_target) {
        std::printf("%.0f, %s", target, time <= target ? "met" : "**short**");
    }
    std::printf(" |");
    for (const peer& each : all) {
        std::printf(" %s %.0f%s", each.name, each.time, &each == &all.back() ? "" : ";");
    }
    std::printf(" |\n");
    std::fflush(stdout);
}

}  // namespace bench

int main(int argc, char** argv) try {
    if (!assay::device::available()) {
        return 77;  // the status of a skip
    }
    if (argc > 1) {
        bench::read_torch_times(argv[1]);
    }
    std::printf("%s. Times are in microseconds, and the targets are for an H200.\n%s",
                assay::device::name().c_str(),
                bench::torch_times.empty() ? "PyTorch was not timed.\n" : "");
    bench::print_floors();
    std::printf("| Work | assay | Target | Peers |\n| --- | --- | --- | --- |\n");
    const std::span wanted{argv + std::min(argc, 2), argv + argc};
    for (const auto& [name, suite] :
         {std::pair<std::string_view, void (*)()>{"sampling", bench::time_sampling},
          {"summaries", bench::time_summaries},
          {"histograms", bench::time_histograms},
          {"channels", bench::time_channels},
          {"points", bench::time_points},
          {"gathers", bench::time_gathers},
          {"monitors", bench::time_monitors}}) {
        if (wanted.empty() || std::ranges::count(wanted, name) > 0) {
            suite();
        }
    }
} catch (const std::exception& cause) {
    std::fprintf(stderr, "%s\n", cause.what());
    return 1;
}
