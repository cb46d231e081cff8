#pragma once

// The method for any edges, used for irregular bins and wherever no formula is exact.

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

/// Finds a slot in two steps. A table, indexed by the value's bucket, gives the first slot that the
/// value can be in. A short binary search of the cuts then finds the right one.
struct search_table {
    bucket_map buckets;
    std::vector<std::int32_t> first_slot;
    /// The first step of the binary search: a power of two, or 0 if no bucket contains a cut.
    std::int32_t first_step = 0;

    /// Uses buckets of equal width or of geometrically growing width, whichever makes the search
    /// shorter.
    template <class Key>
    static search_table fit(const bin_rule& rule, const cut_list<Key>& cuts) {
        // With four buckets per bin, a bucket contains at most one cut unless the bins' widths
        // differ greatly.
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
    /// Makes buckets from the leading bits of the value or, if the first edge is negative, of the
    /// value's distance from that edge.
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

    /// Builds the table for these buckets. The bucket with the most cuts sets the search's length.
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
