#pragma once

// The lines of a trace file, which docs/formats.md fixes.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <vector>

#include <assay/io/content_check.hpp>
#include <assay/io/details_json.hpp>
#include <assay/io/files.hpp>
#include <assay/io/json_fields.hpp>
#include <assay/monitor/trace.hpp>

namespace assay::detail {

inline constexpr const char* trace_format = "assay trace";
inline constexpr std::uint64_t trace_version = 1;

inline std::uint64_t line_check(const recorded_step& step, std::size_t entry) {
    content_check check;
    const auto add_record = [&](const value_record& record) {
        check.add_list(record.type);
        check.add_list(record.shape);
        check.add({record.digest});
    };
    check.add({entry, step.index});
    check.add_list(step.name);
    check.add_list(step.text);
    check.add_list(step.inputs);
    add_record(step.output);
    for (const kept_tensor& kept : step.kept) {
        check.add_list(kept.file);
        add_record(kept.record);
    }
    const summary& s = step.output.summary;
    check.add({s.count, s.nan, s.pos_inf, s.neg_inf, s.zeros});
    for (const double* real : {&s.min, &s.max, &s.mean, &s.stddev}) {
        check.add({digest_bits(is_finite(*real) ? step_float(*real, 0) : not_a_number())});
    }
    return check.value();
}

inline void put_record(json& object, const value_record& record) {
    object["type"] = text_to_json(record.type);
    object["shape"] = record.shape;
    object["digest"] = hex_text(record.digest);
}

inline value_record record_from(const field& object) {
    value_record record{.type = object["type"].text(), .digest = object["digest"].bits()};
    for (const field& extent : object["shape"].items()) {
        record.shape.push_back(
            static_cast<std::int64_t>(extent.count(std::numeric_limits<std::int64_t>::max())));
    }
    size_of_shape(record.shape);
    return record;
}

inline json summary_to_json(const summary& s) {
    return {{"count", s.count},
            {"nan", s.nan},
            {"pos_inf", s.pos_inf},
            {"neg_inf", s.neg_inf},
            {"zeros", s.zeros},
            {"min", real_to_json(s.min)},
            {"max", real_to_json(s.max)},
            {"mean", real_to_json(s.mean)},
            {"stddev", real_to_json(s.stddev)}};
}

inline summary summary_from(const field& s) {
    return {s["count"].count(),   s["nan"].count(),   s["pos_inf"].count(),
            s["neg_inf"].count(), s["zeros"].count(), s["min"].real(),
            s["max"].real(),      s["mean"].real(),   s["stddev"].real()};
}

/// Kept files are named from `folder`, the trace file's, so that both can move together.
inline std::string step_line(recorded_step step, std::size_t entry,
                             const std::filesystem::path& folder) {
    json line{{"entry", entry}, {"index", step.index}, {"name", text_to_json(step.name)}};
    put_record(line, step.output);
    line["summary"] = summary_to_json(step.output.summary);
    line["inputs"] = json::array();
    for (const std::uint64_t input : step.inputs) {
        line["inputs"].push_back(hex_text(input));
    }
    if (!step.text.empty()) {
        line["text"] = text_to_json(step.text);
    }
    for (kept_tensor& kept : step.kept) {
        kept.file = resolved(kept.file).lexically_proximate(folder).string();
        line["kept"].push_back({{"file", text_to_json(kept.file)}});
        put_record(line["kept"].back(), kept.record);
    }
    if (step.details) {
        line["details"] = details_to_json(*step.details);
    }
    line["check"] = hex_text(line_check(step, entry));
    return line.dump() + '\n';
}

inline recorded_step step_from(const field& line, std::size_t entry,
                               const std::filesystem::path& folder) {
    if (line["entry"].count() != entry) {
        fail("it holds entry ", line["entry"].count(), ", but entry ", entry, " is next");
    }
    recorded_step step{line["name"].text(), line["index"].count(), record_from(line)};
    step.output.summary = summary_from(line["summary"]);
    for (const field& input : line["inputs"].items()) {
        step.inputs.push_back(input.bits());
    }
    step.text = line.has("text") ? line["text"].text() : "";
    for (const field& kept : line.has("kept") ? line["kept"].items() : std::vector<field>{}) {
        step.kept.push_back({kept["file"].text(), record_from(kept)});
    }
    if (line.has("details")) {
        step.details = details_from(line["details"]);
    }
    require_check(line, line_check(step, entry));
    for (kept_tensor& kept : step.kept) {
        kept.file = (folder / kept.file).lexically_normal().string();
    }
    return step;
}

/// A streamed file may lack its last line; any other must have it.
inline std::string header_line(bool streamed) {
    return json{{"format", trace_format},
                {"version", trace_version},
                {"written", streamed ? "step by step" : "whole"}}
               .dump() +
           '\n';
}

/// Returns whether the file was streamed.
inline bool check_header(const field& line) {
    check_format(line, trace_format, "an assay trace", trace_version);
    const std::string written = line["written"].text();
    if (written != "whole" && written != "step by step") {
        fail(R"("written" is neither "whole" nor "step by step")");
    }
    return written != "whole";
}

inline std::string last_line(std::size_t steps, bool complete) {
    return json{{"end", complete ? "complete" : "cut short"}, {"steps", steps}}.dump() + '\n';
}

/// Returns whether the trace is complete.
inline bool check_last_line(const field& line, std::size_t steps) {
    if (line["steps"].count() != steps) {
        fail("it counts ", counted(line["steps"].count(), "step"), ", but the file holds ", steps);
    }
    const std::string end = line["end"].text();
    if (end != "complete" && end != "cut short") {
        fail(R"("end" is neither "complete" nor "cut short")");
    }
    return end == "complete";
}

}  // namespace assay::detail
