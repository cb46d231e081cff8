// The command `assay merge`.

#include <cstddef>
#include <filesystem>
#include <map>
#include <ostream>
#include <string>
#include <system_error>
#include <utility>

#include <assay/io/files.hpp>
#include <assay/io/joint_histogram.hpp>
#include <assay/io/output_file.hpp>

#include "commands.hpp"
#include "file_kind.hpp"
#include "histogram_page.hpp"
#include "histogram_set.hpp"
#include "progress.hpp"

namespace program {
namespace {

/// Adds maps by name, keeping the names that only one has, and lists by index.
void add_set(histogram_set& sum, histogram_set more) {
    if (more.holds != sum.holds ||
        (sum.holds != "map" && more.histograms.size() != sum.histograms.size())) {
        const auto form = [](const histogram_set& set) {
            return set.holds == "one"
                       ? "one histogram"
                       : assay::detail::joined(
                             "a ", assay::detail::printable(set.holds), " of ",
                             assay::detail::counted(set.histograms.size(), "histogram"));
        };
        assay::detail::fail("it holds ", form(more), ", but earlier files hold ", form(sum));
    }
    std::map<std::string, std::size_t> indices;
    for (std::size_t i = 0; i < sum.histograms.size(); ++i) {
        indices.emplace(sum.histograms[i].name, i);
    }
    for (std::size_t i = 0; i < more.histograms.size(); ++i) {
        if (sum.holds != "map") {
            sum.histograms[i] += more.histograms[i];
        } else if (const auto found = indices.find(more.histograms[i].name);
                   found != indices.end()) {
            sum.histograms[found->second] += more.histograms[i];
        } else {
            sum.histograms.push_back(std::move(more.histograms[i]));
        }
    }
}

/// Writes the sum of the files. Returns the number of its histograms, and their rows of a report if
/// one is wanted.
std::pair<std::size_t, std::string> merge_sets(const request& given, const std::string& output) {
    histogram_set sum;
    for (std::size_t i = 0; i < given.files.size(); ++i) {
        const std::string& path = given.files[i];
        const progress_line progress{given.to, i, given.files.size(), path};
        if (kind_of(path) < file_kind::histograms && std::filesystem::exists(path)) {
            assay::detail::fail(assay::detail::printable(path),
                                ": this is not a file of assay histograms");
        }
        histogram_set more = load_histogram_set(path);
        if (i == 0) {
            sum = std::move(more);
        } else {
            assay::detail::about_file(path, [&] { add_set(sum, std::move(more)); });
        }
    }
    save_histogram_set(output, sum);
    std::string rows;
    for (const named_histogram& each : sum.histograms) {
        rows +=
            given.html.empty() ? "" : histogram_row(sum.holds == "one" ? output : each.name, each);
    }
    return {sum.histograms.size(), rows};
}

/// Does the same for files of a joint or weighted histogram.
std::pair<std::size_t, std::string> merge_joint(const request& given, const std::string& output) {
    auto sum =
        assay::detail::load_joint_file(given.files.front(), [](auto contents) { return contents; });
    for (std::size_t i = 1; i < given.files.size(); ++i) {
        const progress_line progress{given.to, i, given.files.size(), given.files[i]};
        assay::detail::load_joint_file(given.files[i], [&](const auto& more) {
            if (more.description() != sum.description()) {
                assay::detail::fail("it is a ", more.description(), ", but earlier files hold a ",
                                    sum.description());
            }
            sum.grid.merge(more.grid);
        });
    }
    assay::detail::work_on_file("write", output, [&] { save_joint_file(output, sum); });
    return {1, given.html.empty() ? "" : grid_markup(output, sum.grid)};
}

}  // namespace

int merge(const request& given, const std::string& output) {
    namespace detail = assay::detail;
    if (std::error_code ignored; std::filesystem::exists(output, ignored) &&
                                 std::filesystem::file_size(output, ignored) > 0 &&
                                 kind_of(output) < file_kind::histograms) {
        detail::fail("--output is ", detail::printable(output),
                     ", which exists and does not hold histograms");
    }
    const bool is_joint = kind_of(given.files.front()) == file_kind::joint_histogram;
    const auto [count, rows] = is_joint ? merge_joint(given, output) : merge_sets(given, output);
    if (given.json) {
        detail::json_writer json;
        json.open('{').key("output").text(output).key("files").count(given.files.size());
        given.to.out << json.key("histograms").count(count).close('}').take() << '\n';
    } else {
        given.to.out << detail::joined(detail::printable(output), ": ",
                                       detail::counted(count, "histogram"), " from ",
                                       detail::counted(given.files.size(), "file"), "\n");
    }
    if (!given.html.empty()) {
        const std::string page = histogram_page(output, rows);
        detail::replace_file(given.html, [&](detail::output_file& file) { file.write(page); });
    }
    return 0;
}

}  // namespace program
