#pragma once

#include <assay/assay.hpp>

namespace bench {

/// The backend that this build times: `dispatch` up to BENCH_LIMIT if that is defined, or `simd`.
#ifdef BENCH_LIMIT
using backend = assay::dispatch;
constexpr backend on_threads(int threads) { return {threads, assay::isa::BENCH_LIMIT}; }
#else
using backend = assay::simd;
constexpr backend on_threads(int threads) { return {threads}; }
#endif

inline constexpr backend one_thread = on_threads(1);

}  // namespace bench
