#pragma once

// Converts a histogram of any type to the plain data that a file holds, and back.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <assay/histogram/histogram.hpp>
#include <assay/histogram/streaming.hpp>

namespace assay::detail {

/// The fields of one histogram in a file, as docs/formats.md defines them.
struct saved_histogram {
    std::string name{};
    std::string kind{};
    std::string type{};
    std::string spacing{};
    /// A streaming histogram has edges here only if it comes from a file of version 1.
    bin_rule rule{};
    /// The underflow, the count of each bin, the overflow and the number of NaNs.
    std::vector<std::uint64_t> slots{};
    /// `most_bins`, `level` and `first_cell` describe a streaming histogram, and are 0 otherwise.
    std::uint64_t most_bins = 0;
    std::uint64_t level = 0;
    std::uint64_t first_cell = 0;
    /// A file of version 1 has none.
    std::optional<value_facts> facts{};

    [[nodiscard]] std::size_t bins() const { return slots.size() - 3; }

    /// Names the histogram's type for a message, such as "streaming linear histogram of float32".
    [[nodiscard]] std::string description() const {
        return printable(joined(kind, " ", spacing, " histogram of ", type));
    }
};

/// Returns a `saved_histogram` in which only the fields that name the type H are set.
template <any_histogram H>
saved_histogram saved_form() {
    return {.kind = streaming<H> ? "streaming" : "fixed",
            .type = type_name<typename H::value_type>(),
            .spacing = spacing_name<typename H::spacing_type>()};
}

template <any_histogram H>
saved_histogram to_saved(const H& h, const std::string& name = {}) {
    saved_histogram saved = saved_form<H>();
    saved.name = name;
    saved.slots = state_of(h).slots;
    saved.slots.resize(h.bins() + 3);
    saved.facts = state_of(h).facts;
    if constexpr (!streaming<H>) {
        saved.rule = state_of(h).rule();
    } else {
        saved.rule.abs = state_of(h).abs();
        saved.most_bins = h.most_bins();
        saved.level = static_cast<std::uint64_t>(state_of(h).plan().span.level);
        saved.first_cell = static_cast<std::uint64_t>(state_of(h).plan().span.first);
    }
    return saved;
}

inline void check_saved_edges(const std::vector<double>& edges) {
    if (edges.size() < 2 || edges.size() > max_bins + 1 ||
        !std::ranges::all_of(edges, is_finite<double>) || !std::ranges::is_sorted(edges)) {
        fail("its edges are not 2 to ", max_bins + 1, " finite numbers in order");
    }
}

/// Returns an empty fixed histogram with the saved edges and options. Kernels do not check edges,
/// so this throws `assay::error` unless they are valid for H.
template <any_histogram H>
H empty_like(const saved_histogram& saved) {
    const std::vector<double>& edges = saved.rule.edges;
    check_saved_edges(edges);
    if constexpr (std::same_as<typename H::spacing_type, logarithmic>) {
        if (edges.front() != edges.back() &&
            (edges.front() <= 0 ||
             edges != make_edges(logarithmic{}, edges.size() - 1, edges.front(), edges.back()))) {
            fail("its edges are not logarithmic");
        }
    }
    return H{fixed_state<widened_t<typename H::value_type>, typename H::spacing_type>{saved.rule}};
}

/// Returns the cells of a saved streaming histogram, or nothing if they lie outside the grid or
/// outnumber `most_bins`.
inline std::optional<cell_span> span_of(const saved_histogram& saved) {
    const bool is_linear = saved.spacing == spacing_name<linear>();
    const int128 least = is_linear ? 1 - (int128{1} << 53) : 0;
    const int128 end = is_linear ? int128{1} << 53 : float_layout<double>::infinity;
    const auto first = static_cast<std::int64_t>(saved.first_cell);
    const std::size_t bins = saved.bins();
    if (bins > saved.most_bins || saved.level > (is_linear ? 2098U : 62U) || first < least ||
        int128{first} + bins > end) {
        return std::nullopt;
    }
    return bins == 0 ? cell_span{}
                     : cell_span{static_cast<int>(saved.level), first,
                                 first + static_cast<std::int64_t>(bins) - 1};
}

/// Repairs a streaming histogram from release 0.2, which wrote 0 for a subnormal edge if it ran
/// under flush-to-zero. The true edge is computed from the cells. The file's `check` was made from
/// the true edges, so it confirms the repair.
inline void restore_flushed_edges(saved_histogram& saved) {
    std::vector<double>& edges = saved.rule.edges;
    const std::optional<cell_span> span = span_of(saved);
    if (!span || span->size() == 0) {
        return;
    }
    const bin_rule own = saved.spacing == spacing_name<linear>()
                             ? rule_of_cells<linear>({*span})
                             : rule_of_cells<logarithmic>({*span});
    for (std::size_t i = 0; i < edges.size(); ++i) {
        if (edges[i] == 0 && std::abs(own.edges[i]) < std::numeric_limits<double>::min()) {
            edges[i] = own.edges[i];
        }
    }
}

/// Whether the cells end where the greatest value does. A 64-bit integer may have been rounded up
/// to the next double.
template <class Spacing>
bool fits_bounds(const cell_rule<Spacing>& cells, const value_facts& facts) {
    if (!facts.is_exact || cells.span.size() == 0) {
        return true;
    }
    const double top =
        cells.abs ? std::max(-facts.bounds.least, facts.bounds.greatest) : facts.bounds.greatest;
    const auto is_in_last_cell = [&](double value) {
        const std::size_t slot = cells.slot_of(value);
        return (slot == cells.zero_slot() ? cells.slot_for_zeros() : slot) == cells.span.size();
    };
    return is_in_last_cell(top) || (std::abs(top) > 0x1p53 && is_in_last_cell(step_float(top, -1)));
}

/// Returns an empty streaming histogram with the saved cells. Throws `assay::error` unless those
/// are on the grid, and agree with any edges and bounds that were saved.
template <any_histogram H>
    requires streaming<H>
H empty_like(const saved_histogram& saved) {
    H h{saved.most_bins, {.abs = saved.rule.abs}};
    if (const std::optional<cell_span> span = span_of(saved)) {
        using spacing = typename H::spacing_type;
        const auto is_finite_at = [&](int128 cell) {
            return is_finite(cell_start<spacing>(span->level, cell));
        };
        // Only the outermost edges may lie beyond the greatest double.
        const bool is_on_grid =
            span->size() == 0 ||
            (is_finite_at(int128{span->first} + 1) && is_finite_at(span->last)) ||
            (span->size() == 1 && is_finite_at(span->first));
        state_of(h) = state_of(h).widened_to(*span);
        if (is_on_grid && (saved.facts ? fits_bounds(state_of(h).plan(), *saved.facts)
                                       : state_of(h).rule() == saved.rule)) {
            return h;
        }
    }
    fail("its edges are not those of its grid");
}

/// Rebuilds a histogram. Throws `assay::error` if the saved one is not of type H, if its edges are
/// invalid, or if its total does not fit 64 bits.
template <any_histogram H>
H from_saved(const saved_histogram& saved) {
    if (const std::string wanted = saved_form<H>().description(); saved.description() != wanted) {
        fail("it is a ", saved.description(), ", but a ", wanted, " was asked for");
    }
    H h = empty_like<H>(saved);
    std::ranges::copy(saved.slots, state_of(h).slots.begin());
    for (const std::uint64_t count : saved.slots) {
        state_of(h).total = checked_total(h.total(), count);
    }
    // A file of version 1 does not say whether a value was negative.
    const value_facts unknown{
        .is_exact = streaming<H> && h.total() == 0,
        .has_negatives = h.total() > 0 && std::is_signed_v<widened_t<typename H::value_type>>};
    state_of(h).facts = saved.facts.value_or(unknown);
    return h;
}

}  // namespace assay::detail
