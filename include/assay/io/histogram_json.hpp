#pragma once

// The JSON of a histogram file, which docs/formats.md fixes.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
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

struct histogram_file {
    /// "one", "list" or "map".
    std::string holds;
    std::vector<saved_histogram> histograms{};

    [[nodiscard]] std::uint64_t check() const {
        content_check sum;
        sum.add_list(holds);
        for (const saved_histogram& h : histograms) {
            for (const std::string* text : {&h.name, &h.kind, &h.type, &h.spacing}) {
                sum.add_list(*text);
            }
            sum.add_reals(h.rule.edges);
            sum.add_list(h.slots);
            sum.add({h.rule.include_high ? 1U : 0U, h.rule.abs ? 1U : 0U, h.most_bins, h.level,
                     h.first_cell});
        }
        return sum.value();
    }
};

inline std::string histogram_to_json(const saved_histogram& h, bool named) {
    const bool is_streaming = h.kind == "streaming";
    return json_object(
        {{"name", named ? json_text(h.name) : ""},
         {"kind", json_text(h.kind)},
         {"type", json_text(h.type)},
         {"spacing", json_text(h.spacing)},
         {"include_high", json_flag(h.rule.include_high)},
         {"abs", json_flag(h.rule.abs)},
         {"underflow", json_count(h.slots.front())},
         {"overflow", json_count(h.slots[h.rule.overflow_slot()])},
         {"nan", json_count(h.slots[h.rule.nan_slot()])},
         {"most_bins", is_streaming ? json_count(h.most_bins) : ""},
         {"level", is_streaming ? json_count(h.level) : ""},
         {"first_cell", is_streaming ? json_bits(h.first_cell) : ""},
         {"edges", json_list(h.rule.edges, json_real)},
         {"counts", json_counts(std::span{h.slots}.subspan(1, h.slots.size() - 3))}});
}

inline saved_histogram histogram_from(const field& object, bool named) {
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

/// Writes one histogram to a line.
inline void write_histograms(const std::filesystem::path& path, const histogram_file& contents) {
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
        std::string head = json_object({{"format", json_text(histogram_format)},
                                        {"version", json_count(histogram_version)},
                                        {"holds", json_text(contents.holds)},
                                        {"check", json_bits(contents.check())},
                                        {"histograms", "["}});
        head.pop_back();  // the object and its list stay open
        write(head);
        for (const char* separator = "\n"; const saved_histogram& h : contents.histograms) {
            write(std::exchange(separator, ",\n"));
            write(histogram_to_json(h, contents.holds == "map"));
        }
        write("\n]}\n");
    });
}

/// Calls `work()`, and says in any error of its which histogram it was about.
template <class Work>
auto about_histogram(std::size_t index, const Work& work) {
    try {
        return work();
    } catch (const error& cause) {
        fail("histogram ", index, ": ", cause.what());
    }
}

/// `file` is `path`, opened.
inline histogram_file read_histograms(std::ifstream& file, const std::filesystem::path& path) {
    std::error_code none_for_a_pipe;
    if (const auto size = std::filesystem::file_size(path, none_for_a_pipe);
        !none_for_a_pipe && size > max_histogram_file_bytes) {
        fail_on_large_file();
    }
    if (file.peek() == std::ifstream::traits_type::eof()) {
        fail("the file is empty");
    }
    const parsed_json parsed = parse_json(file);
    if (!parsed.problem.empty()) {
        fail(parsed.problem);
    }
    const field top{parsed.value, "the file"};
    check_format(top, histogram_format, "a file of assay histograms", histogram_version);
    histogram_file contents{top["holds"].text()};
    for (const field& object : top["histograms"].items()) {
        contents.histograms.push_back(about_histogram(contents.histograms.size(), [&] {
            return histogram_from(object, contents.holds == "map");
        }));
    }
    require_check(top, contents.check());
    return contents;
}

}  // namespace assay::detail
