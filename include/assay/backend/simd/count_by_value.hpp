#pragma once

// 8-bit and 16-bit integers need no arithmetic per element: count each value, then add up the
// values of each bin.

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

#include <assay/backend/simd/lanes.hpp>
#include <assay/backend/simd/tuning.hpp>
#include <assay/core/runs.hpp>
#include <assay/rules/cuts.hpp>

namespace assay::detail::inline ASSAY_TARGET {

template <class T>
concept small_integer = std::integral<T> && sizeof(T) <= 2;

template <small_integer T>
class value_counters {
public:
    /// One counter for each bit pattern.
    static constexpr std::size_t patterns = std::size_t{1} << (8 * sizeof(T));

    void count(const strided<T>& x, interval part, const cut_list<std::int32_t>& cuts, bool abs,
               std::span<std::uint64_t> slots) {
        for (std::uint64_t begin = part.begin; begin < part.end; begin += capacity) {
            counters_.fill(0);
            for_each_run(x, {begin, std::min(begin + capacity, part.end)}, x.size(),
                         [this](std::span<const T> run, std::uint64_t) { count_run(run); });
            add_to(slots, cuts, abs);
        }
    }

private:
    /// Copies keep equal values from waiting for each other; 16-bit tables afford only two.
    static constexpr std::size_t copies = sizeof(T) == 1 ? tuning::byte_table_copies : 2;
    /// The extra cache line puts the copies of a counter in different sets.
    static constexpr std::size_t stride = patterns + 16;
    static constexpr std::uint64_t capacity = std::uint64_t{1} << 31;
    static constexpr auto least =
        static_cast<std::int32_t>(exact_t<T>{std::numeric_limits<T>::min()});
    static constexpr auto most =
        static_cast<std::int32_t>(exact_t<T>{std::numeric_limits<T>::max()});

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
                ++(counters_.data() + j % copies * stride)[static_cast<pattern>(run[i + j])];
            }
        }
        for (; i < run.size(); ++i) {
            ++counters_[static_cast<pattern>(run[i])];
        }
    }

    /// Bools only need adding up, in byte lanes that are emptied before they wrap. Returns how many
    /// it took.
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

    /// How often the values [from, to) were seen.
    [[nodiscard]] std::uint32_t seen(std::int64_t from, std::int64_t to) const {
        std::uint32_t sum = 0;
        for (auto value = std::max<std::int64_t>(from, least); value < to && value <= most;
             ++value) {
#pragma GCC unroll 8
            for (std::size_t copy = 0; copy < copies; ++copy) {
                sum += counters_[copy * stride + static_cast<pattern>(value)];
            }
        }
        return sum;
    }

    void add_to(std::span<std::uint64_t> slots, const cut_list<std::int32_t>& cuts,
                bool abs) const {
        for (std::size_t slot = 0; slot <= cuts.last_slot(); ++slot) {
            const std::int64_t from = cuts[slot];
            const std::int64_t to =
                slot < cuts.last_slot() ? cuts[slot + 1] : std::int64_t{patterns};
            slots[slot] += abs ? seen(std::max<std::int64_t>(from, 0), to) +
                                     seen(1 - to, std::min<std::int64_t>(1 - from, 0))
                               : seen(from, to);
        }
    }

    alignas(64) std::array<std::uint32_t, copies * stride> counters_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
