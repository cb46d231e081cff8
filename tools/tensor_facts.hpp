#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <assay/summary.hpp>

#include "commands.hpp"

namespace program {

/// The quantiles that `assay show` gives. The one in the middle is the median.
inline constexpr std::array shown_quantiles{0.001, 0.01, 0.5, 0.99, 0.999};

struct quantile_fact {
    /// The nearest double.
    double value;
    /// The value as JSON, in which a 64-bit integer keeps all its digits.
    std::string json;
};

/// What `assay show` finds in a tensor. A complex one is read as pairs of reals.
struct tensor_facts {
    assay::summary summary{};
    std::optional<std::uint64_t> first_nonfinite{};
    /// One for each of `shown_quantiles`, or none if the tensor has no value but NaN.
    std::vector<quantile_fact> quantiles{};
    /// The histogram as a bar chart, or the reason why there is none.
    std::string chart{};
    /// The histogram as a JSON object, or an empty text if there is none.
    std::string chart_json{};
};

/// Makes a histogram only if `chart` is not null.
tensor_facts facts_of(const assay::dispatch& exec, const assay::any_view& x,
                      const chart_options* chart);

/// Returns the step that shows the tensor in a report.
assay::recorded_step report_step(const assay::dispatch& exec, const std::string& name,
                                 const assay::any_view& x);

}  // namespace program
