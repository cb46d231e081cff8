#pragma once

#include <string>
#include <vector>

#include "commands.hpp"
#include "histogram_set.hpp"

namespace program {

/// The histogram of one tensor, or one for each of its channels.
struct histogram_group {
    std::string name;
    bool has_channels = false;
    std::vector<named_histogram> channels{};
};

/// Counts the tensors of the files, and loads their histograms. Those of one name are added up.
/// Only one tensor is in memory at a time.
std::vector<histogram_group> collect(const request& given, const calibrate_options& options);

}  // namespace program
