// Reads the command line, and calls the command that it names.

#include "command.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <exception>
#include <functional>
#include <initializer_list>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <assay/version.hpp>

#define CXXOPTS_NO_REGEX  // it would take longer to compile than all the rest of this file
#include <cxxopts.hpp>

#include "commands.hpp"

namespace program {
namespace {

constexpr std::string_view overview = R"(assay shows and compares tensors, traces and histograms.

  assay show FILE...              the type, summary, quantiles and histogram of each tensor
  assay compare EXPECTED GOT      the first step at which two runs differ by more than rounding
  assay merge -o OUT FILE...      the sum of histogram files
  assay calibrate FILE...         a scale and a zero point for each tensor or histogram
  assay formats FILE...           what each tensor loses in fp8, MXFP4, NVFP4, int8 and int4
  assay COMMAND --help            the options of a command
  assay --version

A file is a .npy, .npz or .safetensors file, a .safetensors.index.json, a folder of such files, a
trace, or saved histograms. The exit status is 0 for success or agreement, 1 if the runs differ or
there is no verdict, and 2 for trouble.

Without a command, files are shown, except that two traces are given to compare.
)";

auto text_value() { return cxxopts::value<std::string>(); }

void add_chart_options(cxxopts::Options& options) {
    auto add = options.add_options();
    add("bins", "Number of bins (default: 20)", cxxopts::value<std::int64_t>(), "N");
    add("log", "Logarithmic bins over the positive values");
    add("abs", "Bin magnitudes");
    add("only", "Show only the names that match, such as 'h.0.*', and each in full", text_value(),
        "PATTERN");
}

void add_tolerance_options(cxxopts::Options& options) {
    auto add = options.add_options();
    add("atol", "Absolute error allowed in each value", text_value(), "X");
    add("rtol", "Relative error allowed besides", text_value(), "X");
    add("ulps", "Error allowed in units of the last place", cxxopts::value<std::int64_t>(), "N");
    add("noise", "Allow the rounding noise of float32, float16 or bfloat16, whatever is stored",
        text_value(), "TYPE");
    add("l2", "Relative error allowed in each row, such as a token", text_value(), "X");
    add("exact", "Allow no error");
    add("table", "Print the error of every step");
}

void add_pairing_options(cxxopts::Options& options) {
    auto add = options.add_options();
    add("only", "Compare only the names that match, such as 'h.0.*'", text_value(), "PATTERN");
    add("rename", "Turn GOT's names into EXPECTED's, as in 'out-*=h.*.attn'; may be repeated",
        text_value(), "FROM=TO");
    add("live", "The tensor of EXPECTED whose zeros mark padding", text_value(), "NAME");
    add("partial", "Let a run agree that was not followed to its end");
}

void add_calibration_options(cxxopts::Options& options) {
    auto add = options.add_options();
    add("method", "least_error (default), min_max, percentile or entropy", text_value(), "NAME");
    add("percent", "The share that percentile keeps (default: 99.99)", text_value(), "X");
    add("bits", "Bits of a quantised value, 2 to 16 (default: 8)", cxxopts::value<int>(), "N");
    add("unsigned", "Quantise to unsigned integers");
    add("asymmetric", "Choose a zero point too (the default for a model's activations)");
    add("symmetric", "Keep the zero point at 0 (the default otherwise)");
    add("axis", "Calibrate each channel along this axis", cxxopts::value<std::int64_t>(), "N");
    add("bins", "The most bins of a tensor's first histogram (default: 2048)",
        cxxopts::value<std::int64_t>(), "N");
    add("only", "Use only the names that match, such as 'h.0.*'", text_value(), "PATTERN");
    add("model", "The ONNX model whose tensors these are", text_value(), "FILE");
    add("o,output",
        "Also write the ranges and scales to a .safetensors file, or with any other name ONNX "
        "Runtime's TensorQuantOverrides for that model",
        text_value(), "FILE");
}

void add_format_options(cxxopts::Options& options) {
    auto add = options.add_options();
    add("format", "Some of fp8_e4m3, fp8_e5m2, mxfp8, mxfp4, nvfp4, int8 and int4 (default: all)",
        cxxopts::value<std::vector<std::string>>(), "NAME,...");
    add("block", "Values that share a scale in fp8 and int formats (default: a tensor; a row)",
        cxxopts::value<std::int64_t>(), "N");
    add("scale-rule", "floor (default) or ceil_ratio, for mxfp8 and mxfp4", text_value(), "NAME");
    add("only", "Use only the names that match, such as 'h.0.*'", text_value(), "PATTERN");
}

/// `command` is empty for a command line that names none.
cxxopts::Options options_of(const std::string& command) {
    cxxopts::Options options{command.empty() ? "assay" : "assay " + command};
    options.custom_help(command == "compare" ? "[OPTION...] EXPECTED GOT" : "[OPTION...] FILE...");
    options.set_width(100);
    if (command.empty() || command == "show") {
        add_chart_options(options);
    }
    if (command.empty() || command == "compare") {
        add_tolerance_options(options);
    }
    if (command == "compare") {
        add_pairing_options(options);
    }
    if (command == "calibrate") {
        add_calibration_options(options);
    }
    if (command == "formats") {
        add_format_options(options);
    }
    auto add = options.add_options();
    if (command == "merge") {
        add("o,output", "The file to write", text_value(), "FILE");
        add("force", "Replace histograms there that are not among the inputs");
    }
    add("json", "Print JSON in place of text");
    add("html", "Also write a report to this file", text_value(), "FILE");
    add("threads", "Number of threads; 0 means all", cxxopts::value<int>()->default_value("1"),
        "N");
    add("version", "Print the version");
    add("h,help", "Show this help");
    return options;
}

bool has_any(const cxxopts::ParseResult& given, std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [&](const char* name) { return given.count(name) > 0; });
}

template <class T>
std::optional<T> optional_of(const cxxopts::ParseResult& given, const std::string& name) {
    return given.count(name) > 0 ? std::optional{given[name].as<T>()} : std::nullopt;
}

template <class T>
T value_or(const cxxopts::ParseResult& given, const std::string& name, T otherwise) {
    return optional_of<T>(given, name).value_or(std::move(otherwise));
}

/// Reads an option as a double, and refuses trailing text. cxxopts itself would read "1e-3x" or
/// "1,5" as far as it is a number.
double real_option(const cxxopts::ParseResult& given, const std::string& name,
                   double otherwise = 0) {
    if (given.count(name) == 0) {
        return otherwise;
    }
    const auto text = given[name].as<std::string>();
    double value = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (problem != std::errc{} || end != text.data() + text.size()) {
        fail("--", name, " is '", text, "', which is not a number");
    }
    return value;
}

/// Returns the index among `choices` of a value of the option `name`.
std::size_t choice_of(const std::string& name, const std::string& text,
                      const std::vector<std::string>& choices) {
    const auto found = std::find(choices.begin(), choices.end(), text);
    if (found == choices.end()) {
        std::string list;
        for (const std::string& choice : choices) {
            list += joined(list.empty() ? "" : ", ", choice);
        }
        fail("--", name, " is '", text, "', but must be one of ", list);
    }
    return static_cast<std::size_t>(found - choices.begin());
}

std::size_t choice_option(const cxxopts::ParseResult& given, const std::string& name,
                          const std::vector<std::string>& choices) {
    return choice_of(name, given[name].as<std::string>(), choices);
}

request request_of(const cxxopts::ParseResult& given, const console& to, output_files& outputs) {
    request made{to,
                 outputs,
                 given.unmatched(),
                 {given["threads"].as<int>()},
                 given["json"].as<bool>(),
                 value_or<std::string>(given, "html", "")};
    if (given.count("html") > 0) {
        outputs.claim("--html", made.html, file_kind::report);
    }
    static_cast<void>(made.exec.name());  // this checks the number of threads
    return made;
}

show_options show_options_of(const cxxopts::ParseResult& given) {
    const assay::integer<std::int64_t> bins = value_or<std::int64_t>(given, "bins", 20);
    return {{bins.within("options", "--bins", 1, std::int64_t{assay::max_bins}),
             given["log"].as<bool>(), given["abs"].as<bool>()},
            has_any(given, {"bins", "log", "abs", "only"}),
            optional_of<std::string>(given, "only")};
}

calibrate_options calibrate_options_of(const cxxopts::ParseResult& given) {
    const assay::integer<std::int64_t> bins = value_or<std::int64_t>(given, "bins", 2048);
    calibrate_options made{
        .levels = {.percent = real_option(given, "percent", 99.99),
                   .bits = value_or(given, "bits", 8),
                   .is_signed = !given["unsigned"].as<bool>(),
                   .symmetric = !given["asymmetric"].as<bool>()},
        .has_symmetry = has_any(given, {"symmetric", "asymmetric"}),
        .bins = bins.within("options", "--bins", 2, std::int64_t{assay::max_bins}),
        .axis = optional_of<std::int64_t>(given, "axis"),
        .only = optional_of<std::string>(given, "only"),
        .model = value_or<std::string>(given, "model", ""),
        .output = value_or<std::string>(given, "output", "")};
    if (given["symmetric"].as<bool>() && given["asymmetric"].as<bool>()) {
        fail("--symmetric cannot go with --asymmetric");
    }
    if (given.count("output") > 0 && made.output.empty()) {
        fail("--output is empty");
    }
    if (made.output.ends_with(".safetensors")) {
        made.scales = std::exchange(made.output, "");
    }
    if (!made.output.empty() && made.model.empty()) {
        fail(
            "--output needs --model, the ONNX file: ONNX Runtime drops Relu and Clip, so the "
            "ranges must do their work");
    }
    if (given.count("method") > 0) {
        made.levels.method = static_cast<assay::calibration>(
            choice_option(given, "method", {"min_max", "percentile", "entropy", "least_error"}));
    }
    return made;
}

formats_options formats_options_of(const cxxopts::ParseResult& given) {
    const std::vector<std::string> all{assay::number_format_names.begin(),
                                       assay::number_format_names.end()};
    const assay::integer<std::int64_t> block = value_or<std::int64_t>(given, "block", 0);
    const std::int64_t length =
        block.within("options", "--block", given.count("block") > 0 ? 1 : 0);
    const auto rule = static_cast<assay::scale_rule>(
        choice_of("scale-rule", value_or<std::string>(given, "scale-rule", "floor"),
                  {"floor", "ceil_ratio"}));
    formats_options made{.only = optional_of<std::string>(given, "only")};
    for (const std::string& name : value_or(given, "format", all)) {
        using enum assay::number_format;
        const auto format = static_cast<assay::number_format>(choice_of("format", name, all));
        const bool fixes_block = format == mxfp8 || format == mxfp4 || format == nvfp4;
        if (std::ranges::count(made.formats, format, &assay::format_options::format) == 0) {
            made.formats.push_back({format, fixes_block ? 0 : length, rule, true});
        }
    }
    if (made.formats.empty()) {
        fail("--format is empty");
    }
    return made;
}

assay::tolerance tolerance_of(const cxxopts::ParseResult& given) {
    using enum assay::rounding;
    const auto bound = [&](const char* name) {
        const double value = real_option(given, name);
        if (!std::isfinite(value) || value < 0) {
            fail("--", name, " is ", value, ", but must be finite and at least 0");
        }
        return value;
    };
    const assay::integer<std::int64_t> ulps = value_or<std::int64_t>(given, "ulps", 0);
    assay::tolerance allowed{bound("atol"), bound("rtol"), ulps.within("options", "--ulps", 0)};
    allowed.l2 = bound("l2");
    const bool is_exact = given["exact"].as<bool>();
    if (is_exact && has_any(given, {"atol", "rtol", "ulps", "l2", "noise"})) {
        fail("--exact allows no error, so it cannot go with a tolerance or with --noise");
    }
    if (given.count("noise") > 0) {
        allowed.noise = std::array{of_float32, of_float16, of_bfloat16}.at(
            choice_option(given, "noise", {"float32", "float16", "bfloat16"}));
    } else if (!is_exact && !has_any(given, {"atol", "rtol", "ulps", "l2"})) {
        allowed.noise = of_types;
    }
    return allowed;
}

compare_options compare_options_of(const cxxopts::ParseResult& given) {
    compare_options made{.allowed = tolerance_of(given), .table = given["table"].as<bool>()};
    for (const cxxopts::KeyValue& option : given.arguments()) {
        const std::string& value = option.value();
        if (option.key() == "rename") {
            const std::size_t sign = value.find('=');
            if (sign == std::string::npos) {
                fail("--rename is \"", printable(value), "\", but must be FROM=TO");
            }
            made.rename.emplace_back(value.substr(0, sign), value.substr(sign + 1));
        } else if (option.key() == "only") {
            made.only = value;
        } else if (option.key() == "live") {
            made.live = value;
        } else if (option.key() == "partial") {
            made.partial = option.as<bool>();
        }
    }
    return made;
}

/// Checks the arguments, and returns the work that they ask for.
std::function<int()> work_of(const std::string& command, const cxxopts::ParseResult& given,
                             const request& asked) {
    const std::vector<std::string>& files = asked.files;
    const auto is_trace = [](const std::string& path) { return kind_of(path) == file_kind::trace; };
    if (command == "compare" ||
        (command.empty() && files.size() == 2 && std::ranges::any_of(files, is_trace))) {
        if (files.size() != 2) {
            fail("compare takes two files, the expected one first, but was given ", files.size());
        }
        return [=, options = compare_options_of(given)] { return compare(asked, options); };
    }
    if (!command.empty() && files.empty()) {
        fail(command, " needs a file");
    }
    if (command == "merge") {
        if (given.count("output") == 0) {
            fail("merge needs --output, the file to write");
        }
        return [=, output = given["output"].as<std::string>(), force = given["force"].as<bool>()] {
            return merge(asked, output, force);
        };
    }
    if (command == "calibrate") {
        return [=, options = calibrate_options_of(given)] { return calibrate(asked, options); };
    }
    if (command == "formats") {
        return [=, options = formats_options_of(given)] { return formats(asked, options); };
    }
    if (has_any(given, {"atol", "rtol", "ulps", "l2", "noise", "exact", "table"})) {
        fail("a tolerance needs two trace files, or the command compare");
    }
    return [=, options = show_options_of(given)] { return show(asked, options); };
}

int run_command(int argc, const char* const* argv, const console& to, output_files& outputs) {
    if (argc < 2) {
        to.errors << overview;
        return 2;
    }
    const std::string first = argv[1];
    const bool has_command = first == "show" || first == "compare" || first == "merge" ||
                             first == "calibrate" || first == "formats";
    const std::string command = has_command ? first : "";
    std::function<int()> work;
    try {
        cxxopts::Options options = options_of(command);
        const int skipped = has_command ? 1 : 0;
        const cxxopts::ParseResult given = options.parse(argc - skipped, argv + skipped);
        if (given["help"].as<bool>()) {
            to.out << (has_command ? "" : overview) << options.help();
            return 0;
        }
        if (given["version"].as<bool>()) {
            to.out << joined("assay ", ASSAY_VERSION_MAJOR, ".", ASSAY_VERSION_MINOR, ".",
                             ASSAY_VERSION_PATCH, "\n");
            return 0;
        }
        work = work_of(command, given, request_of(given, to, outputs));
    } catch (const std::exception& cause) {
        fail(cause.what(), "\nTry --help.");
    }
    return work();
}

}  // namespace

int run(int argc, const char* const* argv, const console& to) try {
    output_files outputs;
    const int status = run_command(argc, argv, to, outputs);
    outputs.commit(to.out);
    return status;
} catch (const std::bad_alloc&) {
    to.errors << "assay: there is not enough memory\n";
    return 2;
} catch (const std::exception& cause) {
    to.errors << "assay: " << printable(cause.what(), "\n") << '\n';
    return 2;
}

}  // namespace program
