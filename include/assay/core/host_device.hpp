#pragma once

// What a function can be called from, when nvcc compiles it.

#ifdef __CUDACC__
#define ASSAY_HOST_DEVICE __host__ __device__
#define ASSAY_DEVICE __device__
#else
#define ASSAY_HOST_DEVICE
#define ASSAY_DEVICE
#endif
