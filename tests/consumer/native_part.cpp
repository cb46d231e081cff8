#include <assay/assay.hpp>

std::string native_backend() { return assay::simd{}.name(); }

std::uint64_t native_digest(std::span<const float> x) { return assay::digest(assay::simd{}, x); }
