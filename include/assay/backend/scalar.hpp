#pragma once

#include <assay/backend/kernels.hpp>
#include <assay/backend/scalar/formats.hpp>
#include <assay/backend/scalar/gather.hpp>
#include <assay/backend/scalar/histogram.hpp>
#include <assay/backend/scalar/points.hpp>
#include <assay/backend/scalar/quantiles.hpp>
#include <assay/backend/scalar/sample.hpp>
#include <assay/backend/scalar/summary.hpp>
#include <assay/backend/scalar/tag.hpp>

static_assert(assay::detail::complete_backend<assay::scalar>);
