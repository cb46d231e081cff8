#pragma once

// Sorts a long range stably by its keys. A radix sort orders the keys by their leading bits, of
// which it takes enough that few keys share them. Those that do are then sorted among themselves.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include <assay/backend/simd/target.hpp>
#include <assay/backend/simd/tuning.hpp>
#include <assay/rules/gather/any_keys.hpp>

namespace assay::detail::inline ASSAY_TARGET {

inline void insertion_sort(std::span<keyed_place> items) {
    for (std::size_t i = 1; i < items.size(); ++i) {
        const keyed_place item = items[i];
        std::size_t j = i;
        for (; j > 0 && item.key < items[j - 1].key; --j) {
            items[j] = items[j - 1];
        }
        items[j] = item;
    }
}

/// The leading bits of a key's distance from the least key, as two digits of `digit_bits` bits.
struct key_prefix {
    std::uint64_t least;
    int shift;
    int digit_bits;

    std::uint64_t operator()(const keyed_place& item) const {
        return (static_cast<std::uint64_t>(item.key) - least) >> shift;
    }
};

/// Sorts stably by the prefixes of the keys. `spare` has room for as many items.
[[gnu::noinline]] inline void sort_by_prefix(std::span<keyed_place> items, keyed_place* spare,
                                             const key_prefix prefix) {
    const std::size_t digits = std::size_t{1} << prefix.digit_bits;
    // NOLINTNEXTLINE(*-member-init): the counts in use are cleared next
    std::array<std::size_t, std::size_t{2} << tuning::most_digit_bits> counts;
    std::size_t* const low = counts.data();
    std::size_t* const high = low + digits;
    std::fill_n(low, 2 * digits, 0);
    for (const keyed_place& item : items) {
        ++low[prefix(item) & (digits - 1)];
        ++high[prefix(item) >> prefix.digit_bits];
    }
    for (std::size_t digit = 0, low_sum = 0, high_sum = 0; digit < digits; ++digit) {
        low_sum += std::exchange(low[digit], low_sum);
        high_sum += std::exchange(high[digit], high_sum);
    }
    for (const keyed_place item : items) {
        spare[low[prefix(item) & (digits - 1)]++] = item;
    }
    for (const keyed_place item : std::span{spare, items.size()}) {
        items[high[prefix(item) >> prefix.digit_bits]++] = item;
    }
}

/// Sorts stably by key. `spare` has room for as many items. Each level of recursion takes at least
/// 10 more bits of the keys, so there are at most 7.
// NOLINTNEXTLINE(misc-no-recursion)
inline void sort_by_key(std::span<keyed_place> items, keyed_place* spare) {
    if (items.size() <= tuning::most_inserted_keys) {
        insertion_sort(items);
        return;
    }
    std::int64_t least = items[0].key;
    std::int64_t most = least;
    for (const keyed_place& item : items) {
        least = std::min(least, item.key);
        most = std::max(most, item.key);
    }
    const int key_bits =
        64 - std::countl_zero(static_cast<std::uint64_t>(most) - static_cast<std::uint64_t>(least));
    const int size_bits = 64 - std::countl_zero(std::uint64_t{items.size()});
    const int digit_bits = std::min({size_bits, (key_bits + 1) / 2, tuning::most_digit_bits});
    const key_prefix prefix{static_cast<std::uint64_t>(least),
                            std::max(key_bits - 2 * digit_bits, 0), digit_bits};
    sort_by_prefix(items, spare, prefix);
    for (std::size_t i = 1; i < items.size() && prefix.shift > 0; ++i) {
        if (items[i].key < items[i - 1].key) [[unlikely]] {
            std::size_t first = i - 1;
            while (first > 0 && prefix(items[first - 1]) == prefix(items[i])) {
                --first;
            }
            while (i + 1 < items.size() && prefix(items[i + 1]) == prefix(items[first])) {
                ++i;
            }
            sort_by_key(items.subspan(first, i + 1 - first), spare);
        }
    }
}

/// Returns the keys of a range in sorted order, each with its index in the range. The result lies
/// in `scratch`, which must have room for twice the range's length.
[[gnu::noinline]] inline std::span<const keyed_place> sorted_places(const any_keys keys, range from,
                                                                    keyed_place* scratch) {
    keys.visit([=](auto read) {
        for (std::int64_t i = 0; i < from.length; ++i) {
            scratch[i] = {read(keys.at(from.start + i)), i};
        }
    });
    const std::span<keyed_place> items{scratch, static_cast<std::size_t>(from.length)};
    sort_by_key(items, scratch + from.length);
    return items;
}

}  // namespace assay::detail::inline ASSAY_TARGET
