#pragma once

// Combines histograms, summaries, quantiles and digests across the ranks of an MPI communicator. To
// use it, link the CMake target assay::mpi.

#include <assay/histogram.hpp>
#include <assay/mpi/all_reduce.hpp>
#include <assay/mpi/joint.hpp>
#include <assay/mpi/quantiles.hpp>
#include <assay/mpi/self_binning.hpp>
#include <assay/mpi/together.hpp>
#include <assay/summary.hpp>
