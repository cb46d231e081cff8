#pragma once

// Programs written for release 0.2 may include this path for `writable_tensor`, `any_rank` and
// `result_tensor`.

#include <assay/adapt/result.hpp>
