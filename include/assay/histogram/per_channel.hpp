#pragma once

// A histogram for each index along one axis. A negative axis counts from the end.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <assay/core/backend.hpp>
#include <assay/core/channels.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/histogram/histogram.hpp>
#include <assay/histogram/self_binning.hpp>
#include <assay/histogram/streaming.hpp>
#include <assay/rules/histogram/channel_counts.hpp>

namespace assay {

/// The most bins that one call makes, over all channels.
inline constexpr std::size_t max_channel_bins = std::size_t{1} << 28;

/// A vector, array or span of histograms that can be added to.
template <class List>
concept histogram_list =
    std::ranges::contiguous_range<List> && std::ranges::sized_range<List> &&
    any_histogram<std::remove_reference_t<std::ranges::range_reference_t<List>>>;

namespace detail {

inline void check_channel_bins(std::string_view call, std::size_t count, std::size_t bins) {
    if (count * bins > max_channel_bins) {
        fail(call, ": ", counted(count, "channel"), " of ", counted(bins, "bin"), " make ",
             count * bins, " bins, but at most ", max_channel_bins, " are allowed");
    }
}

/// Counts each channel in the slots of `histogram_at(channel)`, and leaves the totals.
template <class Backend, class Stored, class Find>
void count_channels(const Backend& exec, const channels<Stored>& x, const Find& histogram_at) {
    using plan = std::remove_cvref_t<decltype(inner::plan(histogram_at(0)))>;
    std::vector<channel_counts<plan>> channel_targets(x.count);
    for (std::size_t channel = 0; channel < x.count; ++channel) {
        auto& h = histogram_at(channel);
        channel_targets[channel] = {&inner::plan(h), inner::slots(h)};
    }
    count_slots_per_channel(exec, x, channel_targets);
}

template <class Backend, class Stored, class Fixed>
void add_channels(const Backend& exec, std::span<Fixed> all, const channels<Stored>& x) {
    count_channels(exec, x, [&](std::size_t channel) -> Fixed& { return all[channel]; });
    for (Fixed& h : all) {
        inner::total(h) += x.first.size();
    }
}

template <class Backend, class Stored, streaming Stream>
void add_channels(const Backend& exec, std::span<Stream> all, const channels<Stored>& x) {
    const auto ranges = find_value_range_per_channel(exec, x, inner::plan(all.front()).filter());
    std::vector<std::optional<Stream>> wider(x.count);
    for (std::size_t channel = 0; channel < x.count; ++channel) {
        const Stream& s = all[channel];
        if (s.options().abs != all.front().options().abs) {
            fail("add_per_channel: streaming histograms 0 and ", channel, " differ in abs");
        }
        if (const cell_span span = stream_steps::span_with(s, ranges[channel]);
            span != inner::plan(s).span) {
            wider[channel] = stream_steps::spread_over(s, span);
        }
    }
    count_channels(exec, x, [&](std::size_t channel) -> Stream& {
        std::optional<Stream>& changed = wider[channel];
        return changed ? *changed : all[channel];
    });
    for (std::size_t channel = 0; channel < x.count; ++channel) {
        if (std::optional<Stream>& changed = wider[channel]) {
            all[channel] = std::move(*changed);
        }
        stream_steps::close_count(all[channel], x.first.size());
    }
}

}  // namespace detail

/// Adds each channel to its own histogram, fixed or streaming. Their edges may differ.
template <backend Backend, histogram_list List, numeric_tensor X>
void add_per_channel(const Backend& exec, List&& histograms, const X& x,
                     integer<std::int64_t> axis) {
    using H = std::ranges::range_value_t<List>;
    detail::check_side<Backend, X>();
    if constexpr (detail::can_count<typename H::value_type, element_t<X>>()) {
        const detail::channel_input<detail::stored_t<X>> input{"add_per_channel", x, axis};
        const std::span<H> all{histograms};
        if (all.size() != input->count) {
            detail::fail("add_per_channel: axis ", axis.text(), " has ",
                         detail::counted(input->count, "channel"), ", but got ",
                         detail::counted(all.size(), "histogram"));
        }
        for (const H& h : all) {
            detail::checked_total(h.total(), input->first.size());
        }
        if (!all.empty()) {
            detail::in_standard_mode([&] { detail::add_channels(exec, all, *input); });
        }
    }
}

/// A new histogram of each channel, with the bins and options of `like` but not its counts.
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

/// The `self_binning_histogram` of each channel, over that channel's own range.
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
            all.push_back(binner.prepare(range));
        }
        detail::count_channels(exec, *input,
                               [&](std::size_t channel) -> result& { return all[channel]; });
        for (std::size_t channel = 0; channel < all.size(); ++channel) {
            binner.finish(all[channel], ranges[channel]);
        }
        return all;
    });
}

}  // namespace assay
