#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>

#include <assay/backend/simd/draws.hpp>
#include <assay/backend/simd/philox.hpp>
#include <assay/backend/simd/tuning.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Elements at even distances in memory that take consecutive positions.
template <class T>
struct stretch {
    T* first;
    std::int64_t stride;
    std::uint64_t position;
    std::uint64_t size;

    T& operator[](std::uint64_t i) const { return first[static_cast<std::int64_t>(i) * stride]; }

    /// Removes `count` elements from the front, and returns them.
    stretch take(std::uint64_t count) {
        const stretch front{first, stride, position, count};
        size -= count;
        position += count;
        first = size == 0 ? nullptr : &front[count];
        return front;
    }
};

/// Writes stretches of samples. Long contiguous ones go straight to memory. The blocks of all
/// others wait in a queue until they fill vectors, so a narrow shard wastes no lanes.
template <class Draw>
class sample_writer {
public:
    using T = typename Draw::value_type;

    // NOLINTNEXTLINE(*-member-init): the queue is written before it is read
    sample_writer(const philox& stream, const Draw& draw) : stream_{stream}, draw_{draw} {}

    void write(stretch<T> rest) {
        while (rest.size > 0) {
            const std::uint64_t block = rest.position / per_block;
            const std::uint64_t skipped = rest.position % per_block;
            const std::uint64_t same_high_word = (std::uint64_t{1} << 32) - low_half(block);
            const std::uint64_t groups =
                std::min(rest.size / group_size, same_high_word / group_blocks);
            if (rest.stride != 1 || groups == 0) {
                enqueue(rest.take(std::min(rest.size, room() * per_block - skipped)));
            } else if (skipped > 0) {
                enqueue(rest.take(per_block - skipped));
            } else {
                write_groups(rest.take(groups * group_size).first, block, groups);
            }
        }
    }

    /// Writes what still waits in the queue.
    void flush() {
        alignas(64) std::array<T, queue_blocks * per_block> samples;  // NOLINT(*-member-init)
        std::fill_n(numbers_.data() + queued_blocks_, -queued_blocks_ % group_blocks, 0);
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
    static constexpr std::size_t sets = tuning::philox_sets(has_mask_registers);
    static constexpr std::size_t per_block = samples_per_block<typename Draw::bits_type>;
    static constexpr std::size_t set_size = blocks_per_set * per_block;
    static constexpr std::size_t group_blocks = sets * blocks_per_set;
    static constexpr std::size_t group_size = sets * set_size;
    static constexpr std::size_t queue_blocks = tuning::queued_philox_blocks;
    static_assert(std::has_single_bit(group_blocks) && queue_blocks % group_blocks == 0);

    static std::size_t blocks_of(const stretch<T>& x) {
        return (x.position % per_block + x.size + per_block - 1) / per_block;
    }

    static void copy(const T* from, const stretch<T>& to) {
        if (to.stride == 1) {
            std::memcpy(to.first, from, to.size * sizeof(T));
            return;
        }
        for (std::size_t i = 0; i < to.size; ++i) {
            to[i] = from[i];
        }
    }

    /// At least one block.
    [[nodiscard]] std::uint64_t room() const { return queue_blocks - queued_blocks_; }

    void enqueue(const stretch<T>& x) {
        const std::size_t blocks = blocks_of(x);
        std::iota(&numbers_[queued_blocks_], &numbers_[queued_blocks_] + blocks,
                  x.position / per_block);
        queued_blocks_ += blocks;
        stretches_[queued_stretches_++] = x;
        if (room() == 0) {
            flush();
        }
    }

    static void encrypt_and_store(const philox_lanes& stream, const draw_lanes<Draw>& draw,
                                  std::array<block_set, sets>& blocks, T* to) {
        stream.encrypt(blocks);
#pragma GCC unroll 8
        for (std::size_t i = 0; i < sets; ++i) {
            draw.store(stream, blocks[i], to + i * set_size);
        }
    }

    [[gnu::flatten, gnu::noinline]] void write_numbered(T* to, const std::uint64_t* numbers) const {
        std::array<block_set, sets> blocks;  // NOLINT(*-member-init): filled next
#pragma GCC unroll 8
        for (std::size_t i = 0; i < sets; ++i) {
            const wide_words number = load<std::uint64_t>(numbers + i * blocks_per_set);
            blocks[i] = stream_.counters(number, swap_halves(number));
        }
        encrypt_and_store(stream_, draw_, blocks, to);
    }

    /// The blocks' numbers share their high word, which makes half of the first two rounds
    /// invariant in the loop.
    [[gnu::flatten, gnu::noinline]] void write_groups(T* to, std::uint64_t block,
                                                      std::uint64_t groups) const {
        const draw_lanes<Draw> draw = draw_;  // copies cannot alias the output
        const philox_lanes stream = stream_;
        const wide_words high(block >> 32);
        std::array<std::uint64_t, blocks_per_set> numbers{};
        std::iota(numbers.begin(), numbers.end(), block);
        wide_words low = load<std::uint64_t>(numbers.data());
        for (; groups > 0; --groups, to += group_size) {
            std::array<block_set, sets> blocks;  // NOLINT(*-member-init): filled next
#pragma GCC unroll 8
            for (std::size_t i = 0; i < sets; ++i) {
                blocks[i] = stream.counters(low, high);
                low += wide_words(blocks_per_set);
            }
            encrypt_and_store(stream, draw, blocks, to);
        }
    }

    philox_lanes stream_;
    draw_lanes<Draw> draw_;
    std::size_t queued_blocks_ = 0;
    std::size_t queued_stretches_ = 0;
    std::array<std::uint64_t, queue_blocks> numbers_;
    std::array<stretch<T>, queue_blocks> stretches_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
