// Shuffles a data set and draws its dropout masks, with each MPI rank taking a part of every batch.
// The digest that it prints is the same on any number of ranks, also if the job stops in the middle
// of an epoch and another resumes it.

#include <cstdint>
#include <exception>
#include <iostream>

#include <assay/mpi.hpp>
#include <assay/sample.hpp>
#include <assay/summary.hpp>

namespace {

constexpr std::int64_t examples = 10'007;
constexpr std::int64_t batch = 250;
constexpr std::int64_t width = 64;
constexpr std::int64_t steps_per_epoch = examples / batch;

/// All that a checkpoint needs, since the generator has no state.
struct checkpoint {
    std::int64_t step = 0;
    std::uint64_t digest = 0;
};

checkpoint train(MPI_Comm comm, checkpoint state, std::int64_t end) {
    int rank = 0;
    int ranks = 1;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    const assay::default_backend exec{};
    const std::int64_t first = batch * rank / ranks;
    const std::int64_t rows = batch * (rank + 1) / ranks - first;
    for (std::int64_t& step = state.step; step < end; ++step) {
        const std::int64_t epoch = step / steps_per_epoch;
        const std::int64_t done = step % steps_per_epoch * batch;
        // [step]
        const auto ids = assay::permutation<std::int64_t>(
            exec, examples,
            {.seed = 1, .subsequence = epoch, .offset = done + first, .count = rows});
        const auto keep =
            assay::bernoulli<bool>(exec, {rows, width},
                                   {.p = 0.9,
                                    .seed = 2,
                                    .subsequence = step,
                                    .shard = {.whole = {batch, width}, .start = {first, 0}}});
        // [end]
        state.digest = state.digest * 3 + assay::mpi::digest(exec, comm, ids);
        state.digest = state.digest * 3 + assay::mpi::digest(exec, comm, keep);
    }
    return state;
}

}  // namespace

int main(int argc, char** argv) try {
    MPI_Init(&argc, &argv);
    constexpr std::int64_t steps = 2 * steps_per_epoch;
    const checkpoint whole = train(MPI_COMM_WORLD, {}, steps);

    // This job stops in its second epoch, and one rank finishes it alone.
    const checkpoint stopped = train(MPI_COMM_WORLD, {}, 53);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        const checkpoint resumed = train(MPI_COMM_SELF, stopped, steps);
        std::cout << whole.step << " steps, digest " << whole.digest << "; resumed at step "
                  << stopped.step << ", digest " << resumed.digest << '\n';
    }
    MPI_Finalize();
} catch (const std::exception& cause) {
    std::cerr << cause.what() << '\n';
    return 1;
}
