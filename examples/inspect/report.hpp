#pragma once

#include <cstdint>
#include <string>

#include "tensor.hpp"

namespace assay {
struct trace;
}

namespace inspect {

struct settings {
    std::int64_t bins = 20;
    bool log = false;
    bool abs = false;
    int threads = 1;
    /// The trace that --html shows, which gets a step for each tensor. It is null without --html.
    assay::trace* page = nullptr;
};

// The element types are split between two source files, so that they can be compiled in parallel.

/// Returns the summary and the histogram of a tensor of floats, as text.
std::string report_floats(const tensor& x, const settings& chosen);

/// Returns the summary and the histogram of a tensor of integers or bools, as text.
std::string report_integers(const tensor& x, const settings& chosen);

}  // namespace inspect
