#pragma once

// Summaries, exact quantiles, digests, `compare`, and the search for the first NaN or infinity.

#include <assay/backend/default.hpp>
#include <assay/core/any_view.hpp>
#include <assay/summary/compare.hpp>
#include <assay/summary/digest.hpp>
#include <assay/summary/first_nonfinite.hpp>
#include <assay/summary/per_channel.hpp>
#include <assay/summary/positive_range.hpp>
#include <assay/summary/quantiles.hpp>
#include <assay/summary/summarize.hpp>
