#include <limits>
#include <string>

#include <thrust/replace.h>

#include "timing.cuh"

namespace bench {
namespace {

struct is_negative {
    __device__ bool operator()(float x) const { return x < 0; }
};

/// The targets of the first three passes are for floats, and are multiplied by `has_targets`.
template <class T>
void time_passes(const std::string& type, double has_targets) {
    const auto x = assay::normal<T>(gpu, {16384, 16384}, {.seed = 1});
    const auto y = assay::normal<float>(gpu, {16384, 16384}, {.seed = 2});
    const auto turned = assay::device_view(x.data(), {16384, 16384}, {1, 16384});
    print_row("`first_nonfinite`, " + type, time_of([&] { return assay::first_nonfinite(gpu, x); }),
              265 * has_targets);
    print_row("`summarize`, " + type, time_of([&] { return assay::summarize(gpu, x); }),
              290 * has_targets);
    print_row("`quantiles`, the median of " + type,
              time_of([&] { return assay::quantiles(gpu, x, {0.5}); }));
    const double digest = time_of([&] { return assay::digest(gpu, x); });
    print_row("`digest`, " + type, digest, 300 * has_targets);
    print_row("`digest`, transposed " + type, time_of([&] { return assay::digest(gpu, turned); }),
              1.5 * digest);
    const double compare = time_of([&] { return assay::compare(gpu, y, x); });
    print_row("`compare`, floats with " + type, compare);
    print_row("`compare`, floats with transposed " + type,
              time_of([&] { return assay::compare(gpu, y, turned); }), 1.5 * compare);
}

}  // namespace

void time_summaries() {
    time_passes<float>("floats", 1);
    time_passes<assay::bfloat16>("bfloat16", 0);
    auto x = assay::normal<float>(gpu, {large});
    for (const int power : {10, 20, 24}) {
        const auto part = assay::device_view(x.data(), {1 << power});
        print_row("`summarize`, 2^" + std::to_string(power) + " floats",
                  time_of([&] { return assay::summarize(gpu, part); }, 101),
                  power == 10 ? 15 : no_target);
    }
    thrust::replace_if(x.data(), x.data() + large, is_negative{},
                       -std::numeric_limits<float>::infinity());
    print_row("`summarize`, floats, half of them -inf",
              time_of([&] { return assay::summarize(gpu, x); }));
}

}  // namespace bench
