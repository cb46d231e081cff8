// Every rank runs every test. The argument is the number of ranks, so that a launcher from another
// MPI, which would start lone processes, cannot pass.

#define DOCTEST_CONFIG_IMPLEMENT
#include <iostream>
#include <string>

#include <doctest/doctest.h>

#include <assay/mpi/together.hpp>

int main(int argc, char** argv) try {
    try {
        assay::mpi::together(MPI_COMM_WORLD, [] {});
        std::cout << "a call before MPI_Init was not refused\n";
        return 1;
    } catch (const assay::error&) {
        MPI_Init(&argc, &argv);
    }
    int size = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int status = argc > 1 && argv[1] == std::to_string(size) ? doctest::Context{}.run() : 1;
    MPI_Finalize();
    return status;
} catch (const std::exception& cause) {
    std::cout << cause.what() << '\n';
    return 1;
}
