#pragma once

#include <string_view>
#include <utility>

#include <assay/core/backend.hpp>
#include <assay/monitor/trace.hpp>

namespace assay {

/// Keeps a record of every step in memory. `file_recorder` writes them out instead.
class recorder {
public:
    template <backend Backend, class Output, class... Inputs>
    void after(const Backend& exec, const step& at, const Output& output, const Inputs&... inputs) {
        trace_.steps.push_back(detail::record_step(exec, {}, at, output, inputs...));
    }

    /// A step of plain text, such as a graph's description.
    void note(std::string_view text) {
        trace_.steps.push_back(detail::record_note(text, trace_.size()));
    }

    [[nodiscard]] const assay::trace& trace() const& { return trace_; }
    [[nodiscard]] assay::trace trace() && { return std::move(trace_); }

private:
    assay::trace trace_;
};

}  // namespace assay
