#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <assay/core/step.hpp>
#include <assay/monitor/value_record.hpp>

namespace assay {

/// A tensor of a step's output that a `file_recorder` wrote as .npy.
struct kept_tensor {
    std::string file{};
    /// Without a summary.
    value_record record{};

    friend bool operator==(const kept_tensor&, const kept_tensor&) = default;
};

/// A small histogram of finite values, to look at. Its last bin is closed.
struct sketch {
    std::vector<double> edges{};
    std::vector<std::uint64_t> counts{};
    /// For a long tail, bins widen away from zero. Otherwise they are equal.
    bool is_stretched = false;

    friend bool operator==(const sketch&, const sketch&) = default;
};

/// What a `reporter` adds to a step. Replays and `diff` pass over it.
struct step_details {
    std::optional<double> seconds{};
    sketch histogram{};
    /// The names of the inputs, in a graph.
    std::vector<std::string> reads{};
    /// "NaN at (0, 3)"; where there is no NaN, the first infinity.
    std::string first_bad{};

    friend bool operator==(const step_details&, const step_details&) = default;
};

struct recorded_step {
    std::string name{};
    /// Within its run; for a note, its place in the trace.
    std::size_t index = 0;
    value_record output{};
    /// The digest of each input, which is 0 for one that assay cannot read.
    std::vector<std::uint64_t> inputs{};
    /// Of a note, whose name and output type are both "note".
    std::string text{};
    std::vector<kept_tensor> kept{};
    std::optional<step_details> details{};
    /// The type of each input. It is kept only where the digests do not show how much was read:
    /// where an input is empty, was read in part, or has a complex member.
    std::vector<std::string> input_types{};
    /// Kept only where a value has a complex member: for the output and then each input, the digest
    /// of its other members.
    std::vector<std::uint64_t> real_digests{};

    friend bool operator==(const recorded_step&, const recorded_step&) = default;

    [[nodiscard]] bool is_note() const { return output.type == "note"; }
};

namespace detail {

inline std::string unmatched_text(const std::vector<std::string>& names) {
    return joined("unmatched names, which a filter listed but no step had: ",
                  comma_separated(names));
}

}  // namespace detail

/// The steps of any number of runs. A step's place here is its entry number.
struct trace {
    std::vector<recorded_step> steps{};
    /// False if a run ended in an exception, or if a `file_recorder` was never closed.
    bool complete = true;
    /// The names that `only` or `keep` listed, and that no recorded step had.
    std::vector<std::string> unmatched{};

    friend bool operator==(const trace&, const trace&) = default;

    [[nodiscard]] std::size_t size() const { return steps.size(); }

    /// A line for each step, without a line break at the end.
    [[nodiscard]] std::string to_string() const {
        using detail::joined;
        using detail::printable;
        std::string text =
            joined(detail::counted(size(), "step"), complete ? "" : "; the recording was cut short",
                   unmatched.empty() ? "" : joined("; ", detail::unmatched_text(unmatched)));
        for (std::size_t entry = 0; entry < size(); ++entry) {
            const recorded_step& step = steps[entry];
            text += joined("\n", entry, "  ", printable(step.name), ": ");
            text += step.is_note() ? indented(step.text)
                                   : joined(step.output.to_string(), "; digest ",
                                            detail::hex_text(step.output.digest),
                                            step.kept.empty() ? "" : "; kept");
        }
        return text;
    }

    friend std::ostream& operator<<(std::ostream& out, const trace& shown) {
        return out << shown.to_string();
    }

private:
    static std::string indented(std::string_view text) {
        std::string result;
        for (const std::string_view line : detail::lines_of(text)) {
            result += detail::joined("\n     | ", detail::printable(line));
        }
        return result;
    }
};

namespace detail {

/// Makes the record of a step from those of its output, which it moves from, and its inputs.
[[gnu::noinline]] inline recorded_step step_of(const step& at, read_value& output,
                                               std::initializer_list<read_value> inputs) {
    bool needs_types = false;
    bool has_complex = has_complex_member(output.type);
    for (const read_value& input : inputs) {
        const bool is_complex = has_complex_member(input.type);
        has_complex = has_complex || is_complex;
        needs_types =
            needs_types || (input.type != unread_type &&
                            (input.digest == 0 || has_unread_part(input.type) || is_complex));
    }
    recorded_step recorded{std::string{at.name}, at.index};
    recorded.inputs.reserve(inputs.size());
    if (has_complex) {
        recorded.real_digests.push_back(output.real_digest);
    }
    for (const read_value& input : inputs) {
        recorded.inputs.push_back(input.digest);
        if (needs_types) {
            recorded.input_types.push_back(input.type);
        }
        if (has_complex) {
            recorded.real_digests.push_back(input.real_digest);
        }
    }
    recorded.output = std::move(output);
    return recorded;
}

template <class Backend, class Output, class... Inputs>
recorded_step record_step(const Backend& exec, passes wanted, const step& at, const Output& output,
                          const Inputs&... inputs) {
    read_value whole = record_value(exec, evaluated_if_lazy(output), wanted);
    return step_of(at, whole, {record_value(exec, inputs, {.summary = false})...});
}

inline recorded_step record_note(std::string_view text, std::size_t entry) {
    return {.name = "note", .index = entry, .output = {.type = "note"}, .text = std::string{text}};
}

}  // namespace detail
}  // namespace assay
