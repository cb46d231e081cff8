#include "work.hpp"

outcome native_outcome() { return work_on(assay::simd{}); }
