#pragma once

// Results across the ranks of a communicator. It needs MPI, which the target assay::mpi brings.

#include <assay/mpi/all_reduce.hpp>
#include <assay/mpi/self_binning.hpp>
#include <assay/mpi/together.hpp>
