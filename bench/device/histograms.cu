#include <cmath>
#include <cub/device/device_histogram.cuh>
#include <string>
#include <utility>
#include <vector>

#include "timing.cuh"

namespace bench {
namespace {

using floats = assay::device_tensor<float>;

template <class Histogram, class X>
double time_of_adding(Histogram h, const X& x, std::size_t calls = 21) {
    return time_of([&] { h.add(gpu, x); }, calls);
}

void time_linear(const floats& x, int bins, const std::string& data, double target) {
    const std::string work = std::to_string(bins) + " bins" + data;
    const double own = time_of_adding(assay::histogram<float>{bins, -4, 4}, x);
    if (bins > 2048) {  // CUB then takes a hundredth of a second or more
        print_row(work, own, target);
        return;
    }
    assay::device_tensor<unsigned> counts{{bins}};
    print_row(work, own, target, {{"CUB", time_of_cub([&](void* scratch, std::size_t& bytes) {
                                       return cub::DeviceHistogram::HistogramEven(
                                           scratch, bytes, x.data().get(), counts.data().get(),
                                           bins + 1, -4.0F, 4.0F, static_cast<int>(large));
                                   })}});
}

}  // namespace

void time_histograms() {
    floats x = assay::normal<float>(gpu, {large}, {.seed = 1});
    for (const auto& [bins, target] : {std::pair{256, 275.0},
                                       {2048, 300},
                                       {8192, no_target},
                                       {16384, 320},
                                       {65536, 600},
                                       {1 << 18, no_target},
                                       {1 << 20, no_target}}) {
        time_linear(x, bins, "", target);
    }
    print_row("2048 logarithmic bins",
              time_of_adding(
                  assay::histogram<float, assay::logarithmic>{2048, 1e-6, 10, {.abs = true}}, x));
    std::vector<double> edges;
    for (int i = -128; i <= 128; ++i) {
        edges.push_back(i * std::abs(i) / 4096.0);
    }
    print_row("256 listed bins",
              time_of_adding(assay::histogram<float, assay::irregular>{edges}, x));
    print_row("Self-binning",
              time_of([&] { return assay::self_binning_histogram(gpu, {.bins = 2048}, x); }));
    print_row("Streaming", time_of_adding(assay::streaming_histogram<float>{2048}, x), 330);
    print_row("Streaming, logarithmic",
              time_of_adding(
                  assay::streaming_histogram<float, assay::logarithmic>{2048, {.abs = true}}, x));
    const auto halves = assay::normal<assay::bfloat16>(gpu, {large});
    print_row("2048 bins, bfloat16",
              time_of_adding(assay::histogram<assay::bfloat16>{2048, -4, 4}, halves));
    print_row("Streaming, bfloat16",
              time_of_adding(assay::streaming_histogram<assay::bfloat16>{2048}, halves));
    for (const int power : {10, 20, 24}) {
        print_row("2048 bins, 2^" + std::to_string(power) + " floats",
                  time_of_adding(assay::histogram<float>{2048, -4, 4},
                                 assay::device_view(x.data(), {1 << power}), 101),
                  power == 10 ? 25 : no_target);
    }
    zero_negatives(x.data().get(), large);
    for (const int bins : {256, 65536, 1 << 20}) {
        time_linear(x, bins, ", half zeros", no_target);
    }
    print_row("Streaming, half zeros", time_of_adding(assay::streaming_histogram<float>{2048}, x));
}

}  // namespace bench
