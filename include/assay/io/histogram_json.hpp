#pragma once

// Reads and writes the JSON of a histogram file, whose format docs/formats.md defines.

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
#include <assay/io/json_fields.hpp>
#include <assay/io/json_writer.hpp>
#include <assay/io/limits.hpp>
#include <assay/io/output_file.hpp>
#include <assay/io/saved_histogram.hpp>

namespace assay::detail {

inline constexpr const char* histogram_format = "assay histograms";
inline constexpr std::uint64_t histogram_version = 1;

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
            sum.add_reals(h.rule.edges.data(), h.rule.edges.size());
            sum.add_list(h.slots);
            sum.add({h.rule.include_high ? 1U : 0U, h.rule.abs ? 1U : 0U, h.most_bins, h.level,
                     h.first_cell});
        }
        return sum.value();
    }
};

template <class = void>
std::string histogram_to_json(const saved_histogram& h, bool named) {
    json_writer json;
    json.open('{');
    if (named) {
        json.key("name").text(h.name);
    }
    json.key("kind").text(h.kind);
    json.key("type").text(h.type);
    json.key("spacing").text(h.spacing);
    json.key("include_high").flag(h.rule.include_high);
    json.key("abs").flag(h.rule.abs);
    json.key("underflow").count(h.slots.front());
    json.key("overflow").count(h.slots[h.rule.overflow_slot()]);
    json.key("nan").count(h.slots[h.rule.nan_slot()]);
    if (h.kind == "streaming") {
        json.key("most_bins").count(h.most_bins);
        json.key("level").count(h.level);
        json.key("first_cell").bits(h.first_cell);
    }
    json.key("edges").reals(h.rule.edges);
    json.key("counts").list(h.slots.size() - 3, [&](std::size_t i) { json.count(h.slots[i + 1]); });
    return json.close('}').take();
}

template <class = void>
saved_histogram histogram_from(const field& object, bool named) {
    saved_histogram h{
        named ? object["name"].text() : "",
        object["kind"].text(),
        object["type"].text(),
        object["spacing"].text(),
        {object["edges"].reals(), object["include_high"].flag(), object["abs"].flag()},
        object["counts"].counts()};
    if (h.slots.size() != h.rule.bins()) {
        fail("it has ", counted(h.rule.edges.size(), "edge"), " but ",
             counted(h.slots.size(), "count"));
    }
    h.slots.insert(h.slots.begin(), object["underflow"].count());
    h.slots.insert(h.slots.end(), {object["overflow"].count(), object["nan"].count()});
    if (h.kind == "streaming") {
        h.most_bins = object["most_bins"].count();
        h.level = object["level"].count();
        h.first_cell = object["first_cell"].bits();
        restore_flushed_edges(h);
    }
    return h;
}

[[noreturn]] inline void fail_on_large_file() {
    fail("a histogram file can have at most ", max_histogram_file_bytes >> 30,
         " GiB, which is the limit");
}

/// Writes a histogram file, with a line for each histogram.
template <class = void>
void write_histograms(const std::filesystem::path& path, const histogram_file& contents) {
    if (contents.histograms.size() > max_list_items) {
        fail("a file can hold at most ", max_list_items, " histograms, which is the limit");
    }
    replace_file(path, [&](output_file& file) {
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
    });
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

/// Reads a histogram file, and throws if it is damaged. `file` is the open stream of `path`.
template <class = void>
histogram_file read_histograms(std::ifstream& file, const std::filesystem::path& path) {
    std::error_code problem;  // a pipe has no size
    if (const auto size = std::filesystem::file_size(path, problem);
        !problem && size > max_histogram_file_bytes) {
        fail_on_large_file();
    }
    if (file.peek() == std::ifstream::traits_type::eof()) {
        fail("the file is empty");
    }
    const json_document parsed = parse_json_stream(file);
    if (!parsed.problem.empty()) {
        fail(parsed.problem);
    }
    const field top{parsed, "the file"};
    check_format(top, histogram_format, "a file of assay histograms", histogram_version);
    histogram_file contents{top["holds"].text()};
    const field list = top["histograms"];
    for (std::size_t i = 0; i < list.length(); ++i) {
        contents.histograms.push_back(about_histogram(
            i, [&] { return histogram_from(list.item(i), contents.holds == "map"); }));
    }
    require_check(top, contents.check());
    return contents;
}

}  // namespace assay::detail
