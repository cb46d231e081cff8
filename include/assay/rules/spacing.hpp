#pragma once

// Programs written for release 0.2 may include this path for the spacings.

#include <assay/rules/histogram/spacing.hpp>
