#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include <assay/rules/histogram/bin_rule.hpp>
#include <assay/rules/histogram/bucket_map.hpp>
#include <assay/rules/histogram/cuts.hpp>

namespace assay::detail {

/// Works for any edges: a value's cell gives the first slot that it can be in, and a short binary
/// search of the cuts does the rest.
struct search_table {
    bucket_map buckets;
    std::vector<std::int32_t> first_slot;
    /// The search's first step: a power of two, or 0 if no cell holds a cut.
    std::int32_t first_step = 0;

    /// Takes equal or geometric cells, whichever makes the search shorter.
    template <class Key>
    static search_table fit(const bin_rule& rule, const cut_list<Key>& cuts) {
        // Four cells a bin leave at most one cut in a cell unless the widths differ greatly.
        const auto bucket_count = static_cast<std::uint32_t>(std::clamp<std::size_t>(
            std::bit_ceil(4 * rule.bins()), 64, 1 << high_word_fraction_bits));
        const double low = rule.edges.front();
        const double scale = (bucket_count - 1) / 2.0 / (rule.edges.back() / 2 - low / 2);
        const bucket_map equal = bucket_map::uniform(low, 0, scale, bucket_count - 1);
        if (!equal.is_usable()) {
            return over(geometric_buckets(rule, bucket_count), cuts);
        }
        search_table table = over(equal, cuts);
        if (table.first_step > 1) {
            search_table other = over(geometric_buckets(rule, bucket_count), cuts);
            if (other.first_step < table.first_step) {
                return other;
            }
        }
        return table;
    }

private:
    /// Cells are the leading bits of the value, or of its distance from a first edge below zero.
    static bucket_map geometric_buckets(const bin_rule& rule, std::uint32_t bucket_count) {
        const double origin = std::min(rule.edges.front(), 0.0);
        const double least = *std::upper_bound(rule.edges.begin(), rule.edges.end() - 1, origin);
        bucket_map buckets{.offset = -origin,
                           .least_word = std::max(high_word(least - origin), 0),
                           .most_word = std::max(high_word(rule.edges.back() - origin), 0)};
        while (static_cast<std::uint32_t>(buckets.last_bucket()) >= bucket_count) {
            ++buckets.shift;
        }
        return buckets;
    }

    template <class Key>
    static search_table over(const bucket_map& buckets, const cut_list<Key>& cuts) {
        std::vector<std::int32_t> slots(static_cast<std::size_t>(buckets.last_bucket()) + 1);
        std::int32_t fullest = 0;
        for (std::size_t slot = 1; slot <= cuts.last_slot(); ++slot) {
            const auto bucket = static_cast<std::size_t>(buckets.bucket(cuts.real(cuts[slot])));
            fullest = std::max(fullest, ++slots[bucket]);
        }
        std::exclusive_scan(slots.begin(), slots.end(), slots.begin(), 0);
        const auto step = std::bit_floor(static_cast<std::uint32_t>(fullest));
        return {buckets, std::move(slots), static_cast<std::int32_t>(step)};
    }
};

}  // namespace assay::detail
