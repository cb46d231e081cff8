#pragma once

#include <cstdint>
#include <string>

#include "tensor.hpp"

namespace inspect {

struct settings {
    std::int64_t bins = 20;
    bool log = false;
    bool abs = false;
    int threads = 1;
};

// The summary and the histogram as text. Two files share the types, so that they compile together.
std::string report_floats(const tensor& x, const settings& chosen);
std::string report_integers(const tensor& x, const settings& chosen);

}  // namespace inspect
