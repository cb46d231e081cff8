// Initialises a small transformer by the names of its weights, with each MPI rank holding some rows
// of each. The digest that it prints is the same on any number of ranks.

#include <cmath>
#include <cstdint>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include <assay/assay.hpp>
#include <assay/mpi.hpp>

namespace {

struct weight {
    std::string name;
    std::int64_t rows;
    std::int64_t columns;
    assay::normal_options distribution;
};

std::vector<weight> transformer(std::int64_t width, int layers) {
    const auto fan_in = static_cast<double>(width);
    const double fan_out = 4 * fan_in;
    // [schemes]
    const assay::normal_options bert{.stddev = 0.02, .low = -0.04, .high = 0.04};
    const assay::normal_options xavier{.stddev = std::sqrt(2 / (fan_in + fan_out))};
    const assay::normal_options kaiming{.stddev = std::sqrt(2 / fan_in)};
    // [end]
    std::vector<weight> all{{"embedding", 1000, width, bert}};
    for (int i = 0; i < layers; ++i) {
        const std::string layer = "layer." + std::to_string(i);
        all.push_back({layer + ".attention.qkv", 3 * width, width, bert});
        all.push_back({layer + ".attention.out", width, width, bert});
        all.push_back({layer + ".mlp.up", 4 * width, width, kaiming});
        all.push_back({layer + ".mlp.down", width, 4 * width, xavier});
    }
    return all;
}

}  // namespace

int main(int argc, char** argv) try {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const assay::default_backend exec{};
    std::vector<std::uint64_t> digests;
    for (const weight& w : transformer(64, 2)) {
        const std::int64_t first = w.rows * rank / ranks;
        const std::int64_t rows = w.rows * (rank + 1) / ranks - first;
        // [shard]
        assay::normal_options options = w.distribution;
        options.seed = 1;
        options.subsequence = assay::digest(assay::scalar{}, w.name);  // a stream for each name
        options.shard = {.whole = {w.rows, w.columns}, .start = {first, 0}};
        const auto own = assay::normal<assay::bfloat16>(exec, {rows, w.columns}, options);
        // [end]
        digests.push_back(assay::mpi::digest(exec, MPI_COMM_WORLD, own));
    }
    if (rank == 0) {
        std::cout << digests.size() << " weights, digest "
                  << assay::digest(assay::scalar{}, digests) << '\n';
    }
    MPI_Finalize();
} catch (const std::exception& cause) {
    std::cerr << cause.what() << '\n';
    return 1;
}
