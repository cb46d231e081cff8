#pragma once

// The JSON of a histogram file, which docs/formats.md fixes.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include <assay/io/content_check.hpp>
#include <assay/io/files.hpp>
#include <assay/io/json_fields.hpp>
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

inline json histogram_to_json(const saved_histogram& h, bool named) {
    json object = named ? json{{"name", text_to_json(h.name)}} : json::object();
    object.update({{"kind", h.kind},
                   {"type", h.type},
                   {"spacing", h.spacing},
                   {"include_high", h.rule.include_high},
                   {"abs", h.rule.abs},
                   {"underflow", h.slots.front()},
                   {"overflow", h.slots[h.rule.overflow_slot()]},
                   {"nan", h.slots[h.rule.nan_slot()]}});
    if (h.kind == "streaming") {
        object.update({{"most_bins", h.most_bins},
                       {"level", h.level},
                       {"first_cell", hex_text(h.first_cell)}});
    }
    object["edges"] = h.rule.edges;
    object["counts"] = std::vector<std::uint64_t>(h.slots.begin() + 1, h.slots.end() - 2);
    return object;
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
    }
    return h;
}

/// One histogram to a line.
inline void write_histograms(const std::filesystem::path& path, const histogram_file& contents) {
    replace_file(path, [&](output_file& file) {
        std::string head = json{{"format", histogram_format},
                                {"version", histogram_version},
                                {"holds", contents.holds},
                                {"check", hex_text(contents.check())}}
                               .dump();
        head.pop_back();
        file.write(head + R"(,"histograms":[)");
        for (const char* separator = "\n"; const saved_histogram& h : contents.histograms) {
            file.write(separator + histogram_to_json(h, contents.holds == "map").dump());
            separator = ",\n";
        }
        file.write("\n]}\n");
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

inline histogram_file read_histograms(std::ifstream& file) {
    if (file.peek() == std::ifstream::traits_type::eof()) {
        fail("the file is empty");
    }
    json parsed;
    try {
        parsed = json::parse(file);
    } catch (const json::parse_error& cause) {
        fail(file.eof() ? "the file ends early" : "it is not one JSON value in UTF-8", ", at byte ",
             cause.byte);
    } catch (const json::out_of_range&) {
        fail("it holds a number too large for a double");
    }
    const field top{parsed, "the file"};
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
