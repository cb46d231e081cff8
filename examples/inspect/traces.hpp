#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>

namespace assay {
struct trace;
}

namespace inspect {

struct tolerance {
    double absolute = 0;
    double relative = 0;
    std::int64_t ulps = 0;
};

/// By its name, or else by its first character.
bool is_trace(const std::string& path);

/// Adds the steps to `page` too, if there is one.
void show_trace(std::ostream& out, const std::string& path, assay::trace* page);

void save_page(const std::string& path, const assay::trace& page, const std::string& title);

/// Returns whether they agree.
bool compare_traces(std::ostream& out, const std::string& expected, const std::string& got,
                    const tolerance& allowed, const std::string& html);

}  // namespace inspect
