#pragma once

// Histograms per channel. A channel is the slice of a tensor at one index along an axis.

#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string_view>
#include <type_traits>
#include <vector>

#include <assay/core/backend.hpp>
#include <assay/core/channels.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/histogram/add_channels.hpp>
#include <assay/histogram/histogram.hpp>
#include <assay/histogram/self_binning.hpp>
#include <assay/histogram/streaming.hpp>

namespace assay {

/// The most fixed bins that one call can make, summed over all channels.
inline constexpr std::size_t max_channel_bins = std::size_t{1} << 28;

namespace detail {

/// A contiguous range of histograms that are not const, such as a vector, array or span.
template <class List>
concept histogram_list =
    std::ranges::contiguous_range<List> && std::ranges::sized_range<List> &&
    any_histogram<std::remove_reference_t<std::ranges::range_reference_t<List>>>;

inline void check_channel_bins(std::string_view call, std::size_t count, std::size_t bins) {
    if (count * bins > max_channel_bins) {
        fail(call, ": ", counted(count, "channel"), " of ", counted(bins, "bin"), " make ",
             count * bins, " bins, but at most ", max_channel_bins, " are allowed");
    }
}

/// Returns the address of the state of each histogram.
template <any_histogram H>
auto states_of(H* histograms, std::size_t count) {
    std::vector<std::remove_reference_t<decltype(state_of(*histograms))>*> states(count);
    for (std::size_t i = 0; i < count; ++i) {
        states[i] = &state_of(histograms[i]);
    }
    return states;
}

}  // namespace detail

/// Adds each channel of `x` to the histogram with the same index. A channel is the slice at one
/// index along `axis`, which counts from the end if it is negative. The histograms may be fixed or
/// streaming, and their edges may differ.
///
/// Throws `assay::error`, and changes nothing, if `x` has no such axis or more than `max_channels`
/// channels, if there is not exactly one histogram for each, if streaming histograms differ in
/// `abs`, or if a total would exceed 2^64 - 1.
template <backend Backend, detail::histogram_list List, numeric_tensor X>
void add_per_channel(const Backend& exec, List&& histograms, const X& x,
                     integer<std::int64_t> axis) {
    using H = std::ranges::range_value_t<List>;
    detail::check_side<Backend, X>();
    if constexpr (detail::can_count<typename H::value_type, element_t<X>>()) {
        const detail::channel_input<detail::stored_t<X>> input{"add_per_channel", x, axis};
        const auto all =
            detail::states_of(std::ranges::data(histograms), std::ranges::size(histograms));
        if (all.size() != input->count) {
            detail::fail("add_per_channel: axis ", axis.text(), " has ",
                         detail::counted(input->count, "channel"), ", but got ",
                         detail::counted(all.size(), "histogram"));
        }
        for (const auto* const state : all) {
            detail::checked_total(state->total, input->first.size());
        }
        if (!all.empty()) {
            detail::in_standard_mode([&] { detail::add_channels(exec, all, *input); });
        }
    }
}

/// Returns a new histogram of each channel along `axis`. Each starts as a copy of `like` that has
/// been reset. Throws `assay::error` as `add_per_channel` does, or if there would be more than
/// `max_channel_bins` fixed bins.
template <backend Backend, any_histogram Histogram, numeric_tensor X>
[[nodiscard]] std::vector<Histogram> histogram_per_channel(const Backend& exec, Histogram like,
                                                           const X& x, integer<std::int64_t> axis) {
    constexpr std::string_view call = "histogram_per_channel";
    const extents shape = detail::shape_of(x);
    const auto count = static_cast<std::size_t>(shape[detail::checked_axis(call, axis, shape)]);
    like.reset();
    detail::check_channel_bins(call, count, like.bins());
    std::vector<Histogram> all(count, like);
    add_per_channel(exec, all, x, axis);
    return all;
}

/// Returns the `self_binning_histogram` of each channel along `axis`, over that channel's own
/// range. Throws `assay::error` if an option is invalid, if `x` has no such axis, or if there would
/// be more than `max_channels` channels or `max_channel_bins` bins.
template <spacing Spacing = linear, backend Backend, numeric_tensor X>
[[nodiscard]] std::vector<histogram<element_t<X>, Spacing>> self_binning_histogram_per_channel(
    const Backend& exec, const self_binning_options& options, const X& x,
    integer<std::int64_t> axis) {
    constexpr std::string_view call = "self_binning_histogram_per_channel";
    using result = histogram<element_t<X>, Spacing>;
    const detail::self_binner<element_t<X>, Spacing> binner{options};
    detail::check_side<Backend, X>();
    const detail::channel_input<detail::stored_t<X>> input{call, x, axis};
    detail::check_channel_bins(call, input->count, detail::checked_bins(call, options.bins));

    return detail::in_standard_mode([&] {
        const auto ranges = find_value_range_per_channel(exec, *input, binner.filter());
        std::vector<result> all;
        all.reserve(ranges.size());
        for (const auto& range : ranges) {
            all.emplace_back(binner.prepare(range));
        }
        detail::count_channels(exec, *input, detail::states_of(all.data(), all.size()));
        for (std::size_t channel = 0; channel < all.size(); ++channel) {
            binner.finish(state_of(all[channel]), ranges[channel]);
        }
        return all;
    });
}

}  // namespace assay
