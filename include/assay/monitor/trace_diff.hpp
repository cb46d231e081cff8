#pragma once

// The result of comparing two traces.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <assay/core/step.hpp>
#include <assay/monitor/mismatch.hpp>

namespace assay {

/// Measures how far a step's kept tensors are from the expected ones. Each error is the greatest
/// over all values. If a NaN or an infinity is paired with a different value, `absolute` and
/// `relative` are infinite and `ulps` has its maximum.
struct tensor_errors {
    /// The greatest |got - expected|.
    double absolute = 0;
    /// The greatest |got - expected| / |expected|. It is infinite if a value differs from an
    /// expected 0.
    double relative = 0;
    /// The greatest distance in units in the last place. For integers, that is their difference.
    std::uint64_t ulps = 0;
    /// The number of values compared. A complex element counts as two.
    std::uint64_t count = 0;
    /// The number of values that are not within the tolerance.
    std::uint64_t beyond_tolerance = 0;
};

/// A step that differs between two traces.
struct step_difference {
    /// The step's name and index in the second run or, if it is missing there, in the expected run.
    owned_step step;
    /// The way in which the step differs.
    mismatch kind = mismatch::output;
    /// The step's entry number in the expected trace. An extra step has none.
    std::optional<std::size_t> expected_entry{};
    /// The step's entry number in the second trace. A missing step has none.
    std::optional<std::size_t> got_entry{};
    /// A message that describes the difference, in one or more lines.
    std::string text{};
    /// The sizes of the errors. Only a `diff` with a tolerance measures them, and only if both runs
    /// kept the output.
    std::optional<tensor_errors> errors{};
};

/// The result of comparing two traces with `diff`.
struct trace_diff {
    /// The steps that differ, in order.
    std::vector<step_difference> steps{};
    /// The steps whose bits differ, but by no more than the tolerance. They are not among `steps`.
    std::vector<step_difference> tolerated{};
    /// The number of steps that both runs read in full, and that have the same bits.
    std::size_t identical = 0;
    /// The steps that hold a value which assay could not read, and whose other values are the same
    /// or within the tolerance.
    std::vector<uncompared_step> not_compared{};
    /// The reason why the runs cannot be said to agree even if no step differs, such as "both runs
    /// were cut short". It is empty if there is no such reason.
    std::string inconclusive{};
    /// The names in either trace's `trace::unmatched`, each listed once.
    std::vector<std::string> unmatched_names{};

    /// Returns true if no step differs, neither run is empty or was cut short, and some output was
    /// compared.
    [[nodiscard]] bool agree() const { return steps.empty() && inconclusive.empty(); }

    /// Returns the names that `only` or `keep` listed in either run, but that no step of that run
    /// had.
    [[nodiscard]] std::vector<std::string> unmatched() const { return unmatched_names; }

    /// Returns the first step that differs, or nothing if the runs agree. If they do not agree
    /// although no step differs, it returns a missing step with no name and no entry numbers, whose
    /// text is `inconclusive`.
    [[nodiscard]] std::optional<step_difference> first() const {
        if (agree()) {
            return std::nullopt;
        }
        return steps.empty()
                   ? step_difference{.step = {}, .kind = mismatch::missing, .text = inconclusive}
                   : steps.front();
    }

    /// Returns the verdict, and a line or more for each step that is not identical. There is no
    /// line break at the end.
    [[nodiscard]] std::string to_string() const {
        using detail::joined;
        std::string text = joined(
            verdict(), tolerated.empty() ? "" : joined(tolerated.size(), " within tolerance, "),
            not_compared.empty() ? "" : joined(not_compared.size(), " not compared, "),
            detail::counted(identical, "identical step"),
            steps.empty() || inconclusive.empty() ? "" : joined("; ", inconclusive));
        for (const auto* list : {&steps, &tolerated}) {
            for (const step_difference& difference : *list) {
                text += joined("\n", difference.text);
            }
        }
        for (const uncompared_step& step : not_compared) {
            text += joined("\n", step.text);
        }
        if (!unmatched_names.empty()) {
            text += joined("\n", detail::unmatched_text(unmatched_names));
        }
        return text;
    }

    /// Writes `diff.to_string()`.
    friend std::ostream& operator<<(std::ostream& out, const trace_diff& diff) {
        return out << diff.to_string();
    }

private:
    [[nodiscard]] std::string verdict() const {
        using detail::joined;
        if (!steps.empty()) {
            return joined("the runs diverge at ", detail::printable(steps[0].step.name), ": ",
                          steps.size(), " differing, ");
        }
        if (!inconclusive.empty()) {
            return joined("no verdict, since ", inconclusive, ": ");
        }
        return not_compared.empty() ? "the runs agree: " : "the runs agree where they were read: ";
    }
};

}  // namespace assay
