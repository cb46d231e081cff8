#pragma once

// Runs the reductions of shares.hpp for every channel of a tensor, in a few launches however many
// channels there are.

#include <algorithm>
#include <cstdint>
#include <vector>

#include <assay/backend/device/runtime/elements.hpp>
#include <assay/core/channels.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Stores the partial result of one worker of one channel for each item. Items are numbered so that
/// neighbouring threads read neighbouring memory.
template <class Partial, class Share>
struct store_channel_partial {
    /// The functor for the first channel. Those for the others differ only in their data pointer.
    Share share;
    std::int64_t stride;
    std::uint64_t count;
    std::uint64_t workers;
    bool interleaved;
    /// A matrix of the shape (workers, count).
    on_device<Partial>* partials;

    ASSAY_DEVICE void operator()(std::uint64_t item) const {
        const std::uint64_t channel = interleaved ? item % count : item / workers;
        const std::uint64_t index = interleaved ? item / count : item % workers;
        Share own = share;
        own.x.data += static_cast<std::int64_t>(channel) * stride;
        raw(partials)[index * count + channel] = own(worker{index, workers});
    }
};

/// Adds to each of the first `step` partial results all those that lie a multiple of `step` after
/// it.
template <class Partial>
struct fold_partials {
    on_device<Partial>* partials;
    std::uint64_t size;
    std::uint64_t step;

    ASSAY_DEVICE void operator()(std::uint64_t item) const {
        Partial sum = raw(partials)[item];
        for (std::uint64_t i = item + step; i < size; i += step) {
            sum += raw(partials)[i];
        }
        raw(partials)[item] = sum;
    }
};

/// Returns what `sum_over_tensor` would for each channel of `x`. It waits for the stream, unless
/// `x` is empty.
template <class Partial, class Share, class T, class... Arguments>
std::vector<Partial> sum_per_channel(const device& exec, const channels<on_device<T>>& x,
                                     const Arguments&... arguments) {
    std::vector<Partial> sums(x.count);
    if (x.total() == 0) {
        return sums;
    }
    std::uint64_t workers =
        std::min(x.first.size() / tuning::least_per_worker, tuning::most_workers / x.count) + 1;
    const uploaded_axes axes{exec, x.first};
    const device_buffer<Partial> partials{exec, workers * x.count};
    for_each_item(
        exec, workers * x.count,
        store_channel_partial<Partial, Share>{{axes.elements(x.first.data()), arguments...},
                                              x.stride,
                                              x.count,
                                              workers,
                                              x.are_interleaved(),
                                              partials.data()});
    while (workers > 1) {
        const std::uint64_t left = (workers - 1) / tuning::folded_partials + 1;
        for_each_item(exec, left * x.count,
                      fold_partials<Partial>{partials.data(), workers * x.count, left * x.count});
        workers = left;
    }
    partials.read(exec, sums);
    return sums;
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
