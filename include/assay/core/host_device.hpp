#pragma once

// Macros that say where a function can be called when nvcc compiles it. They are empty otherwise.

#ifdef __CUDACC__
/// Marks a function that both host code and device code can call.
#define ASSAY_HOST_DEVICE __host__ __device__
/// Marks a function that only device code can call.
#define ASSAY_DEVICE __device__
#else
#define ASSAY_HOST_DEVICE
#define ASSAY_DEVICE
#endif
