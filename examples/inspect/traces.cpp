#include "traces.hpp"

#include <filesystem>
#include <fstream>
#include <ostream>

#include <assay/io/tolerance.hpp>
#include <assay/io/trace.hpp>

namespace inspect {

bool is_trace(const std::string& path) {
    std::error_code ignored;
    return path.ends_with(".jsonl") ||
           (std::filesystem::is_regular_file(path, ignored) && std::ifstream{path}.peek() == '{');
}

void show_trace(std::ostream& out, const std::string& path) {
    const assay::trace trace = assay::load_trace(path);
    out << '\n' << path << ": " << trace << '\n';
}

bool compare_traces(std::ostream& out, const std::string& expected, const std::string& got,
                    const tolerance& allowed) {
    const assay::trace first = assay::load_trace(expected);
    const assay::trace second = assay::load_trace(got);
    const assay::trace_diff found =
        assay::diff(first, second, {allowed.absolute, allowed.relative, allowed.ulps});
    const auto state = [](const assay::trace& trace) {
        return trace.complete ? "\n" : " (cut short)\n";
    };
    out << "expected: " << expected << state(first) << "got:      " << got << state(second) << found
        << '\n';
    return found.agree();
}

}  // namespace inspect
