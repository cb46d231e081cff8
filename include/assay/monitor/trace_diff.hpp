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

/// How far a step's kept tensors are from the expected ones. Each error is the greatest of any
/// element, and unbounded where a NaN or an infinity meets something else.
struct tensor_errors {
    double absolute = 0;
    /// Over the expected magnitude.
    double relative = 0;
    /// Representable values apart; for integers, the difference.
    std::uint64_t ulps = 0;
    std::uint64_t count = 0;
    std::uint64_t beyond_tolerance = 0;
};

struct step_difference {
    owned_step step;
    mismatch kind = mismatch::output;
    /// The places in the two traces. An extra or a missing step has only one.
    std::optional<std::size_t> expected_entry{};
    std::optional<std::size_t> got_entry{};
    std::string text{};
    /// Only from a comparison with a tolerance, where both runs kept the output.
    std::optional<tensor_errors> errors{};
};

struct trace_diff {
    /// The steps that differ, in order.
    std::vector<step_difference> steps{};
    /// Those whose bits differ, but by no more than the tolerance. They are not among `steps`.
    std::vector<step_difference> tolerated{};
    /// The number of steps that both runs read whole, and that have the same bits.
    std::size_t identical = 0;
    /// The steps that hold a value which assay could not read, and whose other values are the same
    /// or within the tolerance.
    std::vector<uncompared_step> not_compared{};
    /// Why the runs could not be said to agree even if no step differed, such as "both runs were
    /// cut short". Empty if there is no such reason.
    std::string inconclusive{};
    /// What `unmatched()` returns.
    std::vector<std::string> unmatched_names{};

    /// True if no step differs, neither run is empty or was cut short, and some output was
    /// compared.
    [[nodiscard]] bool agree() const { return steps.empty() && inconclusive.empty(); }

    /// The names that `only` or `keep` listed in either run, and that no step of that run had.
    [[nodiscard]] std::vector<std::string> unmatched() const { return unmatched_names; }

    /// Where the runs diverge. It has a value whenever they do not agree: if no step differs, that
    /// is a missing step with no name and no entry, whose text is `inconclusive`.
    [[nodiscard]] std::optional<step_difference> first() const {
        if (agree()) {
            return std::nullopt;
        }
        return steps.empty()
                   ? step_difference{.step = {}, .kind = mismatch::missing, .text = inconclusive}
                   : steps.front();
    }

    /// The verdict, and a line or more for each step that is not identical. There is no line break
    /// at the end.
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
