#pragma once

// What the kernel of exact quantiles counts. A bracket is an interval of ordinals that holds some
// of the wanted ranks, with the bins into which one pass divides it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <assay/rules/summary/ordinals.hpp>

namespace assay::detail {

/// Drops the bins of an earlier pass that hold no wanted rank, and closes the gaps between the
/// others. The next pass then needs counters only within those.
struct bin_packing {
    /// Each bin had 2^`shift` ordinals.
    int shift = 0;
    /// Where this packing starts in the bracket's `moves`. Each bin has an entry there, which is
    /// added to the positions in that bin, or is `dropped`.
    std::uint32_t first = 0;

    /// No bin moves by this much, since bins that are packed have several ordinals.
    static constexpr unsigned dropped = 1;

    /// Moves `position` to where its bin is packed, and returns whether that bin stays.
    template <class Ordinal>
    ASSAY_HOST_DEVICE bool apply(Ordinal& position, const Ordinal* moves) const {
        const Ordinal move = moves[first + (position >> shift)];
        position += move;
        return move != dropped;
    }
};

/// The part of a bracket that a GPU can take by value.
template <class Ordinal>
struct bracket_bins {
    /// The bracket has the ordinals from `low` to `high`, with both ends.
    Ordinal low = 0;
    Ordinal high = 0;
    /// Each bin has 2^`shift` ordinals.
    int shift = 0;
    std::uint32_t bins = 0;

    /// A bracket's slots are its bins, and then these two.
    [[nodiscard]] ASSAY_HOST_DEVICE std::uint32_t nan_slot() const { return bins; }
    [[nodiscard]] ASSAY_HOST_DEVICE std::uint32_t below_slot() const { return bins + 1; }
    [[nodiscard]] ASSAY_HOST_DEVICE std::uint32_t slots() const { return bins + 2; }

    /// Sets `bin` and returns true, unless the ordinal is outside the bracket or was dropped.
    ASSAY_HOST_DEVICE bool find_bin(Ordinal ordinal, const bin_packing* packings, std::size_t depth,
                                    const Ordinal* moves, std::uint32_t& bin) const {
        Ordinal position = ordinal - low;
        bool stays = position <= high - low;
        for (std::size_t i = 0; stays && i < depth; ++i) {
            stays = packings[i].apply(position, moves);
        }
        bin = static_cast<std::uint32_t>(position >> shift);
        return stays;
    }
};

inline constexpr std::size_t most_common = 2;

template <class Ordinal>
struct bracket : bracket_bins<Ordinal> {
    /// These apply in turn to an ordinal's distance from `low`.
    std::vector<bin_packing> packings{};
    std::vector<Ordinal> moves{};
    /// Up to `most_common` different ordinals that are likely to repeat very often, such as those
    /// of zero and of a mask. They change no count.
    std::vector<Ordinal> common{};

    bool find_bin(Ordinal ordinal, std::uint32_t& bin) const {
        return bracket_bins<Ordinal>::find_bin(ordinal, packings.data(), packings.size(),
                                               moves.data(), bin);
    }
};

/// The candidates are the ordinals that a pass counted in a bracket's bins. If they could all be
/// listed, later passes read the list in place of the tensor.
template <class Ordinal>
struct candidate_list {
    /// Takes the candidates that are not among the bracket's `common`, in any order.
    std::span<Ordinal> room{};
    /// How many of those there are. If that is more than fit, `room` has nothing of use.
    std::uint64_t size = std::numeric_limits<std::uint64_t>::max();
    /// How many candidates equal each of `common`.
    std::array<std::uint64_t, most_common> repeats{};

    [[nodiscard]] bool is_complete() const { return size <= room.size(); }
};

/// One bracket of a pass. Its slots begin at `first_slot` among those of all the pass's brackets.
template <class Ordinal>
struct bracket_target {
    const bracket<Ordinal>* plan;
    std::size_t first_slot;
    candidate_list<Ordinal>* candidates;
};

template <class Ordinal>
struct ordinal_pass {
    ordinal_rule<Ordinal> rule;
    std::span<const bracket_target<Ordinal>> targets;
    std::span<std::uint64_t> slots;
};

}  // namespace assay::detail
