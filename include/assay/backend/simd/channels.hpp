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

/// The number of threads that share the channels. Each channel belongs to one thread, so its result
/// needs no lock.
template <class T>
std::size_t count_channel_parts(simd exec, const channels<T>& x) {
    return std::clamp<std::size_t>(x.count, 1, count_parts(exec, x.total()));
}

/// Adds each channel, in runs of at most `longest`, to its own sum. The sums lie `pitch` bytes
/// apart from `sums`. Interleaved channels are transposed through a tile for each thread.
template <std::size_t size>
[[gnu::noinline]] void add_each_channel(simd exec, const channels<element_bytes<size>>& x,
                                        std::size_t longest, run_adder add, void* sums,
                                        std::size_t pitch) {
    using bytes = element_bytes<size>;
    const auto add_piece = [&](std::size_t channel, const strided<bytes>& piece) {
        void* const sum = static_cast<std::byte*>(sums) + channel * pitch;
        if (piece.is_contiguous() && piece.size() - 1 < longest) {
            add(sum, piece.data(), piece.size(), 0);
        } else {
            add_runs(piece, {0, piece.size()}, longest, add, sum);
        }
    };
    const std::size_t parts = count_channel_parts(exec, x);
    const auto tiles = x.are_interleaved() ? make_buffer<channel_tile<bytes>>(parts) : nullptr;
    for_each_part(parts, x.count, [&](std::size_t thread, interval part) {
        if (tiles) {
            tiles[thread].for_each_run(
                x, part, [&](std::size_t channel, std::span<const bytes> run) {
                    add_piece(channel, strided<bytes>{run.data(), run.size()});
                });
            return;
        }
        for (std::size_t channel = part.begin; channel < part.end; ++channel) {
            add_piece(channel, x[channel]);
        }
    });
}

/// Returns, for each channel, the sum of `work(run, position)` over runs of at most `longest`. The
/// positions are meaningless.
template <class Result, class T, class Work>
std::vector<Result> sum_per_channel(simd exec, const channels<T>& x, std::size_t longest,
                                    const Work& work) {
    std::vector<Result> sums(x.count);
    add_each_channel<sizeof(T)>(exec, {as_bytes(x.first), x.count, x.stride}, longest,
                                adder_of<Result, T>(work), sums.data(), sizeof(Result));
    return sums;
}

}  // namespace assay::detail::inline ASSAY_TARGET
