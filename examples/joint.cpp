// Histograms of several axes, and of weighted points.

#include <cmath>
#include <iostream>
#include <vector>

#include <doctest/doctest.h>

#include <assay/assay.hpp>

namespace joint_example {

TEST_CASE("count points in two axes, and add up their weights") {
    const assay::scalar exec{};
    const auto x = assay::normal<float>(exec, {10000});
    const xt::xarray<float> y = xt::exp(x + assay::normal<float>(exec, {10000}, {.seed = 1}));
    const auto weights = assay::uniform<double>(exec, {10000}, {.seed = 2});
    // [joint]
    const assay::axis<float> x_axis{128, -4, 4};
    const assay::axis<float, assay::logarithmic> y_axis{64, 1e-3, 1e3};
    assay::joint_histogram j{x_axis, y_axis};
    j.add(exec, x, y);               // tensors of one shape
    const auto counts = j.counts();  // an xtensor of the shape (128, 64)

    assay::weighted_histogram w{{.squares = true}, x_axis};
    w.add(exec, weights, x);  // floats, doubles or integers, of any sign
    const auto sums = w.sums();
    const auto error_bars = xt::eval(xt::sqrt(w.squares()));
    // [end]
    // [flow]
    const auto all = j.counts_with_flow();  // (131, 67): underflow, bins, overflow, NaN
    const auto both_too_large = all(129, 65);
    const auto x_alone = j.project<0>();  // with the points whose y is in no bin
    // [end]
    CHECK(both_too_large == 0);
    CHECK(xt::sum(all)() == 10000);
    CHECK(x_alone == assay::joint_histogram{x_axis}.add(exec, x));
    std::cout << j.to_string({.rows = 16}) << '\n';
    CHECK(xt::sum(counts)() + j.outside() == 10000);
    CHECK(std::abs(xt::sum(sums)() + w.outside() - xt::sum(weights)()) < 1e-8);
    CHECK(error_bars(64) < sums(64));
}

}  // namespace joint_example
