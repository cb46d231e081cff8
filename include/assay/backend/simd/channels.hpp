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
/// pieces. Any other channel is one piece. The elements have `size` bytes.
template <std::size_t size>
class channel_walk {
public:
    /// `visit(thread, channel, piece)` takes one piece of a channel, and must not throw.
    using visitor = function_ref<void(std::size_t, std::size_t, const strided_bytes<size>&)>;

    template <class T>
    channel_walk(simd exec, const channels<T>& x)
        : channel_walk{exec, channels<bytes>{as_bytes(x.first), x.count, x.stride}} {}

    [[gnu::noinline]] channel_walk(simd exec, const channels<element_bytes<size>>& x)
        : x_{x},
          parts_{std::clamp<std::size_t>(x.count, 1, count_parts(exec, x.total()))},
          tiles_{x.are_interleaved() ? make_buffer<channel_tile<bytes>>(parts_) : nullptr} {}

    /// The number of threads that share the channels.
    [[nodiscard]] std::size_t parts() const { return parts_; }

    /// The most elements that one piece can have.
    [[nodiscard]] std::uint64_t longest_piece() const {
        return tiles_ ? std::min<std::uint64_t>(x_.first.size(), tuning::tile_rows)
                      : x_.first.size();
    }

    /// Calls `visit` for the pieces of every channel.
    [[gnu::noinline]] void operator()(visitor visit) const {
        for_each_part(parts_, x_.count, [&](std::size_t thread, interval part) {
            if (tiles_) {
                tiles_[thread].for_each_run(
                    x_, part, [&](std::size_t channel, std::span<const bytes> run) {
                        visit(thread, channel, strided<bytes>{run.data(), run.size()});
                    });
                return;
            }
            for (std::size_t channel = part.begin; channel < part.end; ++channel) {
                visit(thread, channel, x_[channel]);
            }
        });
    }

    /// Adds each channel, in runs of at most `longest`, to its own sum. The sums lie `pitch` bytes
    /// apart from `sums`.
    [[gnu::noinline]] void add_channels(std::size_t longest, run_adder add, void* sums,
                                        std::size_t pitch) const {
        (*this)([&](std::size_t, std::size_t channel, const strided<bytes>& piece) {
            void* const sum = static_cast<std::byte*>(sums) + channel * pitch;
            if (piece.is_contiguous() && piece.size() - 1 < longest) {
                add(sum, piece.data(), piece.size(), 0);
            } else {
                add_runs(piece, {0, piece.size()}, longest, add, sum);
            }
        });
    }

private:
    using bytes = element_bytes<size>;

    channels<bytes> x_;
    std::size_t parts_;
    buffer<channel_tile<bytes>> tiles_;
};

/// Returns, for each channel, the sum of `work(run, position)` over runs of at most `longest`. The
/// positions are meaningless.
template <class Result, class T, class Work>
std::vector<Result> sum_per_channel(simd exec, const channels<T>& x, std::size_t longest,
                                    const Work& work) {
    std::vector<Result> sums(x.count);
    channel_walk<sizeof(T)>{exec, x}.add_channels(longest, adder_of<Result, T>(work), sums.data(),
                                                  sizeof(Result));
    return sums;
}

}  // namespace assay::detail::inline ASSAY_TARGET
