#pragma once

// How two recorded steps can differ, and the words for it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <assay/monitor/trace.hpp>

namespace assay {

/// Where several apply, the first one counts, except that a differing output comes before a
/// differing number of inputs. `missing` and `extra` are said of the second run.
enum class mismatch : std::uint8_t { missing, extra, name, type, shape, input, output };

/// A step in which no difference was found, but of which some value was not read in one of the
/// runs.
struct uncompared_step {
    owned_step step;
    /// The places in the two traces.
    std::size_t expected_entry = 0;
    std::size_t got_entry = 0;
    /// Says what was not read.
    std::string text{};
};

namespace detail {

/// Empty where the step did not keep the type of an input that it read.
inline std::string_view input_type(const recorded_step& step, std::size_t i) {
    if (i < step.input_types.size()) {
        return step.input_types[i];
    }
    return step.inputs[i] == 0 ? unread_type : "";
}

/// Only release 0.2 kept no type for an input with a complex member, and its digest left that out.
inline bool inputs_are_comparable(const recorded_step& a, const recorded_step& b, std::size_t i) {
    const std::string_view x = input_type(a, i);
    const std::string_view y = input_type(b, i);
    return !is_unread(x) && !is_unread(y) && !(x.empty() && has_complex_member(y)) &&
           !(y.empty() && has_complex_member(x));
}

/// Both steps have the same number of inputs.
inline std::optional<std::size_t> first_differing_input(const recorded_step& expected,
                                                        const recorded_step& got) {
    for (std::size_t i = 0; i < got.inputs.size(); ++i) {
        if (expected.inputs[i] != got.inputs[i] && inputs_are_comparable(expected, got, i)) {
            return i;
        }
    }
    return std::nullopt;
}

/// Whether comparing the two steps compares values of their outputs. Notes have none.
inline bool compares_values(const recorded_step& expected, const recorded_step& got) {
    return !expected.is_note() && !got.is_note() &&
           are_comparable(expected.output.type, got.output.type);
}

/// How the steps differ in what was read of both. See `unread_parts` for the rest.
inline std::optional<mismatch> mismatch_between(const recorded_step& expected,
                                                const recorded_step& got) {
    if (expected.name != got.name) {
        return mismatch::name;
    }
    const bool has_values = compares_values(expected, got);
    if (expected.is_note() != got.is_note() ||
        (has_values && read_part(expected.output.type) != read_part(got.output.type))) {
        return mismatch::type;
    }
    if (has_values && expected.output.shape != got.output.shape) {
        return mismatch::shape;
    }
    const bool has_as_many_inputs = expected.inputs.size() == got.inputs.size();
    if (has_as_many_inputs && first_differing_input(expected, got)) {
        return mismatch::input;
    }
    if ((has_values && expected.output.digest != got.output.digest) || expected.text != got.text) {
        return mismatch::output;
    }
    return has_as_many_inputs ? std::nullopt : std::optional{mismatch::input};
}

/// What either run did not read, such as "the output, input 1". Empty if both read everything.
inline std::string unread_parts(const recorded_step& expected, const recorded_step& got) {
    std::vector<std::string> parts;
    if (!are_comparable(expected.output.type, got.output.type)) {
        parts.emplace_back("the output");
    } else if (has_unread_part(expected.output.type) || has_unread_part(got.output.type)) {
        parts.emplace_back("part of the output");
    }
    for (std::size_t i = 0; i < std::min(expected.inputs.size(), got.inputs.size()); ++i) {
        if (!inputs_are_comparable(expected, got, i)) {
            parts.push_back(joined("input ", i));
        } else if (has_unread_part(input_type(expected, i)) ||
                   has_unread_part(input_type(got, i))) {
            parts.push_back(joined("part of input ", i));
        }
    }
    return comma_separated(parts);
}

inline std::string input_count_text(const recorded_step& expected, const recorded_step& got) {
    return joined("expected ", counted(expected.inputs.size(), "input"), ", got ",
                  got.inputs.size());
}

inline std::string input_mismatch_text(const recorded_step& expected, const recorded_step& got,
                                       const step& at) {
    if (expected.inputs.size() != got.inputs.size()) {
        return input_count_text(expected, got);
    }
    const std::size_t i = first_differing_input(expected, got).value_or(0);
    const char* output = "but the output does not";
    if (!compares_values(expected, got)) {
        output = "and the output was not compared";
    } else if (expected.output.digest != got.output.digest) {
        output = "and so does the output";
    } else if (has_unread_part(expected.output.type) || has_unread_part(got.output.type)) {
        output = "and part of the output was not compared";
    }
    return joined("input ", i,
                  i < at.inputs.size() ? joined(" (", printable(at.inputs[i].name), ")") : "",
                  " differs, ", output);
}

inline std::string note_mismatch_text(const std::string& expected, const std::string& got) {
    const auto same = std::ranges::mismatch(expected, got).in1;
    const auto line = static_cast<std::size_t>(std::count(expected.begin(), same, '\n'));
    const auto shown = [&](const std::string& text) {
        const auto lines = lines_of(text);
        return line < lines.size() ? printable(lines[line]) : "";
    };
    return joined("the text differs in line ", line + 1, "\n  expected: ", shown(expected),
                  "\n  got:      ", shown(got));
}

/// "step 3", and its entry number where that is another.
inline std::string step_text(std::size_t index, std::size_t entry, std::string_view rest) {
    return joined("step ", index, rest,
                  entry == index ? "" : joined(" [entry ", entry, " of the trace]"));
}

/// For two steps with no mismatch. Empty if they are identical, which needs all of both to be read.
inline std::optional<uncompared_step> uncompared(const recorded_step& expected,
                                                 std::size_t expected_entry,
                                                 const recorded_step& got, std::size_t got_entry) {
    const std::string parts = unread_parts(expected, got);
    if (parts.empty()) {
        return std::nullopt;
    }
    return uncompared_step{
        {got.name, got.index},
        expected_entry,
        got_entry,
        joined(step_text(got.index, got_entry, joined(" (", printable(got.name), ")")),
               ": not compared, since assay could not read ", parts)};
}

/// `expected` is null for an extra step, and `got` for a missing one. `at` may name the inputs.
inline std::string mismatch_text(mismatch kind, std::size_t entry, const recorded_step* expected,
                                 const recorded_step* got, const step& at = {}) {
    if (expected == nullptr) {
        return step_text(got->index, entry, joined(": got the extra step ", printable(got->name)));
    }
    if (got == nullptr) {
        return step_text(expected->index, entry,
                         joined(": expected ", printable(expected->name), ", which is missing"));
    }
    const std::string name = joined(" (", printable(got->name), ")");
    if (expected->is_note() && got->is_note()) {
        return joined(step_text(got->index, entry, name), ": ",
                      note_mismatch_text(expected->text, got->text));
    }
    std::string what = joined(name, ": the output differs");
    if (kind == mismatch::name) {
        what = joined(": expected ", printable(expected->name), ", got ", printable(got->name),
                      ", so the name differs");
    } else if (kind == mismatch::input) {
        what = joined(name, ": ", input_mismatch_text(*expected, *got, at));
    } else if (kind != mismatch::output) {
        what = joined(name, kind == mismatch::type ? ": the type differs" : ": the shape differs");
    } else if (expected->inputs.size() != got->inputs.size()) {
        what += joined("; also ", input_count_text(*expected, *got));
    }
    const auto shown = [](const recorded_step& one) {
        return one.is_note()
                   ? "a note"
                   : joined(one.output.to_string(), "; digest ", hex_text(one.output.digest));
    };
    return joined(step_text(got->index, entry, what), "\n  expected: ", shown(*expected),
                  "\n  got:      ", shown(*got));
}

}  // namespace detail
}  // namespace assay
