#pragma once

// How two recorded steps can differ, and the words for it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <assay/monitor/trace.hpp>

namespace assay {

/// Where several apply, the first one counts. `missing` and `extra` are said of the second run.
enum class mismatch : std::uint8_t { missing, extra, name, type, shape, input, output };

namespace detail {

inline std::optional<mismatch> mismatch_between(const recorded_step& expected,
                                                const recorded_step& got) {
    if (expected.name != got.name) {
        return mismatch::name;
    }
    if (expected.output.type != got.output.type) {
        return mismatch::type;
    }
    if (expected.output.shape != got.output.shape) {
        return mismatch::shape;
    }
    if (expected.inputs != got.inputs) {
        return mismatch::input;
    }
    if (expected.output.digest != got.output.digest || expected.text != got.text) {
        return mismatch::output;
    }
    return std::nullopt;
}

inline std::string input_mismatch_text(const recorded_step& expected, const recorded_step& got,
                                       const step& at) {
    if (expected.inputs.size() != got.inputs.size()) {
        return joined("expected ", counted(expected.inputs.size(), "input"), ", got ",
                      got.inputs.size());
    }
    const auto i = static_cast<std::size_t>(std::ranges::mismatch(expected.inputs, got.inputs).in1 -
                                            expected.inputs.begin());
    return joined("input ", i,
                  i < at.inputs.size() ? joined(" (", printable(at.inputs[i].name), ")") : "",
                  " differs, ",
                  expected.output.digest == got.output.digest ? "but the output does not"
                                                              : "and so does the output");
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
