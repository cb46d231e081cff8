#pragma once

// What a report says when it has found nothing. It calls a run clean only as far as it was read.

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <assay/monitor/trace.hpp>
#include <assay/monitor/trace_diff.hpp>

namespace assay::detail {

struct report_verdict {
    bool is_pair = false;
    /// The heading of a page with no finding to lead it.
    std::string heading{};
    /// False if the heading says that there is no verdict.
    bool is_conclusive = true;
    bool is_complete = true;
    std::vector<std::string> unmatched{};
};

inline report_verdict verdict_of(const trace& run) {
    report_verdict verdict{.is_complete = run.complete, .unmatched = run.unmatched};
    const auto count = [&](auto test) {
        return std::ranges::count_if(run.steps, [&](const recorded_step& step) {
            return !step.is_note() && test(step.output.type);
        });
    };
    if (count([](const std::string& type) { return !is_unread(type); }) == 0) {
        verdict.heading = run.size() == 0 ? "No verdict, since the run was empty"
                                          : "No verdict, since no value was read";
        verdict.is_conclusive = false;
    } else if (!run.complete) {
        verdict.heading = "No verdict, since the run was cut short";
        verdict.is_conclusive = false;
    } else {
        verdict.heading = count(has_unread_part) == 0
                              ? "No NaN or infinity"
                              : "No NaN or infinity in the values that were read";
    }
    return verdict;
}

inline report_verdict verdict_of(const trace& expected, const trace& got, const trace_diff& found) {
    const char* const agreement =
        found.not_compared.empty() ? "The runs agree" : "The runs agree where they were read";
    const bool is_conclusive = found.inconclusive.empty();
    return {true, is_conclusive ? agreement : joined("No verdict, since ", found.inconclusive),
            is_conclusive, expected.complete && got.complete, found.unmatched()};
}

}  // namespace assay::detail
