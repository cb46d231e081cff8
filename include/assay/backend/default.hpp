#pragma once

#include <assay/backend/simd.hpp>

namespace assay::inline ASSAY_TARGET {

using default_backend = simd;

}  // namespace assay::inline ASSAY_TARGET
