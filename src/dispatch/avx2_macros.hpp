#pragma once

// xsimd and the simd backend read these macros to learn what the processor has. The compiler
// defines them for its flags, but not for a target that is turned on within a file.

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __SSE3__ 1
#define __SSSE3__ 1
#define __SSE4_1__ 1
#define __SSE4_2__ 1
#define __AVX__ 1
#define __AVX2__ 1
#define __FMA__ 1
#define __F16C__ 1
// NOLINTEND(bugprone-reserved-identifier)
