#pragma once

// Every header that the files in this folder share with each other or with the rest of a program.
//
// The linker keeps one copy of each inline function, from whichever file it likes. So a file
// includes these first, while it is still compiled for every processor, and only then turns on its
// own instruction set. What it includes after that is in namespaces that no other file uses.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cassert>
#include <climits>
#include <cmath>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <ostream>
#include <span>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

// GCC 12 mistakes the deliberately undefined operands of its own AVX-512 intrinsics for bugs.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <assay/backend/dispatch/table.hpp>
#include <assay/backend/kernels.hpp>
#include <assay/backend/scalar.hpp>
#include <assay/backend/simd/fork.hpp>
#include <assay/backend/simd/tuning.hpp>
#include <assay/core/buffer.hpp>
#include <assay/core/cursor.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/runs.hpp>
#include <assay/core/text.hpp>
#include <assay/rules/formats/format_rule.hpp>
#include <assay/rules/gather/copy_rows.hpp>
#include <assay/rules/histogram/doubtful_values.hpp>
#include <assay/rules/summary/brackets.hpp>
#include <assay/rules/summary/digest.hpp>
#include <assay/rules/summary/exact_numbers.hpp>
#include <assay/rules/summary/row_pieces.hpp>

// ASSAY_PUSH_TARGET("feature,...") compiles the functions that follow with those features, up to
// ASSAY_POP_TARGET.
#define ASSAY_PRAGMA(words) _Pragma(#words)
#ifdef __clang__
#define ASSAY_PUSH_TARGET(features) \
    ASSAY_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define ASSAY_POP_TARGET ASSAY_PRAGMA(clang attribute pop)
#else
#define ASSAY_PUSH_TARGET(features) \
    ASSAY_PRAGMA(GCC push_options) ASSAY_PRAGMA(GCC target(features))
#define ASSAY_POP_TARGET ASSAY_PRAGMA(GCC pop_options)
#endif
