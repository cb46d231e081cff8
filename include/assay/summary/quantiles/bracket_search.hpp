#pragma once

// Narrows one bracket from pass to pass, until each of its ranks lies in a bin of one ordinal.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <assay/core/buffer.hpp>
#include <assay/core/error.hpp>
#include <assay/rules/summary/brackets.hpp>

namespace assay::detail {

/// A rank that is being looked for, and the bin to which it has been traced.
template <class Ordinal>
struct wanted_rank {
    /// Its position among the results.
    std::size_t index = 0;
    /// Its rank among the values of the bin, from 1.
    std::uint64_t rank = 0;
    /// The bin's number, its least ordinal, and how many values it has.
    std::uint32_t bin = 0;
    Ordinal low = 0;
    std::uint64_t count = 0;
};

template <class Ordinal>
struct bracket_search {
    bracket<Ordinal> plan;
    /// From the first `descend` on, these must be in ascending order.
    std::vector<wanted_rank<Ordinal>> ranks;
    /// About how many candidates the next pass will find, in all shards together.
    std::uint64_t expected;
    candidate_list<Ordinal> candidates;
    buffer<Ordinal> candidate_memory;

    /// Starts with one bin, which has all ordinals from `low` to `high`.
    bracket_search(Ordinal low, Ordinal high, std::vector<Ordinal> common,
                   std::uint64_t expected_candidates)
        : expected{expected_candidates} {
        plan.low = low;
        plan.high = high;
        plan.shift = bits_in(high - low);
        plan.bins = 1;
        plan.common = std::move(common);
    }

    /// Divides each bin for the next pass, finely enough to finish within `passes_left`. `size` is
    /// the number of values in all shards.
    void split_bins(int passes_left, std::uint64_t size) {
        // The counters for 13 bits fit the cache, and a small tensor is not worth even those. With
        // thousands of ranks, a finer first pass keeps the later ones small.
        const int for_ranks = bits_in(std::min<std::uint64_t>(ranks.size(), size)) + 3;
        const int widest = std::clamp(for_ranks, std::clamp(bits_in(size) - 3, 8, 13), 20);
        const int affordable = std::min(widest, widest + 4 - bits_in(plan.bins - 1));
        const int needed = (plan.shift + passes_left - 1) / passes_left;
        digit_bits_ = std::min(plan.shift, std::max(affordable, needed));
        plan.shift -= digit_bits_;
        plan.bins = plan.packings.empty()
                        ? static_cast<std::uint32_t>((plan.high - plan.low) >> plan.shift) + 1
                        : plan.bins << digit_bits_;
    }

    /// Traces each rank to its new bin, given the counts of the pass.
    void descend(std::span<const std::uint64_t> counts) {
        std::uint32_t bin = 0;
        std::uint64_t before = 0;
        std::uint32_t first = 0;
        for (wanted_rank<Ordinal>& wanted : ranks) {
            if (wanted.bin << digit_bits_ != first) {
                bin = first = wanted.bin << digit_bits_;
                before = 0;
            }
            for (; before + counts[bin] < wanted.rank; ++bin) {
                if (bin + 1 == plan.bins) {
                    fail("quantiles: x changed while it was being read");
                }
                before += counts[bin];
            }
            wanted = {wanted.index, wanted.rank - before, bin,
                      wanted.low + (Ordinal{bin - first} << plan.shift), counts[bin]};
        }
    }

    /// Calls `visit(bin, count)` for each common ordinal that lies in a bin, with its count in this
    /// shard from the last pass over that.
    template <class Visit>
    void for_each_repeat(const Visit& visit) const {
        for (std::size_t i = 0; i < plan.common.size(); ++i) {
            if (std::uint32_t bin = 0; plan.find_bin(plan.common[i], bin)) {
                visit(bin, candidates.repeats[i]);
            }
        }
    }

    /// Whether each bin has a single ordinal.
    [[nodiscard]] bool is_exact() const { return plan.shift == 0; }

    /// Keeps only the bins that hold a rank.
    void drop_other_bins() {
        if (plan.packings.empty()) {
            trim_ends();
        }
        const std::size_t first = plan.moves.size();
        plan.moves.resize(first + plan.bins, bin_packing::dropped);
        std::uint32_t kept = 0;
        expected = 0;
        for (wanted_rank<Ordinal>& wanted : ranks) {
            Ordinal& move = plan.moves[first + wanted.bin];
            if (move == bin_packing::dropped) {
                move = (Ordinal{kept++} - wanted.bin) << plan.shift;
                expected += wanted.count;
            }
            wanted.bin = kept - 1;
        }
        if (plan.packings.empty() && kept == plan.bins) {
            plan.moves.clear();
        } else {
            plan.packings.push_back({plan.shift, static_cast<std::uint32_t>(first)});
        }
        plan.bins = kept;
    }

private:
    /// Drops the bins before the first rank and after the last, which needs no packing.
    void trim_ends() {
        const std::uint32_t first = ranks.front().bin;
        const Ordinal last_low = ranks.back().low;
        plan.bins = ranks.back().bin - first + 1;
        plan.low = ranks.front().low;
        plan.high = last_low + std::min(plan.high - last_low, (Ordinal{1} << plan.shift) - 1);
        for (wanted_rank<Ordinal>& wanted : ranks) {
            wanted.bin -= first;
        }
    }

    /// The last split made 2^`digit_bits_` bins of each.
    int digit_bits_ = 0;
};

}  // namespace assay::detail
