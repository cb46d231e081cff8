#pragma once

// Sorts a range stably by its keys. A short range is ranked: each key's place is the number of keys
// less than it, which vectors can count without a branch. A long range is ranked in blocks, which
// are then merged.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include <assay/backend/simd/vector/intrinsics.hpp>
#include <assay/backend/simd/vector/lanes.hpp>
#include <assay/rules/gather/ranges.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The number of sort keys in one register.
template <class Key>
inline constexpr std::size_t key_width = batch<word_t<Key>>::size;

/// The most registers of keys that one pass ranks. Each needs a second register for its counts.
inline constexpr std::size_t most_key_vectors = 4;

/// Loads one register of keys, in the form that `signed_key` gives.
template <class Key>
batch<word_t<Key>> load_keys(const Key* keys) {
    if constexpr (sizeof(Key) < 4) {
        return load_extended<Key>(keys);
    } else {
        return load<word_t<Key>>(keys) ^ batch<word_t<Key>>(signed_key(Key{0}));
    }
}

/// For each key in the `vectors` registers that start at `keys[first]`, counts how many of the
/// first `size` keys are less, and stores that at the key's index in `counts`. Whole registers are
/// read and written, even past `size`.
template <std::size_t vectors, class Key>
[[gnu::always_inline]] inline void count_below(const Key* keys, std::size_t size, std::size_t first,
                                               word_t<Key>* counts) {
    using vector = batch<word_t<Key>>;
    std::array<vector, vectors> own;    // NOLINT(*-member-init): filled next
    std::array<vector, vectors> below;  // NOLINT(*-member-init)
#pragma GCC unroll 4
    for (std::size_t v = 0; v < vectors; ++v) {
        own[v] = load_keys(keys + first + v * vector::size);
        below[v] = vector(0);
    }
#pragma GCC unroll 2
    for (std::size_t j = 0; j < size; ++j) {
        const vector other(signed_key(keys[j]));
#pragma GCC unroll 4
        for (std::size_t v = 0; v < vectors; ++v) {
            below[v] = count_if_less(below[v], other, own[v]);
        }
    }
#pragma GCC unroll 4
    for (std::size_t v = 0; v < vectors; ++v) {
        store_anywhere(counts + first + v * vector::size, below[v]);
    }
}

/// The form of `count_below` for 64-bit keys on SSE2, which cannot compare 64-bit lanes. Emulating
/// that is slower than a scalar comparison followed by an add with carry.
template <std::size_t vectors, class Key>
    requires(sizeof(Key) == 8 && !has_wide_compare)
[[gnu::always_inline]] inline void count_below(const Key* keys, std::size_t size, std::size_t first,
                                               word_t<Key>* counts) {
    const auto unsigned_key = [keys](std::size_t i) {
        return static_cast<std::uint64_t>(signed_key(keys[i])) ^ (1ULL << 63);
    };
    for (std::size_t i = first; i < first + vectors * key_width<Key>; i += 2) {
        const std::array own{unsigned_key(i), unsigned_key(i + 1)};
        std::array<std::int64_t, 2> below{};
#pragma GCC unroll 2
        for (std::size_t j = 0; j < size; ++j) {
            below[0] += unsigned_key(j) < own[0] ? 1 : 0;
            below[1] += unsigned_key(j) < own[1] ? 1 : 0;
        }
        counts[i] = below[0];
        counts[i + 1] = below[1];
    }
}

/// Calls `put(i, place)` for each key when some keys are equal. Equal keys have the same count, and
/// take consecutive places from there in their original order.
template <class Word, class Put>
[[gnu::noinline]] void place_ties(const Word* counts, std::size_t size, Put put) {
    std::array<std::uint8_t, tuning::ranked_block> taken{};
    for (std::size_t i = 0; i < size; ++i) {
        const auto below = static_cast<std::size_t>(counts[i]);
        put(i, below + taken[below]++);
    }
}

/// Calls `put(i, place)` to put each key `i` in its sorted place, given the counts from
/// `count_below`. It first assumes that no keys are equal. If some are, the counts add up to less
/// than 0 + 1 + ... + (size - 1), and every key is put again; so the last call for each place is
/// the right one.
template <class Word, class Put>
[[gnu::always_inline]] inline void place_by_count(const Word* counts, std::size_t size, Put put) {
    std::size_t sum = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < size; ++i) {
        const auto below = static_cast<std::size_t>(counts[i]);
        sum += below;
        put(i, below);
    }
    if (sum != size * (size - 1) / 2) {
        place_ties(counts, size, put);
    }
}

/// Sorts `to.size()` keys, at most `tuning::ranked_block`, into `to`. They begin at index `first`
/// of the range that starts at `origin`.
template <class Key>
void rank_block(const array_view<const Key, 1>& keys, std::int64_t origin, std::int64_t first,
                std::span<keyed_place> to) {
    constexpr std::size_t pass = most_key_vectors * key_width<Key>;
    static_assert(tuning::ranked_block % pass == 0);
    std::array<Key, tuning::ranked_block> copy{};
    std::array<word_t<Key>, tuning::ranked_block> counts;  // NOLINT(*-member-init): filled next
    for (std::size_t i = 0; i < to.size(); ++i) {
        copy[i] = keys(origin + first + static_cast<std::int64_t>(i));
    }
    for (std::size_t done = 0; done < to.size(); done += pass) {
        count_below<most_key_vectors>(copy.data(), to.size(), done, counts.data());
    }
    place_by_count(counts.data(), to.size(), [&](std::size_t i, std::size_t place) {
        to[place] = {signed_key(copy[i]), first + static_cast<std::int64_t>(i)};
    });
}

/// Merges two sorted lists stably into `to`, with no branch that depends on comparing keys.
inline void merge_places(std::span<const keyed_place> left, std::span<const keyed_place> right,
                         keyed_place* to) {
    std::size_t l = 0;
    std::size_t r = 0;
    while (l < left.size() && r < right.size()) {
        const auto from_right = static_cast<std::size_t>(right[r].key < left[l].key);
        const std::array<const keyed_place*, 2> next{&left[l], &right[r]};
        *to++ = *next[from_right];
        r += from_right;
        l += 1 - from_right;
    }
    to = std::copy(left.data() + l, left.data() + left.size(), to);
    std::copy(right.data() + r, right.data() + right.size(), to);
}

/// Returns the keys of a range in sorted order, each with its index in the range. The result lies
/// in `scratch`, which must have room for twice the range's length.
template <class Key>
std::span<const keyed_place> sorted_places(const array_view<const Key, 1>& keys, range from,
                                           keyed_place* scratch) {
    constexpr std::size_t block = tuning::ranked_block;
    const auto size = static_cast<std::size_t>(from.length);
    std::span<keyed_place> sorted{scratch, size};
    std::span<keyed_place> spare{scratch + size, size};
    for (std::size_t first = 0; first < size; first += block) {
        rank_block(keys, from.start, static_cast<std::int64_t>(first),
                   sorted.subspan(first, std::min(block, size - first)));
    }
    for (std::size_t run = block; run < size; run *= 2, std::swap(sorted, spare)) {
        for (std::size_t first = 0; first < size; first += 2 * run) {
            const auto both = sorted.subspan(first, std::min(2 * run, size - first));
            const std::size_t middle = std::min(run, both.size());
            merge_places(both.first(middle), both.subspan(middle), &spare[first]);
        }
    }
    return sorted;
}

}  // namespace assay::detail::inline ASSAY_TARGET
