// Writes the report of a small network whose softmax overflows: report FILE.html

#include <exception>
#include <iostream>

#include <assay/assay.hpp>
#include <assay/io.hpp>

namespace {

using tensor = xt::xarray<float>;

auto network() {
    using assay::input, assay::node;
    return assay::graph(
        input<"x">(), input<"gain">(),
        node<"features", "x">([](auto, const tensor& x) { return xt::tan(1.57F * x); }),
        node<"scaled", "features", "gain">(
            [](auto, const tensor& f, const tensor& g) { return f * g; }),
        node<"relu", "scaled">([](auto, const tensor& s) { return xt::maximum(s, 0.0F); }),
        node<"exp", "relu">([](auto, const tensor& r) { return xt::exp(r); }),
        node<"sum", "exp">([](auto, const tensor& e) { return xt::sum(e, {1}, xt::keep_dims); }),
        node<"softmax", "exp", "sum">(
            [](auto, const tensor& e, const tensor& s) { return e / s; }));
}

}  // namespace

int main(int argc, char** argv) try {
    const assay::simd exec{};
    const char* const path = argc > 1 ? argv[1] : "report.html";
    const auto x = assay::uniform<float>(exec, {256, 64}, {.low = -1});
    const auto gain = assay::uniform<float>(exec, {64}, {.subsequence = 1});
    auto graph = network();

    // [report]
    assay::reporter reporter;
    assay::monitored(graph, reporter).run(exec, x, gain);
    assay::save_report(path, reporter.trace(), {.title = "softmax"});
    // [end]
    std::cout << "wrote " << path << '\n';
} catch (const std::exception& cause) {
    std::cerr << cause.what() << '\n';
    return 1;
}
