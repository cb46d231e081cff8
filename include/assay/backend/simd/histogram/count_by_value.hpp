#pragma once

// Counting by value, for large inputs of 8-bit and 16-bit elements. It counts how often each bit
// pattern occurs, and then adds each pattern's count to its slot, so no arithmetic is done per
// element.

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <type_traits>

#include <assay/backend/simd/tuning.hpp>
#include <assay/backend/simd/vector/lanes.hpp>
#include <assay/core/half.hpp>
#include <assay/core/runs.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The types that can be counted by value. float16 is left out, because typical data has too many
/// distinct values for their counters to stay in the first-level cache.
template <class T>
concept countable_by_value = (std::integral<T> && sizeof(T) <= 2) || same_element<T, bfloat16>;

/// One thread's table for counting by value.
template <countable_by_value T>
class value_counters {
public:
    /// The table has one counter for each bit pattern.
    static constexpr std::size_t patterns = std::size_t{1} << (8 * sizeof(T));

    /// Copies of the table keep the increments for equal values from waiting for each other. A
    /// table for 16 bits is large, so it has fewer.
    static constexpr std::size_t copies =
        sizeof(T) == 1 ? tuning::byte_table_copies : tuning::wide_table_copies(half_element<T>);

    /// The fewest elements for which counting by value saves time.
    static constexpr std::uint64_t least_elements =
        patterns *
        std::max<std::uint64_t>(tuning::least_per_value, sizeof(T) == 1 ? 0 : 2 * copies);

    /// Adds the counts of the elements `part` of `x` to `slots`.
    template <class Finder>
    void count(const strided<T>& x, interval part, const Finder& finder,
               std::span<std::uint64_t> slots) {
        for (std::uint64_t begin = part.begin; begin < part.end; begin += capacity) {
            counters_.fill(0);
            for_each_run(x, {begin, std::min(begin + capacity, part.end)}, x.size(),
                         [this](std::span<const T> run, std::uint64_t) { count_run(run); });
            add_to(slots, finder);
        }
    }

private:
    /// The distance between copies. The extra cache line puts the copies of one counter in
    /// different cache sets.
    static constexpr std::size_t stride = patterns + 16;
    /// The most elements that are counted before the 32-bit counters are added to the slots.
    static constexpr std::uint64_t capacity = std::uint64_t{1} << 31;

    using pattern = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>;

    [[gnu::noinline]] void count_run(std::span<const T> run) {
        constexpr std::size_t step = 64 / sizeof(T);
        std::size_t i = 0;
        if constexpr (std::same_as<T, bool>) {
            i = count_bools(run);
        }
        for (; i + step <= run.size(); i += step) {
            prefetch_ahead<step>(&run[i]);
#pragma GCC unroll 64
            for (std::size_t j = 0; j < step; ++j) {
                ++(counters_.data() + j % copies * stride)[std::bit_cast<pattern>(run[i + j])];
            }
        }
        for (; i < run.size(); ++i) {
            ++counters_[std::bit_cast<pattern>(run[i])];
        }
    }

    /// Counts bools by summing them in 8-bit lanes, which are emptied before they can wrap. It
    /// takes only whole vectors, and returns the number of elements that it took.
    std::size_t count_bools(std::span<const bool> run) {
        using bytes = batch<std::uint8_t>;
        const std::size_t whole = run.size() / bytes::size * bytes::size;
        std::uint32_t trues = 0;
        for (std::size_t i = 0; i < whole;) {
            bytes sums(0);
            for (const std::size_t end = std::min(whole, i + 255 * bytes::size); i < end;
                 i += bytes::size) {
                sums += load<std::uint8_t>(&run[i]);
            }
            for (const std::uint8_t sum : to_array(sums)) {
                trues += sum;
            }
        }
        counters_[0] += static_cast<std::uint32_t>(whole) - trues;
        counters_[1] += trues;
        return whole;
    }

    /// Adds each pattern's count to its slot. A vector of patterns of which none occurred is
    /// skipped.
    template <class Finder>
    void add_to(std::span<std::uint64_t> slots, const Finder& find_slots) const {
        constexpr std::size_t last = std::same_as<T, bool> ? 1 : patterns - 1;
        for (std::size_t first = 0; first <= last; first += lane_count) {
            unsigned_words seen(0);
            for (std::size_t copy = 0; copy < copies; ++copy) {
                seen += load<std::uint32_t>(&counters_[copy * stride + first]);
            }
            if (xsimd::all(seen == unsigned_words(0))) {
                continue;
            }
            std::array<T, lane_count> values{};
            for (std::size_t i = 0; i < lane_count; ++i) {
                values[i] = std::bit_cast<T>(static_cast<pattern>(std::min(first + i, last)));
            }
            const auto found = to_array(find_slots(values.data()));
            const auto counts = to_array(seen);
            for (std::size_t i = 0; i < lane_count; ++i) {
                slots[static_cast<std::size_t>(found[i])] += counts[i];
            }
        }
    }

    alignas(64) std::array<std::uint32_t, copies * stride> counters_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
