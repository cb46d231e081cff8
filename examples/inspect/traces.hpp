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

/// Whether a file is a trace, judged by its extension or else by its first character.
bool is_trace(const std::string& path);

/// Prints a trace file's steps, and adds them to `page` unless that is null.
void show_trace(std::ostream& out, const std::string& path, assay::trace* page);

void save_page(const std::string& path, const assay::trace& page, const std::string& title);

/// Prints how two trace files differ, and returns whether they agree. It also writes a report to
/// the file `html`, unless that is empty.
bool compare_traces(std::ostream& out, const std::string& expected, const std::string& got,
                    const tolerance& allowed, const std::string& html);

}  // namespace inspect
