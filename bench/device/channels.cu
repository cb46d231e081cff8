#include <string>
#include <vector>

#include "timing.cuh"

namespace bench {

void time_channels() {
    const auto x = assay::normal<assay::bfloat16>(gpu, {large}, {.seed = 1});
    const auto time_both = [&](const std::string& work, const assay::extents& shape, int axis,
                               double summary_target, double histogram_target) {
        const auto matrix = assay::device_view(x.data(), shape);
        print_row(work + ": summaries",
                  time_of([&] { return assay::summarize_per_channel(gpu, matrix, axis); }),
                  summary_target);
        std::vector channels(4096, assay::streaming_histogram<assay::bfloat16>{256, {.abs = true}});
        print_row(work + ": histograms",
                  time_of([&] { assay::add_per_channel(gpu, channels, matrix, axis); }),
                  histogram_target);
    };
    time_both("bfloat16, 4096 trailing channels", {65536, 4096}, 1, 200, 1500);
    time_both("The same of 2048 rows", {2048, 4096}, 1, no_target, no_target);
    time_both("bfloat16, 4096 leading channels", {4096, 65536}, 0, no_target, no_target);
}

}  // namespace bench
