#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>

namespace inspect {

struct tolerance {
    double absolute = 0;
    double relative = 0;
    std::int64_t ulps = 0;
};

/// By its name, or else by its first character.
bool is_trace(const std::string& path);

void show_trace(std::ostream& out, const std::string& path);

/// Returns whether they agree.
bool compare_traces(std::ostream& out, const std::string& expected, const std::string& got,
                    const tolerance& allowed);

}  // namespace inspect
