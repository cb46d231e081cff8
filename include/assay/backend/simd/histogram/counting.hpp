#pragma once

// The histogram's inner loop, in which vector code finds the slots of one block of elements while
// scalar code increments the counters for the block before.
//
// The slots come from a finder: a function object that takes a pointer to `lane_count` elements and
// returns a vector of their slots. `slot_finder` and `cell_finder` are the two kinds.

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

/// The increments in one step of the loop. It is one cache line of floats, whatever the vector
/// width.
inline constexpr std::size_t count_step = 16;

/// Makes the increments of one step: the j-th goes to counters[slots[j] + j % copies * stride].
template <std::size_t copies, std::size_t stride, class Counter>
void count_step_of(const std::int32_t* slots, Counter* counters) {
    // Loading slots in pairs, before the increments, keeps the load ports free for the counters.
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

/// Describes the counters: there are `copies` of them, `stride` counters apart, and one increment
/// counts `width` elements.
template <class Counter, std::size_t copy_count, std::size_t copy_stride, std::size_t elements = 1>
struct counter_layout {
    using counter = Counter;
    static constexpr std::size_t copies = copy_count;
    static constexpr std::size_t stride = copy_stride;
    static constexpr std::size_t width = elements;
};

/// The arguments of one call of `find_and_count`. It writes the counter indices for `size`
/// increments to `found`, and meanwhile makes the `pending` increments listed in `earlier`. Both
/// numbers are multiples of `count_step`, and `pending` is at most `size`.
struct count_turn {
    std::size_t size;
    std::int32_t* found;
    const std::int32_t* earlier;
    std::size_t pending;
    /// The histogram's number of slots. The counter for the slots a and b is a * slots + b.
    std::size_t slots;
};

/// Runs one `count_turn`. `finder` points to a `Finder`. This is the only part of the loop that is
/// compiled again for each type of finder.
template <class Layout, class T, class Finder>
[[gnu::flatten]] void find_and_count(const void* finder, const T* values, const count_turn& given,
                                     typename Layout::counter* counters) {
    const Finder find_slots = *static_cast<const Finder*>(finder);  // a copy stays in registers
    const count_turn turn = given;
    for (std::size_t i = 0; i < turn.size; i += count_step) {
        prefetch_ahead<Layout::width * count_step>(values + Layout::width * i);
#pragma GCC unroll 4
        for (std::size_t j = 0; j < count_step; j += lane_count) {
            words slots = find_slots(values + Layout::width * (i + j));
            if constexpr (Layout::width == 2) {  // the product fits in 16 bits, which is cheaper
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

/// Counts runs, which are contiguous spans of elements, with a finder that must outlive it. The
/// finder's type is erased: one indirect call per block has no measurable cost, and saves compiling
/// the surrounding loops for each finder.
template <class Layout, class T>
class run_counter {
public:
    using counter = typename Layout::counter;

    template <class Finder>
    run_counter(const Finder& finder, std::size_t slots)
        : kernel_{find_and_count<Layout, T, Finder>}, finder_{&finder}, slots_{slots} {}

    /// Counts the elements of `run`. With a width of 2, their number must be a multiple of 2 *
    /// `count_step`.
    void operator()(std::span<const T> run, counter* counters) const {
        constexpr std::size_t block = tuning::count_block;
        // NOLINTNEXTLINE(*-member-init): written first
        alignas(64) std::array<std::int32_t, 2 * block> halves;
        std::int32_t* found = halves.data();
        std::int32_t* earlier = found + block;
        const std::size_t size = run.size() / Layout::width;

        // The partial step and the partial block go first, so that no block is shorter than the one
        // before it, as `count_turn` requires.
        const std::size_t partial = Layout::width == 1 ? size % count_step : 0;
        if (partial > 0) {
            kernel_(finder_, size > partial ? run.data() : padded<count_step>(run, T{}).data(),
                    {count_step, found, earlier, 0, slots_}, counters);
            for (std::size_t j = 0; j < partial; ++j) {
                ++(counters + j % Layout::copies * Layout::stride)[found[j]];
            }
        }
        std::size_t pending = 0;
        for (std::size_t done = partial; done < size; done += pending) {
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

/// A `run_counter` that increments the 64-bit counts themselves, with no copies.
template <class T>
using direct_counter = run_counter<counter_layout<std::uint64_t, 1, 0>, T>;

template <class T>
void count_directly(const strided<T>& x, interval part, const direct_counter<T>& count,
                    std::span<std::uint64_t> slots) {
    for_each_run(x, part, x.size(),
                 [&](std::span<const T> run, std::uint64_t) { count(run, slots.data()); });
}

}  // namespace assay::detail::inline ASSAY_TARGET
