#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <assay/core/backend.hpp>
#include <assay/core/step.hpp>
#include <assay/histogram/streaming.hpp>
#include <assay/monitor/components.hpp>

namespace assay {

/// Keeps a streaming histogram of the outputs of each step, by name, across runs. Complex numbers
/// have no order, so it passes over them.
template <streaming_spacing Spacing = linear>
class histogram_monitor {
public:
    /// Every element type is binned exactly, and on the one grid of doubles.
    using histogram_type = streaming_histogram<double, Spacing>;
    using histogram_map = std::map<std::string, histogram_type, std::less<>>;

    histogram_monitor() = default;

    explicit histogram_monitor(integer<std::int64_t> most_bins, streaming_options options = {})
        : empty_{most_bins, options} {}

    template <backend Backend, class Output, class... Inputs>
    void after(const Backend& exec, const step& at, const Output& output,
               const Inputs&... /*inputs*/) {
        detail::for_each_component(
            exec, output,
            [&]<class X>(const auto& side, const X& x, const detail::component& part) {
                if constexpr (numeric_tensor<X>) {
                    if (part.is_data) {
                        state_of(entry(at.name)).add(side, x);
                    }
                }
            });
    }

    /// An error if no step of that name gave a tensor or a number.
    [[nodiscard]] const histogram_type& operator[](std::string_view name) const {
        const auto found = histograms_.find(name);
        if (found == histograms_.end()) {
            detail::fail("histogram_monitor: no step named \"", detail::printable(name),
                         "\" has given any values");
        }
        return found->second;
    }

    /// In the order of their first calls.
    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

    [[nodiscard]] const histogram_map& histograms() const { return histograms_; }

    /// Takes in what another job's monitor kept. It needs equal `most_bins` and `abs`.
    histogram_monitor& operator+=(const histogram_map& others) {
        histogram_monitor sum = *this;
        for (const auto& [name, other] : others) {
            sum.entry(name) += other;
        }
        return *this = std::move(sum);
    }

    histogram_monitor& operator+=(const histogram_monitor& other) {
        return *this += other.histograms_;
    }

    void reset() {
        histograms_.clear();
        names_.clear();
    }

private:
    histogram_type& entry(std::string_view name) {
        auto found = histograms_.find(name);
        if (found == histograms_.end()) {
            found = histograms_.emplace(name, empty_).first;
            names_.emplace_back(name);
        }
        return found->second;
    }

    histogram_type empty_{2048};
    histogram_map histograms_;
    std::vector<std::string> names_;
};

}  // namespace assay
