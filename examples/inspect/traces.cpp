#include "traces.hpp"

#include <filesystem>
#include <fstream>
#include <ostream>

#include <assay/io/report.hpp>
#include <assay/io/tolerance.hpp>
#include <assay/io/trace.hpp>

namespace inspect {

bool is_trace(const std::string& path) {
    std::error_code ignored;
    return path.ends_with(".jsonl") ||
           (std::filesystem::is_regular_file(path, ignored) && std::ifstream{path}.peek() == '{');
}

void show_trace(std::ostream& out, const std::string& path, assay::trace* page) {
    const assay::trace trace = assay::load_trace(path);
    out << '\n' << path << ": " << trace << '\n';
    if (page != nullptr) {
        page->steps.insert(page->steps.end(), trace.steps.begin(), trace.steps.end());
        page->complete = page->complete && trace.complete;
        assay::detail::append_new(page->unmatched, trace.unmatched);
    }
}

void save_page(const std::string& path, const assay::trace& page, const std::string& title) {
    assay::save_report(path, page, {.title = title});
}

bool compare_traces(std::ostream& out, const std::string& expected, const std::string& got,
                    const tolerance& allowed, const std::string& html) {
    const assay::trace first = assay::load_trace(expected);
    const assay::trace second = assay::load_trace(got);
    const assay::tolerance bounds{allowed.absolute, allowed.relative, allowed.ulps};
    const auto compared = assay::detail::diff_with_tolerance(first, second, bounds);
    const auto state = [](const assay::trace& trace) {
        return trace.complete ? "\n" : " (cut short)\n";
    };
    out << "expected: " << expected << state(first) << "got:      " << got << state(second)
        << compared.found << '\n';
    if (!html.empty()) {
        // assay::save_report would compare the traces, and read their kept tensors, a second time.
        assay::detail::replace_file(html, [&](assay::detail::output_file& file) {
            file.write(assay::detail::comparison_report(first, second, compared,
                                                        got + " against " + expected));
        });
    }
    return compared.found.agree();
}

}  // namespace inspect
