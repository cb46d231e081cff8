// A pipeline as a graph, and monitors around it.

#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <assay/assay.hpp>

namespace graphs_example {

namespace {

// [monitor]
struct step_log {
    std::vector<std::string> names;

    void after(auto /*exec*/, const assay::step& step, const auto& /*output*/,
               const auto&... /*inputs*/) {
        names.emplace_back(step.name);
    }
};
// [end]

}  // namespace

TEST_CASE("nodes run as soon as their inputs are ready") {
    const assay::simd exec{};
    const std::vector<float> x{3, -1, 2};
    step_log log;

    // [graph]
    auto g = assay::graph(
        assay::input<"x">(), assay::state<"peak">(0.0),
        assay::node<"range", "hi", "lo">([](auto, double hi, double lo) { return hi - lo; }),
        assay::node<"hi", "x">([](auto on, const auto& v) { return assay::summarize(on, v).max; }),
        assay::node<"lo", "x">([](auto on, const auto& v) { return assay::summarize(on, v).min; }),
        assay::update<"peak", "range">(), assay::output<"range">());
    const auto [range] = g.run(exec, x);
    assay::monitored(g, assay::nan_guard{}, log).run(exec, x);
    // [end]

    CHECK(range == 4);
    CHECK(g.state<"peak">() == 4);
    CHECK(log.names == std::vector<std::string>{"hi", "lo", "range"});
}

}  // namespace graphs_example
