#pragma once

#include <assay/backend/default.hpp>
#include <assay/backend/scalar.hpp>
#include <assay/backend/simd.hpp>
#include <assay/core/error.hpp>
#include <assay/core/view.hpp>
#include <assay/histogram/histogram.hpp>
#include <assay/histogram/self_binning.hpp>
#include <assay/sample/random_seed.hpp>
#include <assay/sample/uniform.hpp>
#include <assay/sample/uniform_int.hpp>
#include <assay/summary/digest.hpp>
#include <assay/summary/first_nonfinite.hpp>
#include <assay/summary/summarize.hpp>
