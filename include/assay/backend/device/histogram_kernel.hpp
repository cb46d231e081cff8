#pragma once

// The one kernel that is not Thrust's. It is written against a small block type, so that the same
// source runs on a GPU and, under ThreadSanitizer, on host threads.

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include <assay/backend/device/walk.hpp>
#include <assay/rules/locate.hpp>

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

template <class T>
struct histogram_kernel {
    /// A block must get fewer elements than its 32-bit counts can hold.
    static constexpr std::uint64_t most_per_block = std::uint64_t{1} << 31;

    device_elements<T> x;
    element_locator<T> locate;
    const on_device<key_for<T>>* cuts;
    const on_device<std::int32_t>* first_slots;
    on_device<std::uint64_t>* totals;
    std::uint32_t slots;

    /// Of each count in shared memory, so that lanes with equal values seldom collide: a power of
    /// two, or 0 if the counts do not fit there.
    [[nodiscard]] ASSAY_HOST_DEVICE std::uint32_t copies() const {
        std::uint32_t count = slots <= tuning::most_shared_counts ? 1 : 0;
        while (count > 0 && count < tuning::most_count_copies &&
               2 * count * slots <= tuning::most_copied_counts) {
            count *= 2;
        }
        return count;
    }

    [[nodiscard]] ASSAY_HOST_DEVICE std::size_t shared_words() const {
        return std::size_t{copies()} * slots;
    }

    template <thread_block Block>
    ASSAY_DEVICE void operator()(const Block& block) const {
        const worker own{std::uint64_t{block.index()} * block.threads() + block.thread(),
                         std::uint64_t{block.count()} * block.threads()};
        if (copies() > 0) {
            count_in_shared(block, own);
        } else {
            count_in_totals(block, own);
        }
    }

    [[nodiscard]] ASSAY_DEVICE std::uint32_t slot_of(const T& value) const {
        return static_cast<std::uint32_t>(locate(value, raw(cuts), raw(first_slots)));
    }

    template <class Block>
    ASSAY_DEVICE void count_in_shared(const Block& block, worker own) const {
        const std::uint32_t stride = copies();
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

}  // namespace assay::detail::inline ASSAY_SYSTEM
