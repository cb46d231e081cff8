// The command `assay merge`.

#include <cstddef>
#include <filesystem>
#include <map>
#include <ostream>
#include <string>
#include <system_error>
#include <utility>

#include <assay/io/files.hpp>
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

}  // namespace

int merge(const request& given, const std::string& output) {
    namespace detail = assay::detail;
    if (std::error_code ignored; std::filesystem::exists(output, ignored) &&
                                 std::filesystem::file_size(output, ignored) > 0 &&
                                 kind_of(output) != file_kind::histograms) {
        detail::fail("--output is ", detail::printable(output),
                     ", which exists and does not hold histograms");
    }
    histogram_set sum;
    for (std::size_t i = 0; i < given.files.size(); ++i) {
        const std::string& path = given.files[i];
        const progress_line progress{given.to, i, given.files.size(), path};
        if (kind_of(path) != file_kind::histograms && std::filesystem::exists(path)) {
            detail::fail(detail::printable(path), ": this is not a file of assay histograms");
        }
        histogram_set more = load_histogram_set(path);
        if (i == 0) {
            sum = std::move(more);
        } else {
            detail::about_file(path, [&] { add_set(sum, std::move(more)); });
        }
    }
    save_histogram_set(output, sum);
    if (given.json) {
        detail::json_writer json;
        json.open('{').key("output").text(output).key("files").count(given.files.size());
        given.to.out << json.key("histograms").count(sum.histograms.size()).close('}').take()
                     << '\n';
    } else {
        given.to.out << detail::joined(detail::printable(output), ": ",
                                       detail::counted(sum.histograms.size(), "histogram"),
                                       " from ", detail::counted(given.files.size(), "file"), "\n");
    }
    if (!given.html.empty()) {
        std::string rows;
        for (const named_histogram& each : sum.histograms) {
            rows += histogram_row(sum.holds == "one" ? output : each.name, each);
        }
        detail::replace_file(given.html, [&](detail::output_file& file) {
            file.write(histogram_page(output, rows));
        });
    }
    return 0;
}

}  // namespace program
