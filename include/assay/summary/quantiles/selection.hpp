#pragma once

// Finds the ordinals of given ranks by a radix selection: each pass makes a histogram of the bins
// that held a rank in the pass before. All ranks share the passes.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <assay/core/error.hpp>
#include <assay/summary/quantiles/bracket_search.hpp>

namespace assay::detail {

/// Replaces each count with its sum over all shards. The plans of passes depend only on such sums,
/// so all shards make the same ones.
using shard_sum = std::function<void(std::span<std::uint64_t>)>;

/// Stands for a backend and this process's shard of a tensor.
template <class Ordinal>
struct ordinal_input {
    ordinal_rule<Ordinal> rule{};
    std::uint64_t size = 0;
    int most_passes = 0;
    /// Calls `count_ordinals` for the shard.
    std::function<void(const ordinal_pass<Ordinal>&)> count{};
    /// Calls it for a list in host memory. It is empty for a device, and for narrow elements.
    std::function<void(std::span<const Ordinal>, const ordinal_pass<Ordinal>&)> count_list{};
};

/// The passes that elements of this size take at most.
constexpr int most_quantile_passes(std::size_t size) {
    if (size <= 2) {
        return 1;
    }
    return size == 4 ? 3 : 8;
}

/// The most candidates that a selection lists, for all its brackets together.
inline constexpr std::uint64_t most_candidates = std::uint64_t{1} << 20;

template <class Ordinal>
class selection {
public:
    using search = bracket_search<Ordinal>;
    /// `rank_of(index, n)` returns a wanted rank, given that `n` values are not NaN.
    using rank_rule = std::function<std::uint64_t(std::size_t, std::uint64_t)>;

    /// `total` is the size of all shards together, and is not 0.
    selection(const ordinal_input<Ordinal>& input, std::uint64_t total, const shard_sum& sum)
        : input_{input}, total_{total}, sum_{sum} {}

    /// Has `run` look first in this bracket for the ranks with these indices. It may be a wrong
    /// guess.
    void look_in(search guess, std::span<const std::size_t> indices) {
        guess.ranks.resize(indices.size());
        for (std::size_t i = 0; i < indices.size(); ++i) {
            guess.ranks[i].index = indices[i];
        }
        searches_.push_back(std::move(guess));
    }

    /// Has `run` look among all ordinals for the ranks with the indices below `wanted`.
    void look_everywhere(std::size_t wanted, std::vector<Ordinal> common) {
        std::vector<std::size_t> indices(wanted);
        std::iota(indices.begin(), indices.end(), 0);
        look_in({0, input_.rule.greatest, std::move(common), total_}, indices);
    }

    /// Returns an entry for each index, in any order. Its `low` is the ordinal of that rank, and
    /// its `count` says how often that occurs. Throws `error` if all values are NaN.
    std::vector<wanted_rank<Ordinal>> run(const rank_rule& rank_of) {
        std::vector<wanted_rank<Ordinal>> found;
        for (int left = input_.most_passes; !searches_.empty(); --left) {
            count(left);
            search missed{0, input_.rule.greatest, searches_.front().plan.common, total_};
            if (left == input_.most_passes) {
                find_ranks(rank_of, missed);
            }
            std::size_t first_slot = 0;
            for (search& each : searches_) {
                each.descend(std::span{slots_}.subspan(first_slot));
                first_slot += each.plan.slots();
                if (each.is_exact()) {
                    found.insert(found.end(), each.ranks.begin(), each.ranks.end());
                    each.ranks.clear();
                } else if (!each.ranks.empty()) {
                    each.drop_other_bins();
                }
            }
            searches_.push_back(std::move(missed));
            std::erase_if(searches_, [](const search& each) { return each.ranks.empty(); });
        }
        return found;
    }

private:
    /// Makes one pass. A bracket whose candidates are listed needs no look at the tensor.
    void count(int passes_left) {
        std::size_t slots = 0;
        for (search& each : searches_) {
            each.split_bins(passes_left, total_);
            slots += each.plan.slots();
        }
        slots_.assign(slots, 0);
        make_room_for_candidates();
        std::vector<bracket_target<Ordinal>> targets;
        std::size_t first_slot = 0;
        for (search& each : searches_) {
            if (each.candidates.is_complete()) {
                count_candidates(each, std::span{slots_}.subspan(first_slot, each.plan.slots()));
            } else {
                targets.push_back({&each.plan, first_slot, &each.candidates});
            }
            first_slot += each.plan.slots();
        }
        if (!targets.empty()) {
            input_.count({input_.rule, targets, slots_});
        }
        sum_(slots_);
    }

    void count_candidates(const search& each, std::span<std::uint64_t> slots) const {
        if (each.candidates.size > 0) {
            candidate_list<Ordinal> unused;
            const bracket_target<Ordinal> target{&each.plan, 0, &unused};
            input_.count_list(each.candidates.room.first(each.candidates.size),
                              {{}, {&target, 1}, slots});
        }
        each.for_each_repeat([&](std::uint32_t bin, std::uint64_t count) { slots[bin] += count; });
    }

    /// Returns about how many candidates this shard would have to list, or 0 if it needs no list.
    [[nodiscard]] double expected_in_shard(const search& each) const {
        if (each.is_exact() || each.candidates.is_complete()) {
            return 0;
        }
        const double share = static_cast<double>(input_.size) / static_cast<double>(total_);
        double expected = static_cast<double>(each.expected) * share;
        each.for_each_repeat(
            [&](std::uint32_t, std::uint64_t count) { expected -= static_cast<double>(count); });
        return std::max(expected, 1.0);
    }

    /// Gives each bracket room for up to twice its expected candidates. None gets any unless all
    /// are expected to fit, and to be a small part of the shard.
    void make_room_for_candidates() {
        double expected = 0;
        std::uint64_t free = std::min(most_candidates, input_.size / 4);
        for (search& each : searches_) {
            if (!each.candidates.is_complete()) {
                each.candidates = candidate_list<Ordinal>{.repeats = each.candidates.repeats};
                each.candidate_memory.reset();
            }
            expected += expected_in_shard(each);
            free -= std::min<std::uint64_t>(free, each.candidates.room.size());
        }
        if (!input_.count_list || expected == 0 || expected > static_cast<double>(free)) {
            return;
        }
        const double scale = std::min(static_cast<double>(free) / expected, 2.0);
        for (search& each : searches_) {
            if (const auto size = static_cast<std::size_t>(expected_in_shard(each) * scale)) {
                each.candidate_memory = make_buffer<Ordinal>(size);
                each.candidates.room = {each.candidate_memory.get(), size};
            }
        }
    }

    /// The first pass has counted the NaNs, so the ranks are now known. This moves to `missed`
    /// those that lie outside their brackets.
    void find_ranks(const rank_rule& rank_of, search& missed) {
        const std::uint64_t n = total_ - slots_[searches_.front().plan.nan_slot()];
        if (n == 0) {
            fail("quantiles: x holds no values but NaN");
        }
        const std::uint64_t* slots = slots_.data();
        for (search& each : searches_) {
            const std::uint64_t below = each.plan.low > 0 ? slots[each.plan.below_slot()] : 0;
            const std::uint64_t end = std::accumulate(slots, slots + each.plan.bins, below);
            for (const wanted_rank<Ordinal>& wanted : std::exchange(each.ranks, {})) {
                const std::uint64_t rank = rank_of(wanted.index, n);
                if (rank > below && rank <= end) {
                    each.ranks.push_back({wanted.index, rank - below, 0, each.plan.low});
                } else {
                    missed.ranks.push_back({wanted.index, rank});
                }
            }
            sort_ranks(each);
            slots += each.plan.slots();
        }
        sort_ranks(missed);
    }

    static void sort_ranks(search& each) {
        std::sort(each.ranks.begin(), each.ranks.end(),
                  [](const auto& a, const auto& b) { return a.rank < b.rank; });
    }

    const ordinal_input<Ordinal>& input_;
    std::uint64_t total_;
    const shard_sum& sum_;
    std::vector<search> searches_;
    std::vector<std::uint64_t> slots_;
};

}  // namespace assay::detail
