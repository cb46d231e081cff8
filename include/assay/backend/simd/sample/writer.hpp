#pragma once

// Computes samples in vectors and writes them to the stretches of an output.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include <assay/backend/simd/sample/draws.hpp>
#include <assay/backend/simd/sample/normal_draws.hpp>
#include <assay/backend/simd/sample/philox.hpp>
#include <assay/backend/simd/sample/stretches.hpp>
#include <assay/backend/simd/tuning.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Writes stretches of samples. A long contiguous stretch is written at once. For any other, the
/// numbers of its Philox blocks wait in a queue until they fill whole vectors, so a narrow shard
/// wastes no lanes. Call `flush` after the last `write`.
template <class Draw>
class sample_writer {
public:
    using T = typename Draw::value_type;

    // NOLINTNEXTLINE(*-member-init): the queue is written before it is read
    sample_writer(const philox& stream, const Draw& draw) : stream_{stream}, draw_{draw} {}

    /// Writes or queues the samples of one stretch.
    [[gnu::always_inline]] void write(stretch<T> rest) {
        while (rest.size > 0) {
            const std::uint64_t block = rest.position / per_block;
            const std::uint64_t skipped = rest.position % per_block;
            const std::uint64_t same_high_word = (std::uint64_t{1} << 32) - low_half(block);
            const std::uint64_t reach = std::min(rest.size + skipped, same_high_word * per_block);
            if (rest.stride != 1 || (reach <= group_size / 2 && has_written_)) {
                enqueue(rest.take(std::min(rest.size, room() * per_block - skipped)));
            } else if (skipped > 0 || reach < group_size) {
                // NOLINTNEXTLINE(*-member-init): written next
                alignas(64) std::array<T, group_size> samples;
                write_groups(samples.data(), block, 1);
                copy(&samples[skipped], rest.take(std::min(reach, group_size) - skipped));
            } else {
                write_groups(rest.take(reach - reach % group_size).first, block,
                             reach / group_size);
            }
        }
        has_written_ = true;
    }

    /// Writes the stretches that are still in the queue.
    [[gnu::noinline]] void flush() {
        if (queued_blocks_ == 0) {
            return;
        }
        alignas(64) std::array<T, queue_blocks * per_block> samples;  // NOLINT(*-member-init)
#pragma GCC unroll 8
        for (std::size_t i = 0; i < group_blocks; i += blocks_per_set) {
            store_anywhere(&numbers_[queued_blocks_ + i], wide_words(std::uint64_t{0}));
        }
        for (std::size_t i = 0; i < queued_blocks_; i += group_blocks) {
            write_numbered(&samples[i * per_block], &numbers_[i]);
        }
        const T* from = samples.data();
        for (std::size_t i = 0; i < queued_stretches_; ++i) {
            const stretch<T> to = stretches_[i];
            copy(from + to.position % per_block, to);
            from += blocks_of(to) * per_block;
        }
        queued_blocks_ = queued_stretches_ = 0;
    }

private:
    static constexpr std::size_t per_block = samples_per_block<typename Draw::bits_type>;
    static constexpr std::size_t group_blocks = sets_per_group * blocks_per_set;
    static constexpr std::size_t group_size = group_blocks * per_block;
    static constexpr std::size_t queue_blocks = tuning::queued_philox_blocks;
    static_assert(queue_blocks % group_blocks == 0);

    /// The number of Philox blocks that a stretch's positions touch.
    static std::size_t blocks_of(const stretch<T>& x) {
        return (x.position % per_block + x.size + per_block - 1) / per_block;
    }

    static void copy(const T* from, const stretch<T>& to) {
        if (to.stride == 1) {
            copy_few_bytes(to.first, from, to.size * sizeof(T));
            return;
        }
        for (std::size_t i = 0; i < to.size; ++i) {
            to[i] = from[i];
        }
    }

    /// The number of blocks that the queue can still take. Between calls of `enqueue` it is at
    /// least 1, since a full queue is flushed.
    [[nodiscard]] std::uint64_t room() const { return queue_blocks - queued_blocks_; }

    void enqueue(const stretch<T>& x) {
        const std::size_t blocks = blocks_of(x);
        for (std::size_t i = 0; i < blocks; i += blocks_per_set) {
            (wide_words(x.position / per_block + i) + lane_numbers())
                .store_unaligned(&numbers_[queued_blocks_ + i]);
        }
        queued_blocks_ += blocks;
        stretches_[queued_stretches_++] = x;
        if (room() == 0) {
            flush();
        }
    }

    /// Writes the samples of one group of blocks, whose numbers are listed at `numbers`.
    [[gnu::flatten, gnu::noinline]] void write_numbered(T* __restrict to,
                                                        const std::uint64_t* numbers) const {
        block_group blocks;  // NOLINT(*-member-init): filled next
#pragma GCC unroll 8
        for (std::size_t i = 0; i < sets_per_group; ++i) {
            const wide_words number =
                for_interleaving(load<std::uint64_t>(numbers + i * blocks_per_set));
            blocks[i] = stream_.counters(number, swap_halves(number));
        }
        if constexpr (std::floating_point<T> && !has_two_stages<Draw>) {
            stream_.encrypt(blocks);
        } else {  // narrow shards of other draws are too rare to repay compiling the rounds again
            stream_.encrypt_noinline(blocks);
        }
        if constexpr (has_two_stages<Draw>) {
            write_in_batches<group_size>(draw_, to, 1, [&](void* bits, std::uint64_t) {
                draw_.store(stream_, blocks, bits);
            });
        } else {
            draw_.store(stream_, blocks, to);
        }
    }

    /// Writes the samples of `groups` groups of consecutive blocks, from number `block`. The
    /// blocks' numbers must share their high word.
    [[gnu::flatten, gnu::noinline]] void write_groups(T* __restrict to, std::uint64_t block,
                                                      std::uint64_t groups) const {
        if constexpr (has_two_stages<Draw>) {
            write_in_batches<group_size>(draw_, to, groups, [&](void* bits, std::uint64_t taken) {
                store_random_bits(stream_, bits, block, taken);
                block += taken * group_blocks;
            });
        } else {
            stream_.for_each_group(block, groups, [&](const block_group& blocks) {
                draw_.store(stream_, blocks, to);
                to += group_size;
            });
        }
    }

    philox_lanes stream_;
    draw_lanes<Draw> draw_;
    /// The first stretch is often the only one, so it does not wait in the queue.
    bool has_written_ = false;
    std::size_t queued_blocks_ = 0;
    std::size_t queued_stretches_ = 0;
    /// The queued block numbers. `flush` encrypts whole groups, so it pads them with zeros.
    std::array<std::uint64_t, queue_blocks + group_blocks> numbers_;
    std::array<stretch<T>, queue_blocks> stretches_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
