#pragma once

// The lines of a trace file, which docs/formats.md fixes.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include <assay/io/content_check.hpp>
#include <assay/io/details_json.hpp>
#include <assay/io/files.hpp>
#include <assay/io/json_fields.hpp>
#include <assay/io/json_writer.hpp>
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

inline value_record record_from(const field& object) {
    value_record record{.type = object["type"].text(), .digest = object["digest"].bits()};
    for (const field& extent : object["shape"].items()) {
        record.shape.push_back(
            static_cast<std::int64_t>(extent.count(std::numeric_limits<std::int64_t>::max())));
    }
    size_of_shape(record.shape);
    return record;
}

inline std::string summary_to_json(const summary& s) {
    return json_object({{"count", json_count(s.count)},
                        {"nan", json_count(s.nan)},
                        {"pos_inf", json_count(s.pos_inf)},
                        {"neg_inf", json_count(s.neg_inf)},
                        {"zeros", json_count(s.zeros)},
                        {"min", json_real(s.min)},
                        {"max", json_real(s.max)},
                        {"mean", json_real(s.mean)},
                        {"stddev", json_real(s.stddev)}});
}

inline summary summary_from(const field& s) {
    return {s["count"].count(),   s["nan"].count(),   s["pos_inf"].count(),
            s["neg_inf"].count(), s["zeros"].count(), s["min"].real(),
            s["max"].real(),      s["mean"].real(),   s["stddev"].real()};
}

inline std::string kept_to_json(const kept_tensor& kept) {
    return json_object({{"file", json_text(kept.file)},
                        {"type", json_text(kept.record.type)},
                        {"shape", json_counts(kept.record.shape)},
                        {"digest", json_bits(kept.record.digest)}});
}

[[noreturn]] inline void fail_on_long_line() {
    fail("the line is longer than ", max_line_bytes >> 20, " MiB, which is the limit");
}

/// Adds the line break.
inline std::string checked_line(std::string line) {
    if (line.size() > max_line_bytes) {
        fail_on_long_line();
    }
    line += '\n';
    return line;
}

/// Kept files are named from `folder`, the trace file's, so that both can move together.
inline std::string step_line(recorded_step step, std::size_t entry,
                             const std::filesystem::path& folder) try {
    for (kept_tensor& kept : step.kept) {
        kept.file = resolved(kept.file).lexically_proximate(folder).string();
    }
    const bool has_types = !step.input_types.empty();
    const bool has_reals = !step.real_digests.empty();
    return checked_line(json_object(
        {{"entry", json_count(entry)},
         {"index", json_count(step.index)},
         {"name", json_text(step.name)},
         {"type", json_text(step.output.type)},
         {"shape", json_counts(step.output.shape)},
         {"digest", json_bits(step.output.digest)},
         {"summary", summary_to_json(step.output.summary)},
         {"inputs", json_list(step.inputs, json_bits)},
         {"input_types", has_types ? json_list(step.input_types, json_text) : ""},
         {"real_digests", has_reals ? json_list(step.real_digests, json_bits) : ""},
         {"text", step.text.empty() ? "" : json_text(step.text)},
         {"kept", step.kept.empty() ? "" : json_list(step.kept, kept_to_json)},
         {"details", step.details ? details_to_json(*step.details) : ""},
         {"check", json_bits(line_check(step, entry))},
         {"input_types_check", has_types ? json_bits(check_of(step.input_types)) : ""},
         {"real_digests_check", has_reals ? json_bits(check_of(step.real_digests)) : ""}}));
} catch (const error& cause) {
    fail("cannot write entry ", entry, " of a trace: ", cause.what());
}

inline recorded_step step_from(const field& line, std::size_t entry,
                               const std::filesystem::path& folder) {
    if (line["entry"].count() != entry) {
        fail("it holds entry ", line["entry"].count(), ", but entry ", entry, " is next");
    }
    recorded_step step{line["name"].text(), line["index"].count(), record_from(line)};
    step.output.summary = summary_from(line["summary"]);
    step.inputs = line["inputs"].each(&field::bits);
    step.input_types = checked_list(line, "input_types", "input_types_check", &field::text);
    step.real_digests = checked_list(line, "real_digests", "real_digests_check", &field::bits);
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
    return checked_line(json_object({{"format", json_text(trace_format)},
                                     {"version", json_count(trace_version)},
                                     {"written", json_text(streamed ? "step by step" : "whole")}}));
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

/// `steps` is given apart, since a `file_recorder` keeps none in its trace.
inline std::string last_line(const trace& recorded, std::size_t steps) {
    const bool has_names = !recorded.unmatched.empty();
    return checked_line(json_object(
        {{"end", json_text(recorded.complete ? "complete" : "cut short")},
         {"unmatched", has_names ? json_list(recorded.unmatched, json_text) : ""},
         {"steps", json_count(steps)},
         {"unmatched_check", has_names ? json_bits(check_of(recorded.unmatched)) : ""}}));
}

/// Checks the last line against the steps that were read, and takes the rest of the trace from it.
inline void read_last_line(const field& line, trace& recorded) {
    const std::size_t steps = recorded.size();
    if (line["steps"].count() != steps) {
        fail("it counts ", counted(line["steps"].count(), "step"), ", but the file holds ", steps);
    }
    const std::string end = line["end"].text();
    if (end != "complete" && end != "cut short") {
        fail(R"("end" is neither "complete" nor "cut short")");
    }
    recorded.complete = end == "complete";
    recorded.unmatched = checked_list(line, "unmatched", "unmatched_check", &field::text);
}

}  // namespace assay::detail
