#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <assay/core/error.hpp>

namespace assay {

enum class origin : std::uint8_t { graph_input, state, node };

struct step_input {
    std::string_view name;
    origin from;
};

/// A node or a probe, as a monitor sees it. Its views last as long as the hook's call.
struct step {
    std::string_view name{};
    /// Counts from 0 in each run.
    std::size_t index = 0;
    /// What each input is, in a graph; empty from a probe.
    std::span<const step_input> inputs{};
    /// In `after`, if a monitor has `static constexpr bool needs_time = true`: the time of the
    /// node, or since the probe's last call. Monitors' own time is left out.
    double seconds = 0;
};

/// A step that can be kept.
struct owned_step {
    std::string name;
    std::size_t index = 0;

    /// A view of this.
    operator step() const& { return {name, index}; }
};

/// An error that a monitor found at some step.
class step_error : public error {
public:
    step_error(const std::string& message, owned_step where)
        : error{message}, step_{std::make_shared<const owned_step>(std::move(where))} {}

    [[nodiscard]] const owned_step& step() const { return *step_; }

private:
    std::shared_ptr<const owned_step> step_;  // so that copying the error cannot throw
};

}  // namespace assay
