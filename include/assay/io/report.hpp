#pragma once

// A run, or a pair of runs, as one HTML page that needs no script and no network.

#include <filesystem>
#include <string>

#include <assay/core/float_mode.hpp>
#include <assay/io/files.hpp>
#include <assay/io/html/page.hpp>
#include <assay/io/output_file.hpp>
#include <assay/io/tolerance.hpp>
#include <assay/monitor/reporter.hpp>

namespace assay {

struct report_options {
    std::string title = "assay report";
    /// For a pair of traces, as in `diff`.
    assay::tolerance tolerance{};
};

/// The first NaN, or else the first infinity, leads the page.
[[nodiscard]] inline std::string html_report(const trace& run, const report_options& options = {}) {
    return detail::in_standard_mode([&] {
        return detail::report_page{detail::rows_of(run), detail::verdict_of(run)}.markup(
            options.title);
    });
}

/// The first step at which the runs differ leads the page. The forms for two traces are templates
/// only so that a last argument of `{}` after one trace means the options.
template <class = void>
[[nodiscard]] std::string html_report(const trace& expected, const trace& got,
                                      const report_options& options = {}) {
    const trace_diff found = diff(expected, got, options.tolerance);
    return detail::in_standard_mode([&] {
        return detail::report_page{detail::rows_of(expected, got, found),
                                   detail::verdict_of(expected, got, found)}
            .markup(options.title);
    });
}

/// A file that is already there stays as it is until the new one is whole.
inline void save_report(const std::filesystem::path& path, const trace& run,
                        const report_options& options = {}) {
    detail::replace_file(path,
                         [&](detail::output_file& file) { file.write(html_report(run, options)); });
}

template <class = void>
void save_report(const std::filesystem::path& path, const trace& expected, const trace& got,
                 const report_options& options = {}) {
    detail::replace_file(
        path, [&](detail::output_file& file) { file.write(html_report(expected, got, options)); });
}

}  // namespace assay
