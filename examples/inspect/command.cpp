#include "command.hpp"

#include <exception>
#include <ostream>
#include <stdexcept>
#include <string>
#include <vector>

#include <cxxopts.hpp>

#include <assay/backend/simd/tag.hpp>
#include <assay/histogram/checks.hpp>

#include "npy.hpp"
#include "report.hpp"
#include "samples.hpp"

namespace inspect {
namespace {

cxxopts::Options command_line() {
    cxxopts::Options options{"inspect",
                             "Shows the type, shape, summary and histogram of .npy files, or of "
                             "built-in tensors if none is named."};
    options.custom_help("[OPTION...] [FILE.npy...]");
    auto add = options.add_options();
    add("bins", "Number of bins", cxxopts::value<std::int64_t>()->default_value("20"), "N");
    add("log", "Logarithmic bins over the positive values");
    add("abs", "Bin magnitudes");
    add("threads", "Number of threads; 0 means all", cxxopts::value<int>()->default_value("1"),
        "N");
    add("h,help", "Show this help");
    return options;
}

void show(std::ostream& out, const std::string& name, const tensor& x, const settings& chosen) {
    const std::string report =
        x.kind == 'f' ? report_floats(x, chosen) : report_integers(x, chosen);
    out << '\n'
        << name << ": " << x.type_name() << ", shape " << tuple_text(x.shape)
        << (x.fortran_order ? ", Fortran order\n" : "\n") << report << std::flush;
}

/// A bad file does not stop the others.
int show_files(const std::vector<std::string>& paths, const settings& chosen, std::ostream& out,
               std::ostream& errors) {
    int status = 0;
    for (const std::string& path : paths) {
        try {
            show(out, path, read_npy(path), chosen);
        } catch (const std::exception& cause) {
            errors << "inspect: " << path << ": " << cause.what() << '\n';
            status = 1;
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
    const settings chosen{
        .bins = assay::integer<std::int64_t>{given["bins"].as<std::int64_t>()}.within(
            "options", "--bins", 1, std::int64_t{assay::max_bins}),
        .log = given["log"].as<bool>(),
        .abs = given["abs"].as<bool>(),
        .threads = given["threads"].as<int>()};
    const std::string backend = assay::simd{.threads = chosen.threads}.name();
    out << "backend: " << backend << '\n' << std::flush;
    if (!given.unmatched().empty()) {
        return show_files(given.unmatched(), chosen, out, errors);
    }
    for (const auto& [name, x] : samples()) {
        show(out, name, x, chosen);
    }
    return 0;
} catch (const std::exception& cause) {
    errors << "inspect: " << cause.what() << "\nTry --help.\n";
    return 2;
}

}  // namespace inspect
