#pragma once

// A notice tells a monitor about an event that is not a step. The built-in recorders use notices to
// mark a trace as incomplete. A monitor receives them by having the friend function
// `assay_notify(monitor, notice)`.

#include <string>
#include <vector>

namespace assay::detail {

/// Says that a filter stands before the monitor, and passes on the steps that have these names.
struct steps_wanted {
    const std::vector<std::string>& names;
};

/// Says that an exception from a node or from a monitor has ended the run.
struct run_interrupted {};

/// Sends the notice to the monitor, or does nothing if the monitor does not receive such notices.
template <class Monitor, class Notice>
void notify([[maybe_unused]] Monitor& monitor, [[maybe_unused]] const Notice& notice) {
    if constexpr (requires { assay_notify(monitor, notice); }) {
        assay_notify(monitor, notice);
    }
}

/// Sends `run_interrupted` when it is destroyed, unless `finish` was called first.
template <class Monitor>
class interruption_watch {
public:
    explicit interruption_watch(Monitor& monitor) : monitor_{&monitor} {}
    interruption_watch(const interruption_watch&) = delete;
    interruption_watch& operator=(const interruption_watch&) = delete;

    ~interruption_watch() {
        if (monitor_ != nullptr) {
            notify(*monitor_, run_interrupted{});
        }
    }

    void finish() { monitor_ = nullptr; }

private:
    Monitor* monitor_;
};

}  // namespace assay::detail
