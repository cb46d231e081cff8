#pragma once

// Programs written for release 0.2 may include this path for `tensor`, `element_t` and
// `numeric_tensor`, which there also covered the types of xtensor.

#include <assay/adapt/xtensor.hpp>
