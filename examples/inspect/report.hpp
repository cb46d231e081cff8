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
    /// If set, it gets a step for each tensor too.
    assay::trace* page = nullptr;
};

// The summary and the histogram as text. Two files share the types, so that they compile together.
std::string report_floats(const tensor& x, const settings& chosen);
std::string report_integers(const tensor& x, const settings& chosen);

}  // namespace inspect
