// The whole library in one story: a batch is sampled, gathered and binned; a bad value is traced to
// its step; and the mended run is replayed on another backend.

#include <cstdint>
#include <exception>
#include <iostream>

#include <assay/assay.hpp>

namespace {

constexpr int users = 2000;
constexpr int scores_per_user = 8;

auto pipeline() {
    using assay::input, assay::node, assay::output;
    return assay::graph(
        input<"logged">(), input<"ranges">(),
        node<"gather", "logged", "ranges">([](auto exec, const auto& logged, const auto& ranges) {
            return assay::gather_ranges(exec, logged, ranges).values;
        }),
        node<"sqrt", "gather">([](auto, const auto& scores) { return xt::sqrt(scores); }),
        node<"histogram", "sqrt">([](auto exec, const auto& roots) {
            return assay::histogram<float>{8, 0, 2}.add(exec, roots);
        }),
        output<"histogram">());
}

void tell() {
    const assay::dispatch exec{.threads = 0};
    std::cout << "backend: " << exec.name()
              << "\n\n1. Sample a log of scores. The seed gives these values on any machine.\n";
    auto logged = assay::uniform<float>(exec, {users * scores_per_user}, {.high = 4, .seed = 7});
    const auto lengths =
        assay::uniform_int<int>(exec, {users}, {.high = scores_per_user, .seed = 8});
    const auto ranges = assay::ranges_from_lengths(exec, lengths);
    std::cout << assay::summarize(exec, logged) << '\n';

    auto graph = pipeline();
    assay::recorder recorder;
    const auto [roots] = assay::monitored(graph, recorder).run(exec, logged, ranges);
    std::cout << "\n2. Gather each user's scores and bin their roots, recording every step.\n"
              << roots << '\n';

    std::cout
        << "\n3. Plant one negative score. The guard finds the step where it turns into NaN.\n";
    const float good = std::exchange(logged(4321), -1.0F);
    try {
        assay::monitored(graph, assay::nan_guard{}).run(exec, logged, ranges);
    } catch (const assay::numeric_error& found) {
        std::cout << found.what() << '\n';
    }

    std::cout << "\n4. Replay against the recording. The runs part earlier than the NaN shows.\n";
    try {
        assay::monitored(graph, assay::replayer{recorder.trace()}).run(exec, logged, ranges);
    } catch (const assay::mismatch_error& found) {
        std::cout << found.what() << '\n';
    }

    logged(4321) = good;
    assay::replayer replay{recorder.trace()};
    assay::monitored(graph, replay).run(assay::scalar{}, logged, ranges);
    replay.finish();
    std::cout << "\n5. Mend it and replay on the scalar backend: all " << recorder.trace().size()
              << " steps have the same bits.\n";
}

}  // namespace

int main() try { tell(); } catch (const std::exception& cause) {
    std::cerr << cause.what() << '\n';
    return 1;
}
