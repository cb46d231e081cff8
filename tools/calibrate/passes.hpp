#pragma once

#include <functional>

#include "survey.hpp"

namespace program {

/// The levels that one tensor is to get.
struct wanted_levels {
    assay::calibration_options options;
    double least_scale = 0;
};

/// Counts the values of each channel in the survey, and calibrates them. It takes as many channels
/// at a time as fit in a fixed amount of memory, and reads the files once for each such round.
calibration_results calibrate_channels(
    const request& given, const calibrate_options& options, survey found,
    const std::function<wanted_levels(const calibrated_tensor&)>& levels_for);

}  // namespace program
