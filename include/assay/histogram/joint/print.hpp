#pragma once

// Describes a joint or weighted histogram in text: one axis as bars, and more as a heat map.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <assay/histogram/joint/grid_state.hpp>
#include <assay/histogram/print.hpp>

namespace assay::detail {

/// The values of a grid, with a logarithmic scale of their magnitudes.
struct shaded_cells {
    std::vector<double> values;
    /// The least and the greatest magnitude that is finite and not zero, or 0 if there is none.
    double least = 0;
    double greatest = 0;

    explicit shaded_cells(const grid_state& grid) : values(grid.layout().inside_cells()) {
        grid.layout().copy_cells(values.data(), false,
                                 [&](std::size_t cell) { return grid.value(cell); });
        for (const double& value : values) {
            if (const double size = std::abs(value); is_finite(value) && size > 0) {
                least = least == 0 ? size : std::min(least, size);
                greatest = std::max(greatest, size);
            }
        }
    }

    /// Returns a shade from 1 to `shades` for a finite value that is not zero.
    [[nodiscard]] std::size_t shade_of(double value, std::size_t shades) const {
        const double span = std::log2(greatest) - std::log2(least);
        const double share = span > 0 ? (std::log2(std::abs(value)) - std::log2(least)) / span : 1;
        return std::min(shades, 1 + static_cast<std::size_t>(std::max(share, 0.0) *
                                                             static_cast<double>(shades)));
    }
};

inline std::string interval_text(const bin_rule& rule, std::size_t first, std::size_t end) {
    const int digits = digits_to_tell_apart(rule.edges[first], rule.edges[end], 4);
    return joined("[", text_of(rule.edges[first], digits), ", ", text_of(rule.edges[end], digits),
                  rule.include_high && end == rule.bins() ? "]" : ")");
}

inline std::string cell_text(const grid_state& grid, std::size_t cell) {
    return grid.is_weighted() ? text_of(grid.value(cell), 6) : text_of(grid.counts[cell]);
}

/// Lists those of an axis's underflow, overflow and NaN that are not zero.
inline std::string flow_text(const grid_state& whole, std::size_t index) {
    const grid_state axis = whole.projected({{index, whole.axes[index]->bins()}});
    std::string text;
    for (const auto& [name, slot] :
         {std::pair{"underflow", 0U}, std::pair{"overflow", 2U}, std::pair{"NaN", 3U}}) {
        if (const double value = axis.value(slot); !is_finite(value) || value != 0) {
            text += joined("; ", name, ": ", cell_text(axis, slot));
        }
    }
    return text;
}

/// Returns a line on the points, and one for each axis.
inline std::string grid_heading(const grid_state& grid) {
    std::string text =
        joined(counted(grid.total, grid.is_weighted() ? "weighted point" : "point"), "; outside: ",
               grid.is_weighted() ? text_of(grid.outside(), 6) : text_of(grid.outside_count()));
    if (!grid.knows_flow) {
        text += joined(", of which ", cell_text(grid, grid.layout().unplaced()),
                       " at an unknown place (from a file of version 1)");
    }
    for (std::size_t i = 0; i < grid.axes.size(); ++i) {
        const bin_rule& rule = *grid.axes[i];
        constexpr std::array<std::string_view, 3> roles{", across", ", up", ", summed"};
        text +=
            joined("\naxis ", i, grid.axes.size() == 1 ? "" : roles[std::min<std::size_t>(i, 2)],
                   ": ", counted(rule.bins(), "bin"), rule.abs ? " of magnitudes" : "", " over ",
                   interval_text(rule, 0, rule.bins()), grid.knows_flow ? flow_text(grid, i) : "");
    }
    return text;
}

/// Returns a bar that is `width` long for the `greatest` magnitude, with a space after it.
inline std::string signed_bar(double value, double greatest, int width) {
    if (!is_finite(value) || value == 0) {
        return {};
    }
    const auto length = static_cast<std::size_t>(std::ceil(std::abs(value) / greatest * width));
    return std::string(length, value < 0 ? '-' : '#') + ' ';
}

inline constexpr std::string_view text_shades = " .:+*%#@";

inline char shade_character(const shaded_cells& cells, double value) {
    if (!is_finite(value) || value < 0) {
        return is_finite(value) ? '-' : '!';
    }
    return text_shades[value == 0 ? 0 : cells.shade_of(value, text_shades.size() - 1)];
}

inline std::string grid_text(const grid_state& whole, const print_options& options) {
    const auto rows = static_cast<std::size_t>(options.rows.within("to_string", "rows", 1));
    const int width = options.width.within("to_string", "width", 1, 1000);
    const bool is_map = whole.axes.size() > 1;
    const grid_state grid = whole.overview(is_map ? static_cast<std::size_t>(width) : rows, rows);
    const shaded_cells cells{grid};
    const bin_rule& down = *grid.axes.back();
    std::vector<std::string> labels(down.bins());
    std::size_t label_width = 0;
    for (std::size_t row = 0; row < labels.size(); ++row) {
        labels[row] = interval_text(down, row, row + 1);
        label_width = std::max(label_width, labels[row].size());
    }
    std::string text = grid_heading(whole);
    for (std::size_t line = 0; line < labels.size(); ++line) {
        const std::size_t row = is_map ? labels.size() - 1 - line : line;
        text += joined("\n  ", aligned_right(labels[row], label_width), is_map ? " |" : " ");
        if (!is_map) {
            text += signed_bar(cells.values[row], cells.greatest, width) + cell_text(grid, row + 1);
            continue;
        }
        for (std::size_t cell = row; cell < cells.values.size(); cell += labels.size()) {
            text += shade_character(cells, cells.values[cell]);
        }
        text += '|';
    }
    return !is_map
               ? text
               : joined(text, "\n  ", text_shades.substr(1), " stand for ", text_of(cells.least, 4),
                        " to ", text_of(cells.greatest, 4), " on a logarithmic scale",
                        whole.is_weighted() ? "; - is negative, and ! is not finite" : "");
}

}  // namespace assay::detail
