#pragma once

#include <assay/backend/device/deferred/counts.hpp>
#include <assay/backend/device/deferred/results.hpp>
#include <assay/backend/device/deferred/searches.hpp>
#include <assay/backend/device/formats.hpp>
#include <assay/backend/device/gather.hpp>
#include <assay/backend/device/histogram.hpp>
#include <assay/backend/device/points.hpp>
#include <assay/backend/device/quantiles.hpp>
#include <assay/backend/device/sample.hpp>
#include <assay/backend/device/summary.hpp>
#include <assay/backend/device/tag.hpp>
#include <assay/backend/device/tensor.hpp>
#include <assay/backend/device/transfer.hpp>
#include <assay/backend/kernels.hpp>

static_assert(assay::detail::complete_backend<assay::device>);
static_assert(assay::detail::has_compute_row_differences<assay::device>);
