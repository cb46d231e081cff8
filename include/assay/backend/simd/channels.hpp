#pragma once

// Splits the channels of a tensor among threads.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <assay/backend/simd/threads.hpp>
#include <assay/backend/simd/vector/channel_tiles.hpp>
#include <assay/core/buffer.hpp>
#include <assay/core/channels.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Visits every channel in parallel. Each channel belongs to one thread, so its result needs no
/// lock. Interleaved channels are transposed through a tile for each thread, and so come in several
/// pieces. Any other channel is one piece. `x` must outlive the walk.
template <class T>
class channel_walk {
public:
    channel_walk(simd exec, const channels<T>& x)
        : x_{x},
          parts_{std::clamp<std::size_t>(x.count, 1, count_parts(exec, x.total()))},
          tiles_{x.are_interleaved() ? make_buffer<channel_tile<T>>(parts_) : nullptr} {}

    /// The number of threads that share the channels.
    [[nodiscard]] std::size_t parts() const { return parts_; }

    /// The most elements that one piece can have.
    [[nodiscard]] std::uint64_t longest_piece() const {
        return tiles_ ? std::min<std::uint64_t>(x_.first.size(), tuning::tile_rows)
                      : x_.first.size();
    }

    /// Calls `visit(thread, channel, piece)`, which must not throw, for pieces of every channel.
    template <class Visit>
    void operator()(const Visit& visit) const {
        for_each_part(parts_, x_.count, [&](std::size_t thread, interval part) {
            if (tiles_) {
                tiles_[thread].for_each_run(
                    x_, part, [&](std::size_t channel, std::span<const T> run) {
                        visit(thread, channel, strided<T>{run.data(), run.size()});
                    });
                return;
            }
            for (std::size_t channel = part.begin; channel < part.end; ++channel) {
                visit(thread, channel, x_[channel]);
            }
        });
    }

private:
    const channels<T>& x_;
    std::size_t parts_;
    buffer<channel_tile<T>> tiles_;
};

/// Returns, for each channel, the sum of `work(piece)` over its pieces. `work` must not throw.
template <class Result, class T, class Work>
std::vector<Result> sum_per_channel(simd exec, const channels<T>& x, const Work& work) {
    std::vector<Result> sums(x.count);
    channel_walk<T>{exec, x}([&](std::size_t, std::size_t channel, const strided<T>& piece) {
        sums[channel] += work(piece);
    });
    return sums;
}

}  // namespace assay::detail::inline ASSAY_TARGET
