// Finding where a pipeline goes wrong.

#include <string>
#include <thread>
#include <vector>

#include <doctest/doctest.h>

#include <assay/assay.hpp>
#include <assay/io.hpp>

namespace debugging_example {

namespace {

constexpr assay::simd exec{};

/// A softmax that forgets to subtract the greatest logit.
auto network() {
    using assay::input, assay::node, assay::output, assay::state;
    return assay::graph(
        input<"x">(), state<"gain">(assay::uniform<float>(exec, {4}, {.low = 1, .high = 2})),
        node<"logits", "x", "gain">([](auto, const auto& x, const auto& gain) { return x * gain; }),
        node<"exp", "logits">([](auto, const auto& logits) { return xt::exp(logits); }),
        node<"softmax", "exp">([](auto, const auto& e) { return e / xt::sum(e)(); }),
        output<"softmax">());
}

/// Two workers add to one total as they arrive, and float addition minds the order. The caller
/// picks the winner of the race here, so that the example always shows it.
template <class Monitor>
void add_gradients(Monitor& monitor, bool left_arrives_first) {
    assay::probe probe{exec, monitor};
    const std::vector<float> gradients{1, -1e8F};
    probe("gradients", gradients);

    float total = 1e8F;
    for (const bool left : {left_arrives_first, !left_arrives_first}) {
        std::thread{[&] { total += gradients[left ? 0 : 1]; }}.join();
    }
    probe("total", total);
}

}  // namespace

TEST_CASE("the first NaN in a small network") {
    const xt::xtensor<float, 1> x{1, 2, 90, 3};
    auto g = network();

    const auto [probabilities] = g.run(exec, x);
    CHECK(assay::first_nonfinite(exec, probabilities) == 2);  // a NaN, but from where?

    // The guard stops a step earlier, at the overflow that causes it.
    CHECK_THROWS_WITH_AS(assay::monitored(g, assay::nan_guard{}).run(exec, x),
                         doctest::Contains("step 1 (exp) gave +inf at (2)"), assay::numeric_error);
}

TEST_CASE("the same with one added line for each step, and no graph") {
    assay::probe probe{exec, assay::nan_guard{{.above = 65504}}};  // will it fit a float16?

    xt::xtensor<float, 1> y{1, 12};
    probe("logits", y);
    y = xt::exp(y);
    CHECK_THROWS_WITH(probe("exp", y), doctest::Contains("a magnitude above 65504 at (1)"));
}

TEST_CASE("keep a run in a file") {
    const xt::xtensor<float, 1> x{1, 2};
    const xt::xtensor<float, 1> y = 2 * x;
    assay::recorder recorder;
    // [probe]
    assay::probe probe{exec, assay::nan_guard{},
                       recorder};  // lvalues by reference, rvalues by value
    probe("conv1", y, x);          // the output, then any inputs
    probe.next_run();              // the next index is 0 again
    // [end]

    // [files]
    assay::save_trace("run.jsonl", recorder.trace());  // replaces an old file only once it is whole
    const assay::trace trace = assay::load_trace("run.jsonl");
    assay::file_recorder to_disk{"cpu.jsonl", {.keep = {"conv1", "logits"}}};
    // [end]
    assay::probe{exec, to_disk}("conv1", y, x);
    to_disk.close();
    CHECK(assay::diff(trace, assay::load_trace("cpu.jsonl")).agree());
}

TEST_CASE("check a whole run with one wait") {
    const xt::xtensor<float, 1> y{1, -1};
    const xt::xtensor<float, 1> z = xt::sqrt(y);
    // [deferred]
    assay::deferred_guard guard;
    assay::probe probe{exec, guard};
    probe("conv1", y);  // these only queue work
    probe("sqrt", z);
    CHECK_THROWS_AS(guard.check(), assay::numeric_error);  // this waits, and names "sqrt"
    // [end]
}

TEST_CASE("a race between two runs") {
    assay::recorder monday;
    assay::recorder tuesday;
    add_gradients(monday, true);
    add_gradients(tuesday, false);

    const assay::trace_diff found = assay::diff(monday.trace(), tuesday.trace());

    REQUIRE(found.steps.size() == 1);
    CHECK(found.steps[0].step.name == "total");  // the gradients were the same
}

TEST_CASE("check that a pipeline is deterministic") {
    CHECK_NOTHROW(assay::check_determinism([](auto& monitor) {
        auto g = network();
        monitor.note(g.describe());
        assay::monitored(g, monitor).run(exec, xt::xtensor<float, 1>{1, 2, 3, 4});
    }));
}

}  // namespace debugging_example
