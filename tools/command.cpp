#include "command.hpp"

#include <algorithm>
#include <charconv>
#include <exception>
#include <ostream>
#include <stdexcept>
#include <string>
#include <vector>

#include <cxxopts.hpp>

#include <assay/backend/simd/tag.hpp>
#include <assay/histogram/checks.hpp>
#include <assay/monitor/trace.hpp>

#include "npy.hpp"
#include "report.hpp"
#include "samples.hpp"
#include "traces.hpp"

namespace inspect {
namespace {

cxxopts::Options command_line() {
    cxxopts::Options options{
        "inspect",
        "Shows the type, shape, summary and histogram of .npy files, or of "
        "built-in tensors if none is named.\nShows the steps of a trace file, and compares two."};
    options.custom_help("[OPTION...] [FILE.npy... | TRACE | EXPECTED_TRACE GOT_TRACE]");
    auto add = options.add_options();
    add("bins", "Number of bins", cxxopts::value<std::int64_t>()->default_value("20"), "N");
    add("log", "Logarithmic bins over the positive values");
    add("abs", "Bin magnitudes");
    add("threads", "Number of threads; 0 means all", cxxopts::value<int>()->default_value("1"),
        "N");
    add("atol", "Absolute error allowed in kept tensors",
        cxxopts::value<std::string>()->default_value("0"), "X");
    add("rtol", "Relative error allowed besides", cxxopts::value<std::string>()->default_value("0"),
        "X");
    add("ulps", "Error allowed in units of the last place",
        cxxopts::value<std::int64_t>()->default_value("0"), "N");
    add("html", "Also write a report to this file", cxxopts::value<std::string>(), "FILE");
    add("h,help", "Show this help");
    return options;
}

/// Reads an option as a double, and refuses trailing text. cxxopts itself
/// would read "1e-3x" or "1,5" as far as it is a number.
double real_option(const cxxopts::ParseResult& given, const std::string& name) {
    const auto text = given[name].as<std::string>();
    double value = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (problem != std::errc{} || end != text.data() + text.size()) {
        assay::detail::fail("--", name, " is '", text, "', which is not a number");
    }
    return value;
}

/// Returns the argument of --html, or an empty string. It must end in .html: if the user forgot it,
/// the option would take the name of an input file, and overwrite that.
std::string html_path(const cxxopts::ParseResult& given) {
    if (given.count("html") == 0) {
        return "";
    }
    const auto path = given["html"].as<std::string>();
    if (!path.ends_with(".html") && !path.ends_with(".htm")) {
        assay::detail::fail("--html is '", path, "', but a report's name must end in .html");
    }
    return path;
}

/// Compares two trace files, and returns the exit status.
int compare(const cxxopts::ParseResult& given, std::ostream& out, std::ostream& errors) {
    const tolerance allowed{real_option(given, "atol"), real_option(given, "rtol"),
                            given["ulps"].as<std::int64_t>()};
    try {
        return compare_traces(out, given.unmatched()[0], given.unmatched()[1], allowed,
                              html_path(given))
                   ? 0
                   : 1;
    } catch (const std::exception& cause) {
        errors << "inspect: " << cause.what() << '\n';
        return 2;
    }
}

void show(std::ostream& out, const std::string& name, const tensor& x, const settings& chosen) {
    const std::string report =
        x.kind == 'f' ? report_floats(x, chosen) : report_integers(x, chosen);
    out << '\n'
        << name << ": " << x.type_name() << ", shape " << tuple_text(x.shape)
        << (x.fortran_order ? ", Fortran order\n" : "\n") << report << std::flush;
    if (chosen.page != nullptr) {
        assay::recorded_step& step = chosen.page->steps.back();
        step.name = name;
        step.output.type = x.type_name();
        if (step.details) {
            step.details->seconds.reset();
        }
    }
}

/// Shows each file, going on after a bad one, and returns the exit status.
int show_files(const std::vector<std::string>& paths, const settings& chosen, std::ostream& out,
               std::ostream& errors) {
    int status = 0;
    for (const std::string& path : paths) {
        const bool as_trace = is_trace(path);  // whose errors name the file themselves
        try {
            as_trace ? show_trace(out, path, chosen.page) : show(out, path, read_npy(path), chosen);
        } catch (const std::exception& cause) {
            errors << "inspect: " << (as_trace ? "" : path + ": ") << cause.what() << '\n';
            status = 2;
        }
    }
    return status;
}

}  // namespace

int run(int argc, const char* const* argv, std::ostream& out, std::ostream& errors) try {
    cxxopts::Options options = command_line();
    const cxxopts::ParseResult given = options.parse(argc, argv);
    if (given["help"].as<bool>()) {
        out << options.help();
        return 0;
    }
    if (given.unmatched().size() == 2 && std::ranges::any_of(given.unmatched(), is_trace)) {
        return compare(given, out, errors);
    }
    if (given.count("atol") + given.count("rtol") + given.count("ulps") > 0) {
        throw std::runtime_error{"a tolerance needs two trace files"};
    }
    const std::string html = html_path(given);
    assay::trace page;
    const settings chosen{
        .bins = assay::integer<std::int64_t>{given["bins"].as<std::int64_t>()}.within(
            "options", "--bins", 1, std::int64_t{assay::max_bins}),
        .log = given["log"].as<bool>(),
        .abs = given["abs"].as<bool>(),
        .threads = given["threads"].as<int>(),
        .page = html.empty() ? nullptr : &page};
    const std::string backend = assay::simd{.threads = chosen.threads}.name();
    out << "backend: " << backend << '\n' << std::flush;
    const std::vector<std::string>& paths = given.unmatched();
    const int status = show_files(paths, chosen, out, errors);
    if (paths.empty()) {
        for (const auto& [name, x] : samples()) {
            show(out, name, x, chosen);
        }
    }
    if (!html.empty() && status == 0) {  // a page that left a file out could pass for a clean one
        save_page(html, page, paths.size() == 1 ? paths.front() : "inspect");
    }
    return status;
} catch (const std::exception& cause) {
    errors << "inspect: " << cause.what() << "\nTry --help.\n";
    return 2;
}

}  // namespace inspect
