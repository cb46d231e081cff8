#pragma once

// What release 0.2 recorded and counted to make the folder `files`. This uses only that release's
// interface, so that `write_files.cpp` and the tests share it.

#include <complex>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <assay/assay.hpp>

namespace release_0_2 {

inline constexpr assay::scalar exec{};

struct settings {
    int layers = 2;
};

template <class T>
std::vector<T> three_of() {
    return {T(0), T(1), T(100)};
}

/// A step for every element type and every kind of result that the release could read.
template <class Monitor>
void readable_run(Monitor& monitor) {
    monitor.note("release 0.2");
    assay::probe probe{exec, monitor};
    const xt::xtensor<float, 2> x{{1.5F, -2}, {std::numeric_limits<float>::quiet_NaN(), 1e-40F}};
    probe("float32", x);
    probe("float64", std::vector{0.1, -1e300}, x);
    probe("float16", three_of<assay::float16>());
    probe("bfloat16", three_of<assay::bfloat16>());
    probe("bool", std::vector{true, false});
    probe("signed", std::tuple{three_of<std::int8_t>(), three_of<std::int16_t>(),
                               three_of<std::int32_t>(), three_of<std::int64_t>()});
    probe("unsigned", std::tuple{three_of<std::uint8_t>(), three_of<std::uint16_t>(),
                                 three_of<std::uint32_t>(), three_of<std::uint64_t>()});
    probe.next_run();
    const xt::xtensor<int, 3> ranges{{{1, 2}, {0, 1}}};
    probe("gathered", assay::gather_ranges(exec, three_of<float>(), ranges));
    probe("histogram", assay::histogram<float>{2, 0, 4}.add(exec, x));
    probe("summary", assay::summarize(exec, x));
}

/// One step that the release read, and then steps of which it passed over all or a part. A probe
/// would warn of some, so they go to the monitor directly.
template <class Monitor>
void unreadable_run(Monitor& monitor) {
    const std::vector<std::complex<float>> spectrum{{1, 2}, {3, 4}};
    monitor.after(exec, {"read", 0}, 1.0F);
    monitor.after(exec, {"struct", 1}, settings{});
    monitor.after(exec, {"complex", 2}, spectrum);
    monitor.after(exec, {"from complex", 3}, 2.0F, spectrum);
    monitor.after(exec, {"with struct", 4}, std::tuple{3.0F, settings{}});
    monitor.after(exec, {"with complex", 5}, std::tuple{spectrum, 4.0F, spectrum, 5.0F});
    monitor.after(exec, {"from tuple", 6}, 6.0F, std::tuple{spectrum, 4.0F});
    monitor.after(exec, {"long double", 7}, 0.1L);
}

inline const std::vector<float> values{-1.5F, 0, 0.25F, 3, std::numeric_limits<float>::infinity()};

inline auto linear_histogram() {
    return assay::histogram<float>{7, -1, 3, {true}}.add(exec, values);
}

inline auto irregular_histogram() {
    return assay::histogram<std::int64_t, assay::irregular>{std::vector{0, 1, 50}}.add(
        exec, three_of<std::int64_t>());
}

inline auto self_binned_histogram() {
    return assay::self_binning_histogram<assay::logarithmic>(exec, {.bins = 4, .abs = true},
                                                             values);
}

inline auto channel_histograms() {
    const xt::xtensor<assay::float16, 2> x{{1, -2}, {3, 40}};
    return assay::histogram_per_channel(exec, assay::streaming_histogram<assay::float16>{8}, x, 1);
}

inline auto monitor_histograms() {
    assay::histogram_monitor<assay::logarithmic> monitor{16, {.abs = true}};
    assay::probe{exec, monitor}("conv1", values);
    assay::probe{exec, monitor}("logits", 7);
    return monitor.histograms();
}

inline auto histogram_of_zeros() {
    return assay::streaming_histogram<float>{8}.add(exec, std::vector{0.0F, 0.0F});
}

}  // namespace release_0_2
