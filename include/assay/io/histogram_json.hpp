#pragma once

// Reads and writes the JSON of a histogram file, whose format docs/formats.md defines.

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <assay/io/content_check.hpp>
#include <assay/io/files.hpp>
#include <assay/io/histogram_fields.hpp>
#include <assay/io/json_fields.hpp>
#include <assay/io/json_writer.hpp>
#include <assay/io/limits.hpp>
#include <assay/io/markers.hpp>
#include <assay/io/output_file.hpp>

namespace assay::detail {

inline constexpr std::uint64_t histogram_version = 2;

/// Adds to a file's check what the histogram knows besides its counts, if anything.
inline void add_facts(content_check& sum, const saved_histogram& h) {
    if (!h.facts) {
        return;
    }
    const auto& facts = *h.facts;
    const std::array bounds{facts.bounds.least, facts.bounds.greatest};
    sum.add_reals(bounds.data(), facts.is_exact && !facts.bounds.is_empty() ? 2 : 0);
    sum.add({facts.is_exact ? 1U : 0U, facts.zeros, facts.may_be_negative() ? 1U : 0U});
}

/// The contents of a histogram file.
struct histogram_file {
    /// What was saved: "one", "list" or "map".
    std::string holds;
    std::vector<saved_histogram> histograms{};

    /// The value of the file's "check" field.
    [[nodiscard]] std::uint64_t check() const {
        content_check sum;
        sum.add_list(holds);
        for (const saved_histogram& h : histograms) {
            for (const std::string* text : {&h.name, &h.kind, &h.type, &h.spacing}) {
                sum.add_list(*text);
            }
            add_facts(sum, h);
            sum.add_reals(h.rule.edges.data(), h.rule.edges.size());
            sum.add_list(h.slots);
            sum.add({h.rule.include_high ? 1U : 0U, h.rule.abs ? 1U : 0U, h.most_bins, h.level,
                     h.first_cell});
        }
        return sum.value();
    }
};

[[noreturn]] inline void fail_on_large_file() {
    fail("a histogram file can have at most ", max_histogram_file_bytes >> 30,
         " GiB, which is the limit");
}

inline void check_file_bins(std::uint64_t bins) {
    if (bins > max_histogram_file_bins) {
        fail("a histogram file can have at most ", max_histogram_file_bins,
             " bins, which is the limit");
    }
}

/// Writes a histogram file, with a line for each histogram.
template <class = void>
void write_histograms(output_file& file, const histogram_file& contents) {
    if (contents.histograms.size() > max_list_items) {
        fail("a file can hold at most ", max_list_items, " histograms, which is the limit");
    }
    std::uint64_t bins = 0;
    for (const saved_histogram& h : contents.histograms) {
        check_file_bins(bins += h.bins());
    }
    std::uint64_t size = 0;
    const auto write = [&](std::string_view text) {
        size += text.size();
        if (size > max_histogram_file_bytes) {
            fail_on_large_file();
        }
        file.write(text);
    };
    json_writer head;
    head.open('{');
    head.key("format").text(histogram_format);
    head.key("version").count(histogram_version);
    head.key("holds").text(contents.holds);
    head.key("check").bits(contents.check());
    write(head.key("histograms").open('[').take());
    for (const char* separator = "\n"; const saved_histogram& h : contents.histograms) {
        write(std::exchange(separator, ",\n"));
        write(histogram_to_json(h, contents.holds == "map"));
    }
    write("\n]}\n");
}

/// Returns `work()`. If that throws an error, the histogram's index is put before the message.
template <class Work>
auto about_histogram(std::size_t index, const Work& work) {
    try {
        return work();
    } catch (const error& cause) {
        fail("histogram ", index, ": ", cause.what());
    }
}

/// `file` is the open stream of `path`.
template <class = void>
json_document parse_histogram_file(std::ifstream& file, const std::filesystem::path& path) {
    std::error_code problem;  // a pipe has no size
    if (const auto size = std::filesystem::file_size(path, problem);
        !problem && size > max_histogram_file_bytes) {
        fail_on_large_file();
    }
    if (file.peek() == std::ifstream::traits_type::eof()) {
        fail("the file is empty");
    }
    json_document parsed = parse_json_stream(file);
    if (!parsed.problem.empty()) {
        fail(parsed.problem);
    }
    return parsed;
}

/// Reads a histogram file, and throws if it is damaged.
template <class = void>
histogram_file read_histograms(std::ifstream& file, const std::filesystem::path& path) {
    const json_document parsed = parse_histogram_file(file, path);
    const field top{parsed, "the file"};
    if (top.has("format") && top["format"].text() == joint_format) {
        fail("it holds a joint or weighted histogram, but histograms of single values are needed");
    }
    check_format(top, histogram_format, "a file of assay histograms", histogram_version);
    histogram_file contents{top["holds"].text()};
    const field list = top["histograms"];
    const bool is_version_1 = top["version"].count() == 1;
    // A few bytes can stand for many empty bins, so those are added up before any is allocated.
    for (std::size_t i = 0, bins = 0; !is_version_1 && i < list.length(); ++i) {
        check_file_bins(bins +=
                        about_histogram(i, [&] { return list.item(i)["bins"].count(max_bins); }));
    }
    for (std::size_t i = 0; i < list.length(); ++i) {
        contents.histograms.push_back(about_histogram(i, [&] {
            return histogram_from(list.item(i), contents.holds == "map", is_version_1);
        }));
    }
    require_check(top, contents.check());
    return contents;
}

}  // namespace assay::detail
