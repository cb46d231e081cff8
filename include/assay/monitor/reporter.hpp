#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <assay/core/backend.hpp>
#include <assay/monitor/findings.hpp>
#include <assay/monitor/sketch.hpp>
#include <assay/monitor/trace.hpp>

namespace assay {

/// A recorder that also keeps what a report shows: each step's time, histogram and inputs' names.
/// Give it before a guard, which would otherwise end the run before the bad step is recorded.
class reporter {
public:
    static constexpr bool needs_time = true;

    template <backend Backend, class Output, class... Inputs>
    void after(const Backend& exec, const step& at, const Output& output, const Inputs&... inputs) {
        const auto& value = detail::settled(output);
        recorded_step recorded = detail::record_step(exec, {}, at, value, inputs...);
        const summary& s = recorded.output.summary;
        step_details& details = recorded.details.emplace();
        details.seconds = at.seconds;
        details.histogram = detail::sketch_of(exec, value, s);
        for (const step_input& input : at.inputs) {
            details.reads.emplace_back(input.name);
        }
        if (s.finite() < s.count) {
            if (const auto found = detail::first_flaw(exec, value, {.inf = s.nan == 0})) {
                details.first_bad = found->text;
            }
        }
        trace_.steps.push_back(std::move(recorded));
    }

    void note(std::string_view text) {
        trace_.steps.push_back(detail::record_note(text, trace_.size()));
    }

    [[nodiscard]] const assay::trace& trace() const& { return trace_; }
    [[nodiscard]] assay::trace trace() && { return std::move(trace_); }

private:
    assay::trace trace_;
};

}  // namespace assay
