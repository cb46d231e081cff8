#pragma once

#include <assay/backend/scalar/bad_value.hpp>
#include <assay/backend/scalar/census.hpp>
#include <assay/backend/scalar/channels.hpp>
#include <assay/backend/scalar/digest.hpp>
#include <assay/backend/scalar/gather.hpp>
#include <assay/backend/scalar/histogram.hpp>
#include <assay/backend/scalar/nonfinite.hpp>
#include <assay/backend/scalar/range.hpp>
#include <assay/backend/scalar/ranges.hpp>
#include <assay/backend/scalar/sample.hpp>
#include <assay/backend/scalar/tag.hpp>
