// Histograms, from the first one to calibration over many batches.

#include <cstdint>
#include <limits>
#include <vector>

#include <doctest/doctest.h>

#include <assay/assay.hpp>

namespace histograms_example {

using counts = std::vector<std::uint64_t>;

TEST_CASE("count values into fixed bins") {
    const std::vector<float> x{-7.0F, -1.5F, 0.0F, 0.25F, 2.0F, 9.5F};

    assay::histogram<float> h{3, -5.0, 10.0};  // bins, low, high
    h.add(assay::simd{}, x);

    CHECK(h.counts()[0] == 1);  // [-5, 0)
    CHECK(h.counts()[1] == 3);  // [0, 5): a value on an edge belongs to the bin on its right
    CHECK(h.underflow() == 1);
}

TEST_CASE("each kind of bins") {
    const std::vector<float> x{0.5F, 1.0F, 3.5F};
    // [kinds]
    assay::histogram<float> h{10, -5.0, 10.0};  // bins, low, high
    assay::histogram<float> closed{10, 0.0, 1.0, {.include_high = true}};
    assay::histogram<float, assay::logarithmic> decades{6, 1e-3, 1e3};
    assay::histogram<float, assay::irregular> listed{std::vector<double>{0, 1, 3, 4}};
    h.add(assay::simd{}, x);  // x has h's element type
    // [end]
    CHECK(h.total() == 3);
    CHECK(closed.add(assay::simd{}, x).counts()[9] == 1);
    CHECK(decades.add(assay::simd{}, x).counts()[3] == 2);
    CHECK(listed.add(assay::simd{}, x).counts_per_edge() == counts{1, 1, 1, 0});

    const assay::simd exec{};
    const std::vector<float> more{-9};
    // [self-binning]
    const auto a =
        assay::self_binning_histogram(exec, {.bins = 5}, x, more);  // or one vector of them
    const auto b = assay::self_binning_histogram<assay::logarithmic>(
        exec, {.bins = 5, .abs = true, .log_start = 1e-24}, x);  // 1e-24 is the default
    // [end]
    CHECK(a.edges().front() == -9);
    CHECK(b.edges().front() == 0.5);
}

TEST_CASE("stream batches of unknown range") {
    const assay::simd exec{};
    const std::vector<float> batch{-1.5F, 0.25F, 3.0F};
    const auto other = assay::streaming_histogram<float>{2048}.add(exec, std::vector{1e6F});
    // [streaming]
    assay::streaming_histogram<float> s{2048};  // the most bins: 2 to 2^24
    assay::streaming_histogram<float, assay::logarithmic> g{256, {.abs = true}};
    s.add(exec, batch);
    s += other;  // needs equal most_bins() and abs
    // [end]
    CHECK(s.edges()[1] - s.edges()[0] == 512);
    CHECK(g.add(exec, batch).edges().front() == 0.25);
}

TEST_CASE("let the data choose the range") {
    const xt::xtensor<double, 2> x{{1, 2}, {3, std::numeric_limits<double>::quiet_NaN()}};

    const auto h = assay::self_binning_histogram(assay::simd{}, {.bins = 2}, x);

    CHECK(h.edges().front() == 1);
    CHECK(h.edges().back() > 3);
    CHECK(h.nan() == 1);
    CHECK(h.to_string({.width = 10}) ==  // `std::cout << h` prints this too
          "4 values, 2 bins over [1, 3)\n"
          "  [1, 2) 2 ##########\n"
          "  [2, 3) 1 #####\n"
          "  underflow or -inf: 0, overflow or +inf: 0, NaN: 1");
}

TEST_CASE("see the magnitudes of gradients by decade") {
    const std::vector<double> gradients{-3e-4, 2e-4, 5e-3, -0.02, 0.0};

    assay::histogram<double, assay::logarithmic> h{3, 1e-4, 1e-1, {.abs = true}};
    h.add(assay::simd{}, gradients);

    CHECK(h.counts_per_edge() == counts{2, 1, 1, 0});
    CHECK(h.underflow() == 1);  // the zero
}

TEST_CASE("find a clipping threshold over batches and workers") {
    assay::histogram<float> worker_a{1000, 0.0, 100.0, {.abs = true}};
    assay::histogram<float> worker_b = worker_a;
    const xt::xtensor<float, 1> batch = xt::linspace<float>(-1, 1, 5000);
    worker_a.add(assay::simd{}, batch);
    worker_b.add(assay::simd{.threads = 0}, batch);
    worker_b.add(assay::simd{}, std::vector{95.0F});  // one outlier

    worker_a += worker_b;

    CHECK(worker_a.quantile(0.999) <= 1);
    CHECK(worker_a.quantile(1) >= 95);
}

TEST_CASE("use memory that you already have") {
    const std::vector<std::uint8_t> rgb{255, 0, 0, 200, 10, 0, 40, 20, 0, 250, 30, 0};
    const auto red = assay::view(rgb.data(), {2, 2}, {6, 3});  // shape, then strides

    assay::histogram<std::uint8_t, assay::irregular> h{std::vector<double>{0, 64, 240, 256}};
    h.add(assay::simd{}, red);

    CHECK(h.counts_per_edge() == counts{1, 1, 2, 0});
}

}  // namespace histograms_example
