#pragma once

// The histogram's inner loop: vector code finds slots while scalar code increments earlier ones.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include <assay/backend/simd/tuning.hpp>
#include <assay/backend/simd/vector/lanes.hpp>
#include <assay/core/runs.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Elements per turn of the loop: one cache line of floats, whatever the vector width.
inline constexpr std::size_t count_step = 16;

/// Slot j of a step increments counters[slot + j % copies * stride].
template <std::size_t copies, std::size_t stride, class Counter>
void count_step_of(const std::int32_t* slots, Counter* counters) {
    // Loading slots in pairs, ahead of the increments, leaves the load ports to the counters.
#pragma GCC unroll 2
    for (std::size_t j = 0; j < count_step; j += 8) {
        std::array<std::uint64_t, 4> pairs{};
#pragma GCC unroll 4
        for (std::size_t k = 0; k < 4; ++k) {
            std::memcpy(&pairs[k], slots + j + 2 * k, sizeof pairs[k]);
        }
#pragma GCC unroll 4
        for (std::size_t k = 0; k < 4; ++k) {
            ++(counters + (j + 2 * k) % copies * stride)[pairs[k] & 0xffffffffU];
            ++(counters + (j + 2 * k + 1) % copies * stride)[pairs[k] >> 32];
        }
    }
}

/// How counters lie in memory, and how many elements one increment stands for.
template <class Counter, std::size_t copy_count, std::size_t copy_stride, std::size_t elements = 1>
struct counter_layout {
    using counter = Counter;
    static constexpr std::size_t copies = copy_count;
    static constexpr std::size_t stride = copy_stride;
    static constexpr std::size_t width = elements;
};

/// One turn of the pipeline: the slots for `size` increments are found, while the first `pending`
/// of the `earlier` ones are counted. Both are multiples of the step, and `pending` is no greater.
struct count_turn {
    std::size_t size;
    std::int32_t* found;
    const std::int32_t* earlier;
    std::size_t pending;
    /// Of one element.
    std::size_t slots;
};

/// The only code that is compiled for each finder.
template <class Layout, class T, class Finder>
[[gnu::flatten]] void find_and_count(const void* finder, const T* values, const count_turn& given,
                                     typename Layout::counter* counters) {
    const Finder find_slots = *static_cast<const Finder*>(finder);  // copies can stay in registers
    const count_turn turn = given;
    for (std::size_t i = 0; i < turn.size; i += count_step) {
        prefetch_ahead<Layout::width * count_step>(values + Layout::width * i);
#pragma GCC unroll 4
        for (std::size_t j = 0; j < count_step; j += lane_count) {
            words slots = find_slots(values + Layout::width * (i + j));
            if constexpr (Layout::width == 2) {  // the product fits the cheap 16-bit multiplication
                const words row(static_cast<std::int32_t>(turn.slots));
                slots = as<std::int32_t>(as<std::uint16_t>(slots) * as<std::uint16_t>(row)) +
                        find_slots(values + 2 * (i + j) + lane_count);
            }
            slots.store_aligned(turn.found + i + j);
        }
        if (i < turn.pending) {
            count_step_of<Layout::copies, Layout::stride>(turn.earlier + i, counters);
        }
    }
}

/// Counts runs with some finder, which must outlive it. A call through a pointer for each block
/// costs nothing that shows, and spares the compiler a copy of all the loops around it.
template <class Layout, class T>
class run_counter {
public:
    using counter = typename Layout::counter;

    template <class Finder>
    run_counter(const Finder& finder, std::size_t slots)
        : kernel_{find_and_count<Layout, T, Finder>}, finder_{&finder}, slots_{slots} {}

    /// Pairs must fill whole steps.
    void operator()(std::span<const T> run, counter* counters) const {
        constexpr std::size_t block = tuning::count_block;
        // NOLINTNEXTLINE(*-member-init): written first
        alignas(64) std::array<std::int32_t, 2 * block> halves;
        std::int32_t* found = halves.data();
        std::int32_t* earlier = found + block;
        const std::size_t size = run.size() / Layout::width;

        // The odd part goes first, so that no block is shorter than the one before it.
        const std::size_t odd = Layout::width == 1 ? size % count_step : 0;
        if (odd > 0) {
            kernel_(finder_, size > odd ? run.data() : padded<count_step>(run, T{}).data(),
                    {count_step, found, earlier, 0, slots_}, counters);
            for (std::size_t j = 0; j < odd; ++j) {
                ++(counters + j % Layout::copies * Layout::stride)[found[j]];
            }
        }
        std::size_t pending = 0;
        for (std::size_t done = odd; done < size; done += pending) {
            const std::size_t next = (size - done - 1) % block + 1;
            kernel_(finder_, &run[Layout::width * done], {next, found, earlier, pending, slots_},
                    counters);
            std::swap(found, earlier);
            pending = next;
        }
        for (std::size_t i = 0; i < pending; i += count_step) {
            count_step_of<Layout::copies, Layout::stride>(earlier + i, counters);
        }
    }

private:
    void (*kernel_)(const void*, const T*, const count_turn&, counter*);
    const void* finder_;
    std::size_t slots_;
};

/// Straight into the 64-bit counts.
template <class T>
using direct_counter = run_counter<counter_layout<std::uint64_t, 1, 0>, T>;

template <class T>
void count_directly(const strided<T>& x, interval part, const direct_counter<T>& count,
                    std::span<std::uint64_t> slots) {
    for_each_run(x, part, x.size(),
                 [&](std::span<const T> run, std::uint64_t) { count(run, slots.data()); });
}

}  // namespace assay::detail::inline ASSAY_TARGET
