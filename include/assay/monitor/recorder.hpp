#pragma once

#include <string_view>
#include <utility>

#include <assay/core/backend.hpp>
#include <assay/core/hooks.hpp>
#include <assay/monitor/trace_builder.hpp>

namespace assay {

/// A monitor that keeps a record of every step in memory, for a `replayer` or for `diff`.
/// `file_recorder` writes the records to a file instead.
class recorder {
public:
    /// Records the step's name and index, its output's type, shape, digest and summary, and the
    /// digest of each input.
    template <backend Backend, class Output, class... Inputs>
    void after(const Backend& exec, const step& at, const Output& output, const Inputs&... inputs) {
        builder_.add_step(detail::record_step(exec, {}, at, output, inputs...));
    }

    /// Adds a note to the trace. A note is a step of plain text, such as a graph's description.
    void note(std::string_view text) { builder_.add_note(text); }

    /// Returns the trace recorded so far.
    [[nodiscard]] const assay::trace& trace() const& { return builder_.recorded; }
    /// Moves the trace out of the recorder.
    [[nodiscard]] assay::trace trace() && { return std::move(builder_.recorded); }

private:
    friend void assay_notify(recorder& self, const auto& notice) { self.builder_.take(notice); }

    friend void assay_after(recorder& self, auto& shared, const auto& exec, const step& at,
                            const auto& output, const auto&... inputs) {
        self.builder_.add_step(detail::step_with(exec, at, shared.get(exec, output), inputs...));
    }

    detail::trace_builder builder_;
};

template <>
inline constexpr bool detail::judges_values<recorder> = true;
template <>
inline constexpr detail::record_use detail::record_use_of<recorder> = detail::record_use::records;

}  // namespace assay
