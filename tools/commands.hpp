#pragma once

// The commands, and the settings that the command line gives them. Each returns the exit status, or
// throws if it cannot do its work.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <fnmatch.h>

#include <assay/backend/dispatch.hpp>
#include <assay/histogram/calibrate.hpp>
#include <assay/io/reference/tolerance.hpp>

#include "command.hpp"

namespace program {

/// What all commands take.
struct request {
    console to;
    std::vector<std::string> files{};
    assay::dispatch exec{};
    bool json = false;
    /// The path of the report to write, or an empty text.
    std::string html{};
};

struct chart_options {
    std::int64_t bins = 20;
    bool log = false;
    bool abs = false;
};

struct show_options {
    chart_options chart{};
    /// Whether a file of several tensors gets a chart of each, and not one table.
    bool in_full = false;
    /// Only names that match this shell pattern are shown.
    std::optional<std::string> only{};
};

struct calibrate_options {
    assay::calibration_options levels{};
    /// The most bins of a tensor's histogram.
    std::int64_t bins = 2048;
    /// The axis along which each channel is calibrated by itself.
    std::optional<std::int64_t> axis{};
    /// Only names that match this shell pattern are used.
    std::optional<std::string> only{};
    /// The path of the overrides to write, or an empty text.
    std::string output{};
};

/// Whether `name` is the pattern `only` or matches it, or there is no pattern.
inline bool is_selected(const std::optional<std::string>& only, const std::string& name) {
    return !only || name == *only || fnmatch(only->c_str(), name.c_str(), 0) == 0;
}

/// Shows each file, and goes on after a bad one. With no file, it shows built-in tensors.
int show(const request& given, const show_options& options);

/// Compares two files. With `traces_only`, any other kind of file is refused.
int compare(const request& given, const assay::tolerance& allowed, bool traces_only = false);

/// Adds up files of histograms, and writes the sum to `output`.
int merge(const request& given, const std::string& output);

/// Chooses a scale and a zero point for each tensor or histogram of the files.
int calibrate(const request& given, const calibrate_options& options);

}  // namespace program
