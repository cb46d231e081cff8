#include <string>

#include "timing.cuh"

namespace bench {

void time_points() {
    auto x = assay::normal<float>(gpu, {large}, {.seed = 1});
    const auto y = assay::normal<float>(gpu, {large}, {.seed = 2});
    for (const int bins : {64, 128, 1024}) {
        const assay::axis<float> axis{bins, -4, 4};
        assay::joint_histogram joint{axis, axis};
        print_row("Two axes of " + std::to_string(bins) + " bins",
                  time_of([&] { joint.add(gpu, x, y); }, 7), bins == 128 ? 600 : no_target);
    }
    const auto time_weights = [&](int bins, bool squares) {
        assay::weighted_histogram sums{{.squares = squares}, assay::axis<float>{bins, -4, 4}};
        return time_of([&] { sums.add(gpu, y, x); }, 7);
    };
    print_row("Float weights, 2048 bins", time_weights(2048, false), 1200);
    print_row("Float weights, 64 bins", time_weights(64, false));
    print_row("Float weights and their squares, 2048 bins", time_weights(2048, true));
    zero_negatives(x.data().get(), large);
    print_row("Float weights, 2048 bins, half in one bin", time_weights(2048, false));
}

}  // namespace bench
