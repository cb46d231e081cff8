#pragma once

// The version of these headers, for `#if`. CMake takes the project's version from here.

// NOLINTBEGIN(modernize-macro-to-enum)
#define ASSAY_VERSION_MAJOR 0
#define ASSAY_VERSION_MINOR 4
#define ASSAY_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)

// The three as one number, such as 10203 for 1.2.3.
#define ASSAY_VERSION \
    (ASSAY_VERSION_MAJOR * 10000 + ASSAY_VERSION_MINOR * 100 + ASSAY_VERSION_PATCH)
