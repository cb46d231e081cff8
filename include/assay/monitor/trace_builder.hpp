#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <assay/core/notices.hpp>
#include <assay/monitor/trace.hpp>

namespace assay::detail {

/// Builds a trace for a recorder, and keeps its `complete` and `unmatched` fields up to date.
class trace_builder {
public:
    trace recorded;

    /// Marks `name` as matched, without storing a step.
    void mark_matched(std::string_view name) { std::erase(recorded.unmatched, name); }

    void add_step(recorded_step step) {
        mark_matched(step.name);
        recorded.steps.push_back(std::move(step));
    }

    void add_note(std::string_view text) {
        recorded.steps.push_back(record_note(text, recorded.size()));
    }

    void take(const steps_wanted& wanted) {
        for (const std::string& name : wanted.names) {
            if (std::find(wanted_.begin(), wanted_.end(), name) == wanted_.end()) {
                wanted_.push_back(name);
                recorded.unmatched.push_back(name);
            }
        }
    }

    void take(run_interrupted /*notice*/) { recorded.complete = false; }

private:
    /// Every name that a filter has listed. A filter may be made anew for each run, and this keeps
    /// a name that has already matched from becoming unmatched again.
    std::vector<std::string> wanted_;
};

}  // namespace assay::detail
