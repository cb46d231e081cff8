#pragma once

// The backends that this compiler can build, and `default_backend`: simd, or device under nvcc,
// unless one of the macros that CMake's ASSAY_BACKEND sets says otherwise.

#include <assay/backend/scalar.hpp>

#if defined(__CUDACC__) || (defined(ASSAY_BACKEND_DEVICE) && defined(THRUST_DEVICE_SYSTEM))
#include <assay/backend/device.hpp>
#endif
#ifndef __CUDACC__
#include <assay/backend/simd.hpp>
#endif

namespace assay {

// A file that cannot build the chosen backend gets no default, rather than another one.
#if defined(ASSAY_BACKEND_SCALAR)
using default_backend = scalar;
#elif defined(ASSAY_BACKEND_DEVICE) || (defined(__CUDACC__) && !defined(ASSAY_BACKEND_SIMD))
#ifdef ASSAY_SYSTEM
using default_backend = device;
#endif
#elif !defined(__CUDACC__)
using default_backend = simd;
#endif

}  // namespace assay
