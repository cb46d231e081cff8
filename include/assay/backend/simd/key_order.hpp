#pragma once

// The stable order of a range's keys. A short range is not sorted: a key's place is the number of
// keys below it, which vectors count without a branch. A long one merges such blocks.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include <assay/backend/simd/intrinsics.hpp>
#include <assay/backend/simd/lanes.hpp>
#include <assay/rules/ranges.hpp>

namespace assay::detail::inline ASSAY_TARGET {

template <class Key>
class key_ranker {
public:
    using word = word_t<Key>;
    static constexpr std::size_t width = batch<word>::size;
    static constexpr std::size_t most = std::min<std::size_t>(tuning::most_ranked_vectors * width, 128);

    // NOLINTNEXTLINE(*-member-init): the rest is written before it is read
    explicit key_ranker(const grid<const Key, 1>& keys) : keys_{keys} {}

    /// Calls `put(i, place)` for each of `size` keys from `start`. `size` is at most `most`, and
    /// `vectors` of them are ranked in each pass.
    template <std::size_t vectors, class Put>
    [[gnu::always_inline]] void place_each(std::int64_t start, std::size_t size, Put put) {
        constexpr std::size_t pass = vectors * width;
        const std::size_t read = (size + pass - 1) / pass * pass;
        const Key* keys = &keys_(start);
        if (keys_.strides[0] != 1 || start + static_cast<std::int64_t>(read) > keys_.shape[0]) [[unlikely]] {
            keys = padded_copy(keys, size, read);
        }
        for (std::size_t first = 0; first < size; first += pass) {
            count_below<vectors>(keys, size, first);
            std::fill_n(&taken_[first], pass, 0);
        }
        // Equal keys have equal counts, and take the places from there in turn.
        for (std::size_t i = 0; i < size; ++i) {
            const auto below = static_cast<std::size_t>(below_[i]);
            put(i, below + taken_[below]++);
        }
    }

private:
    static batch<word> load_keys(const Key* keys) {
        if constexpr (sizeof(Key) < 4) {
            return load_extended(keys);
        } else {
            return load<word>(keys) ^ batch<word>(signed_key(Key{0}));
        }
    }

    template <std::size_t vectors>
    [[gnu::always_inline]] void count_below(const Key* keys, std::size_t size, std::size_t first) {
        std::array<batch<word>, vectors> own;    // NOLINT(*-member-init): filled next
        std::array<batch<word>, vectors> below;  // NOLINT(*-member-init)
#pragma GCC unroll 4
        for (std::size_t v = 0; v < vectors; ++v) {
            own[v] = load_keys(keys + first + v * width);
            below[v] = batch<word>(word{0});
        }
        for (std::size_t j = 0; j < size; ++j) {
            const batch<word> other(signed_key(keys[j]));
#pragma GCC unroll 4
            for (std::size_t v = 0; v < vectors; ++v) {
                below[v] = count_if_less(below[v], other, own[v]);
            }
        }
#pragma GCC unroll 4
        for (std::size_t v = 0; v < vectors; ++v) {
            below[v].store_aligned(&below_[first + v * width]);
        }
    }

    [[gnu::noinline]] const Key* padded_copy(const Key* keys, std::size_t size, std::size_t read) {
        for (std::size_t i = 0; i < read; ++i) {
            copy_[i] = i < size ? keys[static_cast<std::int64_t>(i) * keys_.strides[0]] : Key{0};
        }
        return copy_.data();
    }

    alignas(64) std::array<word, most> below_;
    std::array<Key, most> copy_;
    std::array<std::uint8_t, most> taken_;
    grid<const Key, 1> keys_;
};

/// Stable, and with no branch on the keys.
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
    std::ranges::copy(right.subspan(r), std::ranges::copy(left.subspan(l), to).out);
}

/// The keys of a range in order. `scratch` has twice its length.
template <class Key>
std::span<const keyed_place> sorted_places(const grid<const Key, 1>& keys, range from,
                                           keyed_place* scratch) {
    constexpr std::size_t block = key_ranker<Key>::most;
    const auto size = static_cast<std::size_t>(from.length);
    std::span<keyed_place> sorted{scratch, size};
    std::span<keyed_place> spare{scratch + size, size};
    key_ranker<Key> ranker{keys};
    for (std::size_t first = 0; first < size; first += block) {
        const auto skipped = static_cast<std::int64_t>(first);
        ranker.template place_each<4>(
            from.start + skipped, std::min(block, size - first), [&](std::size_t i, std::size_t to) {
                const std::int64_t place = skipped + static_cast<std::int64_t>(i);
                sorted[first + to] = {signed_key(keys(from.start + place)), place};
            });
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
