// The time to compile this file is a benchmark.

#include "large_graph.hpp"

int main() {  // NOLINT(*-exception-escape)
    auto g = bench::large_graph<100>();
    const auto [plain] = g.run(assay::simd{}, 1.0);
    const auto [guarded] = assay::monitored(g, assay::nan_guard{}).run(assay::simd{}, 1.0);
    return plain == guarded ? 0 : 1;
}
