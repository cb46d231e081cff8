#include <assay/assay.hpp>
#include <assay/io.hpp>
#include <assay/mpi.hpp>

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    const assay::simd exec{};
    const auto x = assay::uniform<float>(exec, {1000});

    // [ranks]
    assay::streaming_histogram<float> own{2048};
    own.add(exec, x);
    const auto all = assay::mpi::all_reduce(MPI_COMM_WORLD, own);
    // [end]
    MPI_Finalize();

    // [save]
    assay::save_histogram("job.json", all);
    auto sum = assay::load_histogram<assay::streaming_histogram<float>>("job.json");
    sum += own;
    // [end]
    return sum.total() == 2000 ? 0 : 1;
}
