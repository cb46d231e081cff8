// Writes the pages that check.html looks at, and a graph for Graphviz, into the current folder.

#include <fstream>

#include <assay/assay.hpp>
#include <assay/io.hpp>

namespace {

constexpr assay::scalar exec{};

/// A chain of 1000 steps whose tails grow, and which from step 700 on is not what it should be.
assay::trace long_run(float fault) {
    assay::reporter reporter;
    assay::probe probe{exec, reporter};
    xt::xarray<float> x = xt::tan(assay::uniform<float>(exec, {500}, {.low = -1.57, .high = 1.57}));
    for (int i = 0; i < 1000; ++i) {
        xt::xarray<float> y = x * 1.02F;
        y(7) += i == 700 ? fault : 0;
        probe(assay::detail::joined("encoder.layers.", i, ".self_attention.output_projection"), y,
              x);
        x = y;
    }
    return reporter.trace();
}

}  // namespace

int main() try {
    const assay::trace clean = long_run(0);
    assay::save_report("long.html", long_run(std::numeric_limits<float>::quiet_NaN()));
    assay::save_report("pair.html", clean, long_run(1e12F));

    const auto same = [](auto, const auto& x) { return x; };
    auto graph = assay::graph(
        assay::input<R"(</text></title><img src="x" onerror='1'>)">(),
        assay::node<R"(<script>&amp;\N"];)", R"(</text></title><img src="x" onerror='1'>)">(same));
    std::ofstream{"names.dot"} << decltype(graph)::dot();
    assay::reporter reporter;
    assay::monitored(graph, reporter).run(exec, std::vector{1e9 + 1e-3, 1e9, std::sqrt(-1.0)});
    reporter.note("</pre><b>\n" + std::string(500, 'w'));
    assay::probe{exec, reporter}(std::string(500, 'W'), std::vector{-1.234e-300, 1.234e300});
    assay::save_report("names.html", reporter.trace(), {.title = "</title><script>"});
} catch (const std::exception&) {
    return 1;
}
