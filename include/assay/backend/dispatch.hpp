#pragma once

// Defines `assay::dispatch`. A program that uses it links the CMake target assay::dispatch, or
// compiles the three files in share/assay/dispatch/.

#include <assay/backend/dispatch/formats.hpp>
#include <assay/backend/dispatch/gather.hpp>
#include <assay/backend/dispatch/histogram.hpp>
#include <assay/backend/dispatch/points.hpp>
#include <assay/backend/dispatch/quantiles.hpp>
#include <assay/backend/dispatch/sample.hpp>
#include <assay/backend/dispatch/summary.hpp>
#include <assay/backend/dispatch/tag.hpp>
#include <assay/backend/kernels.hpp>

static_assert(assay::detail::complete_backend<assay::dispatch>);
