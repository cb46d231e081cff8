#pragma once

// Lays out rows of text in columns.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <string>
#include <vector>

#include <assay/core/text.hpp>

namespace assay::detail {

/// Rows of equally many cells.
using table_cells = std::vector<std::vector<std::string>>;

/// Returns `x` with two significant digits and an exponent, so that a column of them lines up.
inline std::string scientific_text(double x) {
    return x == 0 ? "0" : chars_of(x, std::chars_format::scientific, 1);
}

/// Returns a line for each row, with no line break after the last.
template <class = void>
[[gnu::cold]] std::string table_text(const table_cells& rows) {
    std::vector<std::size_t> widths(rows.empty() ? 0 : rows.front().size());
    for (const auto& row : rows) {
        for (std::size_t i = 0; i < widths.size(); ++i) {
            widths[i] = std::max(widths[i], row[i].size());
        }
    }
    std::string text;
    for (const auto& row : rows) {
        text += text.empty() ? "" : "\n";
        for (std::size_t i = 0; i < widths.size(); ++i) {
            text.append(row[i]).append(i + 1 < widths.size() ? widths[i] + 2 - row[i].size() : 0,
                                       ' ');
        }
    }
    return text;
}

}  // namespace assay::detail
