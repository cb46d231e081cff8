#pragma once

// Programs written for release 0.2 may include this path for `streaming_spacing`.

#include <assay/rules/histogram/cells.hpp>
