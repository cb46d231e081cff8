#pragma once

// The kernels that are not Thrust's. They are written against a small block type, so that the same
// source runs on a GPU and, under ThreadSanitizer, on host threads.

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include <assay/backend/device/runtime/elements.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

template <class Block>
concept thread_block = requires(const Block& block, std::uint32_t* shared, std::uint64_t* total) {
    {
        block.index() + block.count() + block.thread() + block.threads()
    } -> std::same_as<std::uint32_t>;
    { block.shared() } -> std::same_as<std::uint32_t*>;
    block.barrier();
    block.increment(shared);
    block.add(total, 1);
};

/// A block must get fewer elements than its 32-bit counts can hold.
inline constexpr std::uint64_t most_per_block = std::uint64_t{1} << 31;

/// Of each count in shared memory, so that lanes with equal values seldom collide: a power of two,
/// or 0 if the counts of a block's `channels` do not fit there.
inline std::uint32_t count_copies(std::uint32_t slots, std::uint32_t channels) {
    const std::uint64_t counts = std::uint64_t{slots} * channels;
    std::uint32_t copies = counts <= tuning::most_shared_counts ? 1 : 0;
    while (copies > 0 && copies < tuning::most_count_copies &&
           counts * copies * 2 <= tuning::most_copied_counts) {
        copies *= 2;
    }
    return copies;
}

template <class T, class Locator>
struct histogram_kernel {
    device_elements<T> x;
    Locator locator;
    on_device<std::uint64_t>* totals;
    std::uint32_t slots;
    std::uint32_t copies;

    [[nodiscard]] ASSAY_HOST_DEVICE std::size_t shared_words() const {
        return std::size_t{copies} * slots;
    }

    template <thread_block Block>
    ASSAY_DEVICE void operator()(const Block& block) const {
        const worker own{std::uint64_t{block.index()} * block.threads() + block.thread(),
                         std::uint64_t{block.count()} * block.threads()};
        if (copies > 0) {
            count_in_shared(block, own);
        } else {
            count_in_totals(block, own);
        }
    }

    [[nodiscard]] ASSAY_DEVICE std::uint32_t slot_of(const T& value) const {
        return static_cast<std::uint32_t>(locator.slot_of(value));
    }

    template <class Block>
    ASSAY_DEVICE void count_in_shared(const Block& block, worker own) const {
        const std::uint32_t stride = copies;
        std::uint32_t* const counts = block.shared();
        for (std::uint32_t i = block.thread(); i < stride * slots; i += block.threads()) {
            counts[i] = 0;
        }
        block.barrier();
        std::uint32_t* const own_copy = counts + block.thread() % stride;
        x.for_share(own, [&](const T& value, std::uint64_t) {
            block.increment(own_copy + slot_of(value) * stride);
        });
        block.barrier();
        for (std::uint32_t slot = block.thread(); slot < slots; slot += block.threads()) {
            std::uint64_t sum = 0;
            for (std::uint32_t copy = 0; copy < stride; ++copy) {
                sum += counts[slot * stride + copy];
            }
            if (sum > 0) {
                block.add(raw(totals) + slot, sum);
            }
        }
    }

    /// A run of one slot is added at once, or constant data would queue at one address.
    template <class Block>
    ASSAY_DEVICE void count_in_totals(const Block& block, worker own) const {
        std::uint32_t latest = 0;
        std::uint64_t run = 0;
        x.for_share(own, [&](const T& value, std::uint64_t) {
            const std::uint32_t slot = slot_of(value);
            if (slot != latest && run > 0) {
                block.add(raw(totals) + latest, run);
                run = 0;
            }
            latest = slot;
            ++run;
        });
        if (run > 0) {
            block.add(raw(totals) + latest, run);
        }
    }
};

/// The threads of a block that work on one channel, as a block of their own.
template <class Block>
struct channel_block {
    const Block& whole;
    /// The channels that a block works on at once, and the blocks that all channels need.
    std::uint32_t lanes;
    std::uint32_t groups;
    std::uint32_t* memory;

    [[nodiscard]] ASSAY_DEVICE std::uint32_t index() const { return whole.index() / groups; }
    [[nodiscard]] ASSAY_DEVICE std::uint32_t count() const { return whole.count() / groups; }
    [[nodiscard]] ASSAY_DEVICE std::uint32_t thread() const { return whole.thread() / lanes; }
    [[nodiscard]] ASSAY_DEVICE std::uint32_t threads() const { return whole.threads() / lanes; }
    [[nodiscard]] ASSAY_DEVICE std::uint32_t* shared() const { return memory; }
    ASSAY_DEVICE void barrier() const { whole.barrier(); }
    ASSAY_DEVICE void increment(std::uint32_t* shared_count) const {
        whole.increment(shared_count);
    }
    ASSAY_DEVICE void add(std::uint64_t* total, std::uint64_t more) const {
        whole.add(total, more);
    }
};

/// A block takes `group` neighbouring channels, so that interleaved ones are read together. That
/// and the block's threads are powers of two.
template <class T, class Locator>
struct channel_kernel {
    device_elements<T> first;
    std::int64_t stride;
    std::uint32_t count;
    std::uint32_t group;
    const on_device<Locator>* locators;
    /// (count, slots).
    on_device<std::uint64_t>* totals;
    std::uint32_t slots;
    std::uint32_t copies;

    [[nodiscard]] ASSAY_HOST_DEVICE std::size_t shared_words() const {
        return std::size_t{group} * copies * slots;
    }

    template <thread_block Block>
    ASSAY_DEVICE void operator()(const Block& block) const {
        const std::uint32_t lanes = std::min(group, block.threads());
        const std::uint32_t groups = (count + group - 1) / group;
        for (std::uint32_t turn = 0; turn < group; turn += lanes) {
            const std::uint32_t lane = turn + block.thread() % lanes;
            const std::uint32_t wanted = block.index() % groups * group + lane;
            const std::uint32_t channel = std::min(wanted, count - 1);
            histogram_kernel<T, Locator> one{first, raw(locators)[channel],
                                             totals + std::size_t{channel} * slots, slots, copies};
            one.x.data += channel * stride;
            // A lane past the last channel reads nothing, but must still meet the barriers.
            one.x.axes.size = wanted < count ? first.axes.size : 0;
            one(channel_block<Block>{block, lanes, groups,
                                     block.shared() + lane * one.shared_words()});
        }
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
