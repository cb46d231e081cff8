#pragma once

// Reproducible samples, masks and permutations, also in shards.

#include <assay/backend/default.hpp>
#include <assay/sample/bernoulli.hpp>
#include <assay/sample/normal.hpp>
#include <assay/sample/permutation.hpp>
#include <assay/sample/random_seed.hpp>
#include <assay/sample/uniform.hpp>
#include <assay/sample/uniform_int.hpp>
