#pragma once

// The histogram kernels.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <assay/backend/device/runtime/elements.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// A launch gives each block at most about this many elements, so its 32-bit counts cannot wrap.
inline constexpr std::uint64_t most_per_block = std::uint64_t{1} << 31;

/// How many copies of each count a block keeps in shared memory, so that threads with equal values
/// seldom collide. It is a power of two, or 0 if even one copy for the block's `channels` does not
/// fit.
inline std::uint32_t count_copies(std::uint32_t slots, std::uint32_t channels) {
    const std::uint64_t counts = std::uint64_t{slots} * channels;
    std::uint32_t copies = counts <= tuning::most_shared_counts ? 1 : 0;
    while (copies > 0 && copies < tuning::most_count_copies &&
           counts * copies * 2 <= tuning::most_copied_counts) {
        copies *= 2;
    }
    return copies;
}

/// Adds the counts of the elements `x` to `totals`. `copies` comes from `count_copies`, and the
/// launch must give each block `shared_words()` words of shared memory.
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
        const worker own = worker_of(block);
        if (copies > 0) {
            count_in_shared(block, own);
        } else {
            count_in_totals(block, own);
        }
    }

    [[nodiscard]] ASSAY_DEVICE std::uint32_t slot_of(const T& value) const {
        return static_cast<std::uint32_t>(locator.slot_of(value));
    }

    /// If the locator can leave a slot undecided, that is tested once for all the values.
    template <std::size_t size>
    [[nodiscard]] ASSAY_DEVICE std::array<std::uint32_t, size> quick_slots_of(
        const std::array<T, size>& values) const {
        std::array<std::uint32_t, size> found;  // NOLINT(*-member-init): filled next
        [[maybe_unused]] std::uint32_t all = 0;
        ASSAY_UNROLL
        for (std::size_t i = 0; i < size; ++i) {
            all |= found[i] = locator.quick_slot_of(values[i]);
        }
        if constexpr (requires { Locator::undecided_slot; }) {
            if (all >= Locator::undecided_slot) [[unlikely]] {
                ASSAY_UNROLL
                for (std::size_t i = 0; i < size; ++i) {
                    found[i] = locator.decided(found[i], values[i]);
                }
            }
        }
        return found;
    }

    /// Counts in shared memory, where the copies of a slot are adjacent, and then adds the block's
    /// sums to the totals.
    template <class Block>
    ASSAY_DEVICE void count_in_shared(const Block& block, worker own) const {
        std::uint32_t* const counts = block.shared();
        for (std::uint32_t i = block.thread(); i < copies * slots; i += block.threads()) {
            counts[i] = 0;
        }
        block.barrier();
        std::uint32_t* const own_copy = counts + block.thread() % copies;
        // The commonest method gets a loop of its own, which need not choose again for each value.
        if (locator.template has_quick_method<T>()) {
            const auto count = [&]<std::size_t size>(const std::array<T, size>& values) {
                const std::array<std::uint32_t, size> found = quick_slots_of(values);
                ASSAY_UNROLL
                for (std::size_t i = 0; i < size; ++i) {
                    block.increment(own_copy + found[i] * copies);
                }
            };
            x.read_share(
                own, [&](const pack<T>& loaded, std::uint64_t) { count(loaded.values); },
                [&](const T& value, std::uint64_t) { count(std::array{value}); });
        } else {
            x.for_each_in_share(own, [&](const T& value, std::uint64_t) {
                block.increment(own_copy + slot_of(value) * copies);
            });
        }
        block.barrier();
        for (std::uint32_t slot = block.thread(); slot < slots; slot += block.threads()) {
            std::uint64_t sum = 0;
            for (std::uint32_t copy = 0; copy < copies; ++copy) {
                sum += counts[slot * copies + copy];
            }
            if (sum > 0) {
                block.add(raw(totals) + slot, sum);
            }
        }
    }

    /// Counts directly in global memory. Consecutive values with the same slot are added at once,
    /// since otherwise constant data would make every thread wait for one address.
    template <class Block>
    ASSAY_DEVICE void count_in_totals(const Block& block, worker own) const {
        std::uint32_t latest = 0;
        std::uint64_t repeats = 0;
        x.for_each_in_share_slowly(own, [&](const T& value, std::uint64_t) {
            const std::uint32_t slot = slot_of(value);
            if (slot != latest && repeats > 0) {
                block.add(raw(totals) + latest, repeats);
                repeats = 0;
            }
            latest = slot;
            ++repeats;
        });
        if (repeats > 0) {
            block.add(raw(totals) + latest, repeats);
        }
    }
};

/// Presents the threads of a block that work on one channel as a `thread_block` of their own.
template <class Block>
struct channel_block {
    const Block& whole;
    /// How many channels the whole block works on at once.
    std::uint32_t channels_at_once;
    /// How many groups the channels form. Successive blocks take successive groups, in rotation.
    std::uint32_t groups;
    std::uint32_t* memory;

    [[nodiscard]] ASSAY_DEVICE std::uint32_t index() const { return whole.index() / groups; }
    [[nodiscard]] ASSAY_DEVICE std::uint32_t count() const { return whole.count() / groups; }
    [[nodiscard]] ASSAY_DEVICE std::uint32_t thread() const {
        return whole.thread() / channels_at_once;
    }
    [[nodiscard]] ASSAY_DEVICE std::uint32_t threads() const {
        return whole.threads() / channels_at_once;
    }
    [[nodiscard]] ASSAY_DEVICE std::uint32_t* shared() const { return memory; }
    ASSAY_DEVICE void barrier() const { whole.barrier(); }
    ASSAY_DEVICE void increment(std::uint32_t* shared_count) const {
        whole.increment(shared_count);
    }
    ASSAY_DEVICE void add(std::uint64_t* total, std::uint64_t more) const {
        whole.add(total, more);
    }
};

/// Runs `histogram_kernel` for each of `count` channels, which are `stride` elements apart. A block
/// takes a `group` of neighbouring channels, so that interleaved ones are read together. `group`
/// and the number of threads in a block must be powers of two.
template <class T, class Locator>
struct channel_kernel {
    device_elements<T> first;
    std::int64_t stride;
    std::uint32_t count;
    std::uint32_t group;
    const on_device<Locator>* locators;
    /// A matrix of the shape (count, slots).
    on_device<std::uint64_t>* totals;
    std::uint32_t slots;
    std::uint32_t copies;

    [[nodiscard]] ASSAY_HOST_DEVICE std::size_t shared_words() const {
        return std::size_t{group} * copies * slots;
    }

    template <thread_block Block>
    ASSAY_DEVICE void operator()(const Block& block) const {
        const std::uint32_t channels_at_once = std::min(group, block.threads());
        const std::uint32_t groups = (count + group - 1) / group;
        for (std::uint32_t turn = 0; turn < group; turn += channels_at_once) {
            const std::uint32_t member = turn + block.thread() % channels_at_once;
            const std::uint32_t wanted = block.index() % groups * group + member;
            const std::uint32_t channel = std::min(wanted, count - 1);
            histogram_kernel<T, Locator> one{first, raw(locators)[channel],
                                             totals + std::size_t{channel} * slots, slots, copies};
            one.x.data += channel * stride;
            // A thread beyond the last channel reads nothing, but must still reach the barriers.
            one.x.axes.size = wanted < count ? first.axes.size : 0;
            one(channel_block<Block>{block, channels_at_once, groups,
                                     block.shared() + member * one.shared_words()});
        }
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
