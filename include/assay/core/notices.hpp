#pragma once

// What the built-in recorders are told besides steps, so that their traces can say what they lack.
// A monitor listens by having the friend function `assay_notify(monitor, notice)`.

#include <string>
#include <vector>

namespace assay::detail {

/// A filter will show the monitor the steps of these names, if they come.
struct steps_wanted {
    const std::vector<std::string>& names;
};

/// An exception has ended the run: a node's, or a monitor's.
struct run_interrupted {};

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
