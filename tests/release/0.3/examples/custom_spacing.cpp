// A spacing of your own is a monotone mapping and its inverse. They only place the edges, so they
// need not be quick: counting runs on the library's vector kernels.

#include <cmath>
#include <cstdint>
#include <vector>

#include <doctest/doctest.h>

#include <assay/assay.hpp>

namespace custom_spacing_example {

namespace {

// [spacing]
struct square_root {
    static double forward(double x) { return std::sqrt(x); }
    static double inverse(double y) { return y * y; }
};
// [end]

/// Linear within about `scale` of zero and logarithmic beyond, on both sides.
struct symmetric_log {
    double scale = 1;
    [[nodiscard]] double forward(double x) const { return std::asinh(x / scale); }
    [[nodiscard]] double inverse(double y) const { return scale * std::sinh(y); }
};

}  // namespace

TEST_CASE("bins that widen as squares do") {
    // [use]
    assay::histogram<float, square_root> h{4, 0.0, 16.0};  // edges 0, 1, 4, 9, 16
    // [end]
    h.add(assay::simd{}, std::vector{0.5F, 4.0F, 8.9F, 9.0F});

    CHECK(h.counts_per_edge() == std::vector<std::uint64_t>{1, 0, 2, 1, 0});
}

TEST_CASE("a spacing with a parameter comes after the options") {
    const assay::histogram<float, symmetric_log> h{10, -100.0, 100.0, {}, {.scale = 0.01}};

    CHECK(h.edges()[5] == 0);
    CHECK(h.edges()[6] < 0.1);
}

}  // namespace custom_spacing_example
