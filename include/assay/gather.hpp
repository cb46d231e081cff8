#pragma once

// Flat, padded and dense gathers of ragged ranges.

#include <assay/backend/default.hpp>
#include <assay/gather/dense.hpp>
#include <assay/gather/flat.hpp>
#include <assay/gather/make_ranges.hpp>
#include <assay/gather/padded.hpp>
