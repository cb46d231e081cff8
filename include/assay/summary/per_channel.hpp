#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <assay/core/backend.hpp>
#include <assay/core/channels.hpp>
#include <assay/summary/summarize.hpp>

namespace assay {

/// A summary for each index along `axis`. A negative axis counts from the end.
template <backend Backend, numeric_tensor X>
[[nodiscard]] std::vector<summary> summarize_per_channel(const Backend& exec, const X& x,
                                                         integer<std::int64_t> axis) {
    detail::check_side<Backend, X>();
    const detail::channel_input<detail::stored_t<X>> input{"summarize_per_channel", x, axis};
    std::vector<summary> summaries(input->count);
    std::ranges::transform(take_census(exec, *input), summaries.begin(),
                           detail::summary_of<element_t<X>>);
    return summaries;
}

}  // namespace assay
