#include <cstddef>
#include <string>

#include "timing.cuh"

namespace bench {
namespace {

/// Prints the time of one probe, in a run of 500.
void time_probes(const assay::device_tensor<assay::bfloat16>& x, int power) {
    constexpr std::size_t steps = 500;
    const std::size_t size = std::size_t{1} << power;
    const auto run = [&](auto&& probe) {
        for (std::size_t i = 0; i < steps; ++i) {
            probe("step", assay::device_view(x.data() + i % 32 * size, {size}));
        }
    };
    const auto print = [&](const std::string& monitor, const auto& work) {
        print_row("A probe of 2^" + std::to_string(power) + " bfloat16: `" + monitor + "`",
                  time_of(work, 5) / steps);
    };
    assay::deferred_guard deferred;
    print("deferred_guard", [&] {
        run(assay::probe{gpu, deferred});
        deferred.check();
    });
    print("deferred_recorder", [&] {
        assay::deferred_recorder recorder;
        run(assay::probe{gpu, recorder});
        return recorder.trace().size();
    });
    print("nan_guard", [&] { run(assay::probe{gpu, assay::nan_guard{}}); });
    assay::histogram_monitor histograms;
    print("histogram_monitor", [&] { run(assay::probe{gpu, histograms}); });
}

/// Each of 200 steps reads and writes its tensor of 2^24 floats ten times.
void time_pipeline() {
    constexpr std::size_t size = 1 << 24;
    auto x = assay::normal<float>(gpu, {large});
    const auto run = [&](auto&& probe) {
        for (std::size_t step = 0; step < 200; ++step) {
            const auto y = assay::device_view(x.data() + step % 16 * size, {size});
            for (int pass = 0; pass < 10; ++pass) {
                zero_negatives(y.data().get(), size);
            }
            probe("step", y);
        }
    };
    const double bare = time_of([&] { run([](const char*, const auto&) {}); }, 5);
    assay::deferred_guard guard;
    const auto watch = [&] {
        assay::deferred_recorder recorder;
        run(assay::probe{gpu, guard, recorder});
        guard.check();
        return recorder.trace().size();
    };
    print_row("200 steps with both deferred monitors", time_of(watch, 5), 1.1 * bare,
              {{"without them", bare}});
}

}  // namespace

void time_monitors() {
    const auto x = assay::normal<assay::bfloat16>(gpu, {large});
    for (const int power : {12, 16, 20, 23}) {
        time_probes(x, power);
    }
    time_pipeline();
}

}  // namespace bench
