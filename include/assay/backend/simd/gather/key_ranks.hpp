#pragma once

// Orders short ranges by their keys without sorting them: a key's place is the number of keys that
// come before it. The ranges of one feature have the same length, so each vector lane takes a
// different range, and no branch depends on a key.

#include <array>
#include <cstddef>
#include <cstdint>

#include <assay/backend/simd/vector/intrinsics.hpp>
#include <assay/backend/simd/vector/lanes.hpp>
#include <assay/rules/gather/any_keys.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The number of ranges that are ranked together.
inline constexpr std::size_t rank_group = 16;

/// A number for each element of each range of a group. Row `i` has those of every range's element
/// `i`.
template <class V>
struct alignas(64) rank_matrix : std::array<std::array<V, rank_group>, tuning::most_ranked_keys> {};

template <class V>
lanes<V> load_lanes(const V* from) {
    if constexpr (sizeof(V) == 8) {
        return {load<V>(from), load<V>(from + lane_count / 2)};
    } else {
        return load<V>(from);
    }
}

/// Sets `places` from the first `length` rows of `keys`. Every key starts at its own index, and two
/// keys that are out of order each move one place towards the other. Equal keys do not move, so the
/// order is stable.
template <class V>
[[gnu::flatten, gnu::noinline]] void count_places(const rank_matrix<V>& keys, std::size_t length,
                                                  rank_matrix<std::int32_t>& places) {
    constexpr std::size_t vectors = rank_group / lane_count;
    for (std::size_t i = 0; i < length; ++i) {
        std::array<lanes<V>, vectors> own;  // NOLINT(*-member-init): filled next
        std::array<words, vectors> place;   // NOLINT(*-member-init)
#pragma GCC unroll 4
        for (std::size_t v = 0; v < vectors; ++v) {
            own[v] = load_lanes(&keys[i][v * lane_count]);
            place[v] = words(static_cast<std::int32_t>(i));
        }
        for (std::size_t j = 0; j < i; ++j) {
#pragma GCC unroll 4
            for (std::size_t v = 0; v < vectors; ++v) {
                const word_mask is_before = less(own[v], load_lanes(&keys[j][v * lane_count]));
                std::int32_t* const other = &places[j][v * lane_count];
                place[v] = step_back(is_before, place[v]);
                store_anywhere(other, step_forward(is_before, load<std::int32_t>(other)));
            }
        }
#pragma GCC unroll 4
        for (std::size_t v = 0; v < vectors; ++v) {
            store_anywhere(&places[i][v * lane_count], place[v]);
        }
    }
}

/// Writes each key's distance from the first key of its range to `narrow`. Returns whether all
/// those distances fit in 32 bits, in which case they can stand for the keys.
[[gnu::flatten]] inline bool narrow_keys(const rank_matrix<std::int64_t>& wide, std::size_t length,
                                         rank_matrix<std::int32_t>& narrow) {
    words lost(0);
    for (std::size_t lane = 0; lane < rank_group; lane += lane_count) {
        const batch_pair<std::int64_t> first = load_lanes(&wide[0][lane]);
        const words first_high = high_words(first);
        for (std::size_t i = 0; i < length; ++i) {
            const batch_pair<std::int64_t> key = load_lanes(&wide[i][lane]);
            const batch_pair<std::uint64_t> distance{
                as<std::uint64_t>(key.first) - as<std::uint64_t>(first.first),
                as<std::uint64_t>(key.second) - as<std::uint64_t>(first.second)};
            const words low = low_words(distance);
            const words high = high_words(distance);
            const words key_high = high_words(key);
            const words has_wrapped = ((key_high ^ first_high) & (key_high ^ high)) >> 31;
            lost |= (high ^ (low >> 31)) | has_wrapped;
            store_anywhere(&narrow[i][lane], low);
        }
    }
    return xsimd::all(lost == words(0));
}

/// Sets `places[i][r]` to the place of element `i` of range `r` in the stable order of its keys.
/// The `rank_group` ranges begin at `starts`, and each has `length` elements, from 1 to
/// `tuning::most_ranked_keys`.
[[gnu::noinline]] inline void rank_ranges(const any_keys& keys, const std::int64_t* starts,
                                          std::size_t length, rank_matrix<std::int32_t>& places) {
    std::array<const std::byte*, rank_group> firsts;  // NOLINT(*-member-init): filled next
#pragma GCC unroll 16
    for (std::size_t r = 0; r < rank_group; ++r) {
        firsts[r] = keys.at(starts[r]);
    }
    const auto transpose = [&, stride = keys.stride()](auto read, auto& to) {
        for (std::size_t i = 0; i < length; ++i) {
            const std::int64_t offset = static_cast<std::int64_t>(i) * stride;
#pragma GCC unroll 16
            for (std::size_t r = 0; r < rank_group; ++r) {
                to[i][r] = read(firsts[r] + offset);
            }
        }
    };
    rank_matrix<std::int32_t> narrow;  // NOLINT(*-member-init): the rows in use are written first
    rank_matrix<std::int64_t> wide;    // NOLINT(*-member-init)
    bool is_wide = false;
    keys.visit([&](auto read) {
        if constexpr (sizeof(read(nullptr)) == 8) {
            transpose(read, wide);
            is_wide = true;
        } else {
            transpose(read, narrow);
        }
    });
    if (is_wide && !narrow_keys(wide, length, narrow)) {
        count_places(wide, length, places);
    } else {
        count_places(narrow, length, places);
    }
}

}  // namespace assay::detail::inline ASSAY_TARGET
