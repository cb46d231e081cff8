#pragma once

// The kernel that counts, for histograms of values, of channels and of points. A block counts in
// its shared memory, and then adds its counts to the totals in global memory.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <assay/backend/device/histogram/cached_totals.hpp>
#include <assay/backend/device/histogram/locators.hpp>
#include <assay/backend/device/runtime/reduce.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// How the blocks of a launch count `slots` for each channel.
///
/// If the slots do not fit in shared memory, they are divided into windows. Each window has blocks
/// of its own, which read the whole tensor; those of all windows read it together, and so mostly
/// from the GPU's cache. If that would take too many windows, each block caches some totals
/// instead.
struct counting_layout {
    using cache = cached_totals<1>;

    std::uint32_t slots = 0;
    std::uint32_t windows = 1;
    /// The slots in a window, or 0 if there is a cache.
    std::uint32_t window_slots = 0;
    std::uint32_t cache_entries = 0;
    /// The blocks of one window.
    worker_grid grid{};

    static counting_layout of(const channel_work& work, std::uint32_t slots) {
        constexpr block_shape shape = tuning::histogram_shape;
        const std::size_t words = current_limits().shared_bytes / sizeof(std::uint32_t);
        counting_layout layout{slots, static_cast<std::uint32_t>(divide_up(slots, words - 1))};
        std::uint32_t& across = layout.grid.across = worker_grid::across_for(work, shape);
        if (layout.windows > tuning::most_windows) {
            layout.windows = 1;
            layout.cache_entries =
                cache::entries_for(std::uint64_t{slots} * across, tuning::most_cached_counts);
        } else {
            layout.window_slots = static_cast<std::uint32_t>(divide_up(slots, layout.windows));
            while (layout.shared_words() > words) {
                across /= 2;
            }
        }
        const std::uint64_t resident = resident_blocks(shape, layout.shared_words());
        layout.grid = worker_grid::of(work, shape, across,
                                      std::max<std::uint64_t>(resident / layout.windows, 1));
        return layout;
    }

    /// A window has one more slot, which takes the values of all other windows.
    [[nodiscard]] std::size_t shared_words() const {
        return window_slots > 0 ? std::size_t{window_slots + 1} * grid.across
                                : cache::words_per_entry * cache_entries;
    }

    [[nodiscard]] std::uint64_t blocks() const { return grid.blocks() * windows; }
};

/// Adds the counts of a `Source` to `totals`, a matrix of the shape (channels, slots).
///
/// `source.read<how>(worker, count)` calls `count(slot_array)` for all of the worker's share, and
/// returns anything. That is `reading::quick` only if `source.is_quick(worker)`. All threads then
/// pass that to `source.finish(block, found)`, which may use `Source::shared_words` words.
template <class Source>
struct counting_kernel {
    static constexpr block_shape shape = tuning::histogram_shape;

    Source source;
    counting_layout layout;
    on_device<std::uint64_t>* totals = nullptr;

    [[nodiscard]] std::size_t shared_words() const {
        return std::max(layout.shared_words(), +Source::shared_words);
    }

    template <thread_block Block>
    ASSAY_DEVICE void operator()(const Block& block) const {
        const worker own = layout.grid.worker_of(block, block.index() / layout.windows);
        source.finish(block, layout.window_slots > 0 ? count_in_window(block, own)
                                                     : count_in_cache(block, own));
    }

private:
    /// A thread whose channel is past the last reads nothing, but must still reach the barriers.
    template <reading how, class Count>
    [[nodiscard]] ASSAY_DEVICE auto for_each_slot(const worker& own, const Count& count) const {
        const auto count_all = [&]<std::size_t size>(const slot_array<size>& slots) {
            ASSAY_UNROLL
            for (std::size_t i = 0; i < size; ++i) {
                count(slots[i]);
            }
        };
        using found = decltype(source.template read<how>(own, count_all));
        if (own.channel >= layout.grid.channels) {
            return found{};
        }
        if (how == reading::quick && source.is_quick(own)) {
            return source.template read<how>(own, count_all);
        }
        return source.template read<reading::compact>(own, count_all);
    }

    ASSAY_DEVICE void add_total(std::uint32_t channel, std::uint32_t slot,
                                std::uint64_t count) const {
        add_atomically(raw(totals) + (std::size_t{channel} * layout.slots + slot), count);
    }

    /// The block's counts of one slot are adjacent, so the channels of a warp use different banks.
    template <class Block>
    [[nodiscard]] ASSAY_DEVICE auto count_in_window(const Block& block, const worker& own) const {
        const std::uint32_t across = layout.grid.across;
        const std::uint32_t first = block.index() % layout.windows * layout.window_slots;
        void* const own_counts = block.shared() + (own.channel & (across - 1));
        // In bytes and in 32 bits, the address of a count takes one instruction.
        const auto count_of = [&, apart = 4 * across](std::uint32_t slot) {
            const std::uint32_t bytes = slot * apart;
            void* const count = static_cast<std::byte*>(own_counts) + bytes;
            return static_cast<std::uint32_t*>(count);
        };
        for (std::uint32_t slot = own.lane; slot <= layout.window_slots; slot += own.lanes) {
            *count_of(slot) = 0;
        }
        block.barrier();
        const auto found = for_each_slot<reading::quick>(own, [&](std::uint32_t slot) {
            add_atomically(count_of(std::min(slot - first, layout.window_slots)), 1);
        });
        block.barrier();
        for (std::uint32_t slot = own.lane; slot < layout.window_slots; slot += own.lanes) {
            if (*count_of(slot) > 0) {
                add_total(own.channel, first + slot, *count_of(slot));
            }
        }
        return found;
    }

    template <class Block>
    [[nodiscard]] ASSAY_DEVICE auto count_in_cache(const Block& block, const worker& own) const {
        const std::uint32_t across = layout.grid.across;
        const std::uint32_t member = own.channel & (across - 1);
        const counting_layout::cache cache{block, layout.cache_entries};
        // A worker adds up its repeats of a slot that is not cached. Padding at the end of a tensor
        // comes too late for the cache, and would make all threads wait for one address.
        std::uint32_t missed = 0;
        std::uint32_t repeats = 0;
        const auto add_missed = [&] {
            if (repeats > 0) {
                add_total(own.channel, missed, repeats);
            }
            repeats = 0;
        };
        const auto found = for_each_slot<reading::compact>(own, [&](std::uint32_t slot) {
            if (!cache.add(slot * across + member, 1)) {
                if (slot != missed) {
                    add_missed();
                }
                missed = slot;
                ++repeats;
            }
        });
        add_missed();
        cache.drain(block, [&](std::uint32_t key, std::uint64_t count) {
            add_total(own.channel - member + key % across, key / across, count);
        });
        return found;
    }
};

/// A `Source` that has nothing to do once it has been read derives from this.
struct plain_source {
    struct nothing {};

    static constexpr std::size_t shared_words = 0;

    template <class Block>
    ASSAY_DEVICE static void finish(const Block& /*block*/, nothing /*found*/) {}
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
