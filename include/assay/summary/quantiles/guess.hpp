#pragma once

// Guesses from a sample where each quantile lies. A narrow bracket lets the first pass skip the
// counters for most values, and list the rest. A wrong guess costs time, but changes no result and
// keeps the limit on passes.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <assay/core/cursor.hpp>
#include <assay/rules/summary/quantile_rank.hpp>
#include <assay/summary/quantiles/selection.hpp>

namespace assay::detail {

/// A smaller tensor is counted sooner than it is sampled.
inline constexpr std::uint64_t least_sampled = std::uint64_t{1} << 15;

/// Each bracket has its own sieve, so with more quantiles than this, one histogram is quicker.
inline constexpr std::size_t most_guessed = 6;

/// The sample has one value from each stretch of this many. Its size grows as the 2/3 power of the
/// values times the brackets, which balances its cache misses against the brackets' widths.
constexpr std::uint64_t sample_spacing(std::uint64_t total, std::size_t quantiles) {
    const std::uint64_t brackets = quantiles <= most_guessed ? quantiles : 1;
    const auto bits = static_cast<int>(std::bit_width((total - 1) * brackets));
    return std::max<std::uint64_t>(total >> std::clamp((2 * bits - 4) / 3, 8, 18), 32);
}

/// The place within each stretch varies, so that the sample does not fall on one channel.
constexpr std::uint64_t sample_position(std::uint64_t index, std::uint64_t spacing) {
    std::uint64_t mixed = (index + 1) * 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 32)) * 0x9e3779b97f4a7c15;
    return index * spacing + static_cast<std::uint64_t>(uint128{mixed} * spacing >> 64);
}

/// Returns the ordinals of the sampled values that are not NaN.
template <class Ordinal>
std::vector<Ordinal> sample_of(const strided<Ordinal>& x, const ordinal_rule<Ordinal>& rule,
                               std::uint64_t spacing) {
    std::vector<Ordinal> sample(x.size() / spacing);
    // This loop does nothing but load, so that many cache misses are under way at once.
    for (std::size_t i = 0; i < sample.size(); ++i) {
        const std::uint64_t position = sample_position(i, spacing);
        sample[i] = x.is_contiguous() ? x.data()[position]
                                      : x.data()[cursor<Ordinal>{x, position}.offset()];
    }
    for (Ordinal& value : sample) {
        value = rule.ordinal_of(value);
    }
    std::erase_if(sample, [&](Ordinal ordinal) { return ordinal > rule.greatest; });
    return sample;
}

/// One end of a bracket, as the sample shows it.
template <class Ordinal>
struct sampled_end {
    /// Its rank in the sample, and how often it occurs there.
    std::uint64_t rank;
    std::uint64_t count;
    Ordinal ordinal;
};

/// Returns the low and the high end of a bracket for each of `q`. `sampled` is the size of all
/// shards' samples together, and is not 0.
template <class Ordinal>
std::vector<sampled_end<Ordinal>> find_ends(const ordinal_input<Ordinal>& input,
                                            std::span<const Ordinal> sample, std::uint64_t sampled,
                                            std::span<const double> q, const shard_sum& sum) {
    // The sample's rank of a true quantile is binomial. The ends are 3.5 standard deviations away,
    // so about one bracket in 2000 misses.
    std::vector<sampled_end<Ordinal>> ends(2 * q.size());
    for (std::size_t i = 0; i < q.size(); ++i) {
        const std::uint64_t rank = quantile_rank(q[i], sampled);
        const std::uint64_t square = 12 * rank * (sampled - rank) / sampled;
        const auto margin = static_cast<std::uint64_t>(std::sqrt(static_cast<double>(square))) + 6;
        ends[2 * i].rank = rank - std::min(margin, rank - 1);
        ends[2 * i + 1].rank = std::min(rank + margin, sampled);
    }
    const ordinal_input<Ordinal> sample_input{
        {.greatest = input.rule.greatest},
        sample.size(),
        input.most_passes,
        [&](const ordinal_pass<Ordinal>& pass) { input.count_list(sample, pass); },
        input.count_list};
    selection<Ordinal> among_sample{sample_input, sampled, sum};
    among_sample.look_everywhere(ends.size(), {});
    const auto rank_of = [&](std::size_t i, std::uint64_t /*n*/) { return ends[i].rank; };
    for (const wanted_rank<Ordinal>& found : among_sample.run(rank_of)) {
        ends[found.index].count = found.count;
        ends[found.index].ordinal = found.low;
    }
    return ends;
}

/// Returns the ends that the sample repeats most, if they make up a 256th of it. Nothing between
/// two ends can be much more common than that, since few values of the sample lie there.
template <class Ordinal>
std::vector<Ordinal> common_among(std::vector<sampled_end<Ordinal>> ends, std::uint64_t sampled) {
    std::vector<Ordinal> common;
    while (!ends.empty() && common.size() < most_common) {
        const auto most = *std::ranges::max_element(ends, {}, &sampled_end<Ordinal>::count);
        if (most.count <= sampled / 256) {
            break;
        }
        common.push_back(most.ordinal);
        std::erase_if(ends, [&](const auto& end) { return end.ordinal == most.ordinal; });
    }
    return common;
}

/// Tells `among_all` where to look for each of `q`. Brackets that overlap are joined. With many
/// quantiles, the sample only shows which ordinals are common.
template <class Ordinal>
void guess_brackets(selection<Ordinal>& among_all, const ordinal_input<Ordinal>& input,
                    std::span<const Ordinal> sample, std::uint64_t sampled, std::uint64_t spacing,
                    std::span<const double> q, const shard_sum& sum) {
    if (q.size() > most_guessed) {
        constexpr std::array spaced{0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95};
        among_all.look_everywhere(
            q.size(), common_among(find_ends(input, sample, sampled, spaced, sum), sampled));
        return;
    }
    const auto ends = find_ends(input, sample, sampled, q, sum);
    std::vector<std::size_t> order(q.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return ends[2 * i].rank; });
    for (auto next = order.begin(); next != order.end();) {
        const auto first = next;
        const sampled_end<Ordinal> low = ends[2 * *first];
        sampled_end<Ordinal> high = low;
        std::vector<sampled_end<Ordinal>> joined;
        for (; next != order.end() && ends[2 * *next].ordinal <= high.ordinal; ++next) {
            joined.insert(joined.end(), {ends[2 * *next], ends[2 * *next + 1]});
            high = joined.back().rank > high.rank ? joined.back() : high;
        }
        // The tensor may reach past the least and the greatest value of the sample.
        among_all.look_in(
            {low.rank > 1 ? low.ordinal : 0,
             high.rank < sampled ? high.ordinal : input.rule.greatest,
             common_among(std::move(joined), sampled), (high.rank - low.rank + 2) * spacing},
            {first, next});
    }
}

}  // namespace assay::detail
