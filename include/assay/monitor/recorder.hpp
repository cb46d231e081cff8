#pragma once

#include <string_view>
#include <utility>

#include <assay/core/backend.hpp>
#include <assay/core/hooks.hpp>
#include <assay/monitor/trace_builder.hpp>

namespace assay {

/// Keeps a record of every step in memory. `file_recorder` writes them out instead.
class recorder {
public:
    template <backend Backend, class Output, class... Inputs>
    void after(const Backend& exec, const step& at, const Output& output, const Inputs&... inputs) {
        builder_.add_step(detail::record_step(exec, {}, at, output, inputs...));
    }

    /// A step of plain text, such as a graph's description.
    void note(std::string_view text) { builder_.add_note(text); }

    [[nodiscard]] const assay::trace& trace() const& { return builder_.recorded; }
    [[nodiscard]] assay::trace trace() && { return std::move(builder_.recorded); }

private:
    friend void assay_notify(recorder& self, const auto& notice) { self.builder_.take(notice); }

    detail::trace_builder builder_;
};

template <>
inline constexpr bool detail::judges_values<recorder> = true;

}  // namespace assay
