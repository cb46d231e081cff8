#pragma once

// GCC 12 mistakes the deliberately undefined operands of its own AVX-512 intrinsics for bugs.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif

#include <assay/backend/kernels.hpp>
#include <assay/backend/simd/formats.hpp>
#include <assay/backend/simd/gather.hpp>
#include <assay/backend/simd/histogram.hpp>
#include <assay/backend/simd/points.hpp>
#include <assay/backend/simd/quantiles.hpp>
#include <assay/backend/simd/sample.hpp>
#include <assay/backend/simd/summary.hpp>
#include <assay/backend/simd/tag.hpp>

#pragma GCC diagnostic pop

static_assert(assay::detail::complete_backend<assay::simd>);
