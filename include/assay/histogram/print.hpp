#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include <assay/core/integer.hpp>
#include <assay/core/text.hpp>
#include <assay/rules/histogram/bin_rule.hpp>

namespace assay {

/// The size of the chart that a histogram's `to_string` draws.
struct print_options {
    /// The most rows of bars, at least 1. With more bins than this, each row adds up several bins.
    integer<std::int64_t> rows = 32;
    /// The length of the longest bar in characters, from 1 to 1000.
    integer<int> width = 40;
};

namespace detail {

struct chart_row {
    std::string low;
    std::string high;
    std::uint64_t count = 0;
};

/// Adds up the bins of each row, and prints its edges with enough digits to tell them apart.
inline std::vector<chart_row> chart_rows(const bin_rule& rule,
                                         std::span<const std::uint64_t> counts,
                                         std::size_t bins_per_row) {
    const auto end_of = [&](std::size_t bin) { return std::min(bin + bins_per_row, rule.bins()); };
    int digits = 4;
    for (std::size_t bin = 0; bin < rule.bins(); bin += bins_per_row) {
        digits = digits_to_tell_apart(rule.edges[bin], rule.edges[end_of(bin)], digits);
    }
    std::vector<chart_row> rows;
    for (std::size_t bin = 0; bin < rule.bins(); bin += bins_per_row) {
        const auto merged = counts.subspan(bin, end_of(bin) - bin);
        rows.push_back({text_of(rule.edges[bin], digits), text_of(rule.edges[end_of(bin)], digits),
                        std::accumulate(merged.begin(), merged.end(), std::uint64_t{0})});
    }
    return rows;
}

/// Draws the bar of one row. A count that is too small for one '#' gets a dot, because outliers are
/// often what the reader is looking for.
inline std::string bar(std::uint64_t count, std::uint64_t largest, int width) {
    if (count == 0) {
        return "";
    }
    const auto length = static_cast<std::size_t>(int128{count} * width / largest);
    return joined(" ", length == 0 ? "." : std::string(length, '#'));
}

inline std::string aligned_right(const std::string& text, std::size_t width) {
    return std::string(width - text.size(), ' ') + text;
}

inline std::string chart_of(const bin_rule& rule, std::span<const std::uint64_t> slots,
                            const print_options& options) {
    const auto most_rows = static_cast<std::size_t>(options.rows.within("to_string", "rows", 1));
    const int width = options.width.within("to_string", "width", 1, 1000);
    const std::string heading =
        counted(std::accumulate(slots.begin(), slots.end(), std::uint64_t{0}),
                rule.abs ? "magnitude" : "value");
    const std::string outside = joined("  underflow or -inf: ", slots.front(),
                                       ", overflow or +inf: ", slots[rule.overflow_slot()],
                                       ", NaN: ", slots[rule.nan_slot()]);
    if (rule.bins() == 0) {
        return joined(heading, ", no bins\n", outside);
    }
    const std::size_t bins_per_row = (rule.bins() - 1) / most_rows + 1;
    std::vector<chart_row> rows = chart_rows(rule, slots.subspan(1), bins_per_row);
    const bool point = rule.edges.front() == rule.edges.back();
    if (point) {  // all edges are equal, as for constant data, so one row shows every bin
        rows.front().count = std::accumulate(slots.begin() + 1, slots.end() - 2, std::uint64_t{0});
        rows.resize(1);
    }
    const char* const last_bracket = rule.include_high || point ? "]" : ")";

    std::size_t edge_width = 0;
    std::uint64_t largest = 0;
    for (const chart_row& row : rows) {
        edge_width = std::max({edge_width, row.low.size(), row.high.size()});
        largest = std::max(largest, row.count);
    }
    std::string text =
        joined(heading, ", ", counted(rule.bins(), "bin"), " over [", rows.front().low, ", ",
               rows.back().high, last_bracket,
               bins_per_row > 1 && !point ? joined(", ", bins_per_row, " to a row") : "", "\n");
    for (const chart_row& row : rows) {
        text +=
            joined("  [", aligned_right(row.low, edge_width), ", ",
                   aligned_right(row.high, edge_width), &row == &rows.back() ? last_bracket : ")",
                   " ", aligned_right(text_of(row.count), text_of(largest).size()),
                   bar(row.count, largest, width), "\n");
    }
    return text + outside;
}

}  // namespace detail
}  // namespace assay
