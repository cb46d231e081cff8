#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <ostream>
#include <string>
#include <vector>

#include <assay/core/backend.hpp>
#include <assay/core/step.hpp>
#include <assay/monitor/components.hpp>

namespace assay {

/// A profiler's totals over all the steps that have one name.
struct step_profile {
    /// The name of the steps.
    std::string name;
    /// The number of times that a step of this name ran.
    std::uint64_t calls = 0;
    /// The total wall-clock time, without the time spent in monitors.
    double seconds = 0;
    /// The total size of the elements of the inputs.
    std::uint64_t input_bytes = 0;
    /// The total size of the elements of the outputs.
    std::uint64_t output_bytes = 0;
};

/// A monitor that adds up calls, time and bytes for each step name. It reads only the shapes of
/// tensors, never their elements.
class profiler {
public:
    /// Asks graphs and probes to measure `step::seconds`.
    static constexpr bool needs_time = true;

    /// Adds the step to the totals for its name.
    template <backend Backend, class Output, class... Inputs>
    void after(const Backend& exec, const step& at, const Output& output, const Inputs&... inputs) {
        auto place = places_.find(at.name);
        if (place == places_.end()) {
            steps_.push_back({std::string{at.name}});
            place = places_.emplace(at.name, steps_.size() - 1).first;
        }
        step_profile& row = steps_[place->second];
        ++row.calls;
        row.seconds += at.seconds;
        row.input_bytes += (bytes_of(exec, inputs) + ... + 0);
        row.output_bytes += bytes_of(exec, output);
    }

    /// Returns the totals for each name, in the order in which the names first appeared.
    [[nodiscard]] const std::vector<step_profile>& steps() const { return steps_; }

    /// Removes all totals.
    void reset() { *this = {}; }

    /// Returns the totals as a table, without a line break at its end. Names are in the last
    /// column, so that a long one does not misalign the others.
    [[nodiscard]] std::string to_string() const {
        double total = 0;
        for (const step_profile& row : steps_) {
            total += row.seconds;
        }
        std::string text =
            line({"calls", "total ms", "ms per call", "share", "bytes in", "bytes out"}, "step");
        for (const step_profile& row : steps_) {
            using detail::text_of;
            text += '\n';
            text += line({text_of(row.calls), fixed(1e3 * row.seconds, 3),
                          fixed(1e3 * row.seconds / static_cast<double>(row.calls), 3),
                          fixed(total > 0 ? 100 * row.seconds / total : 0, 1) + "%",
                          text_of(row.input_bytes), text_of(row.output_bytes)},
                         row.name);
        }
        return text;
    }

    /// Writes `profile.to_string()`.
    friend std::ostream& operator<<(std::ostream& out, const profiler& profile) {
        return out << profile.to_string();
    }

private:
    template <class Backend, class Value>
    static std::uint64_t bytes_of(const Backend& exec, const Value& value) {
        std::uint64_t bytes = 0;
        if constexpr (tensor<Value> && !detail::has_components<Value>) {
            bytes = detail::size_of_shape(detail::shape_of(value)) * sizeof(element_t<Value>);
        }
        detail::for_each_component(exec, value, [&]<class X>(const auto&, const X& x, const auto&) {
            bytes += detail::size_of_shape(detail::shape_of(x)) * sizeof(element_t<X>);
        });
        return bytes;
    }

    static std::string fixed(double x, int decimals) {
        return detail::chars_of(x, std::chars_format::fixed, decimals);
    }

    static std::string line(const std::array<std::string, 6>& cells, std::string_view name) {
        constexpr std::array<std::size_t, 6> widths{7, 11, 11, 6, 13, 13};
        std::string text;
        for (std::size_t i = 0; i < cells.size(); ++i) {
            text.append(widths[i] - std::min(widths[i], cells[i].size()), ' ')
                .append(cells[i])
                .append("  ");
        }
        return text + detail::printable(name);
    }

    std::vector<step_profile> steps_;
    std::map<std::string, std::size_t, std::less<>> places_;
};

}  // namespace assay
