#pragma once

// Writes version 1 of UHI's schema. docs/histogram_files.md says what becomes of the things for
// which it has no field.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <assay/io/json_writer.hpp>
#include <assay/io/linkage.hpp>
#include <assay/io/output_file.hpp>
#include <assay/io/uhi.hpp>
#include <assay/rules/histogram/edges.hpp>

namespace assay {
namespace detail {

/// Returns a histogram as a grid of one axis. A streaming histogram that has no bins gets an empty
/// one from 1 to 2, since readers need a bin, and whatever it has counted lies outside that.
inline grid_state grid_of(const dynamic_state& h) {
    bin_rule rule = h.bins() > 0 ? h.rule() : bin_rule{{1, 2}, false, h.abs()};
    grid_state grid{
        {std::make_shared<const bin_rule>(std::move(rule))}, {h.form}, cell_content::count};
    for (std::size_t slot = 0; slot < h.slots.size(); ++slot) {
        grid.counts[h.bins() == 0 && slot > 0 ? slot + 1 : slot] = h.slots[slot];
    }
    grid.total = h.total;
    return grid;
}

/// An axis without the two things that UHI does not allow: repeated edges and a slot for NaN.
struct uhi_axis {
    bin_rule rule;
    /// The new slot for each one of the original axis.
    std::vector<std::size_t> slots{0};

    /// A bin without width joins the one before it. It is empty, unless it is a closed last bin.
    explicit uhi_axis(const bin_rule& given)
        : rule{{given.edges.front()}, given.include_high, given.abs} {
        for (std::size_t i = 1; i < given.edges.size(); ++i) {
            if (given.edges[i] != rule.edges.back()) {
                rule.edges.push_back(given.edges[i]);
            }
            slots.push_back(rule.bins());
        }
        if (rule.bins() == 0) {
            fail("all edges of an axis are ", rule.edges.front(),
                 ", but UHI needs two that differ");
        }
        slots.insert(slots.end(), 2, rule.overflow_slot());
    }
};

/// Returns the grid over the `uhi_axis` of each axis, whose cells for NaN are empty.
inline grid_state with_uhi_axes(const grid_state& grid) {
    grid_state::rule_list rules(grid.axes.size());
    std::vector<std::vector<std::size_t>> new_slots(rules.size());
    for (std::size_t i = 0; i < rules.size(); ++i) {
        uhi_axis axis{*grid.axes[i]};
        rules[i] = std::make_shared<const bin_rule>(std::move(axis.rule));
        new_slots[i] = std::move(axis.slots);
    }
    grid_state result{rules, grid.forms, grid.content};
    const cell_layout to = result.layout();
    result.fill_from(grid, [&](const auto& move) {
        grid.layout().for_each_placed([&](std::size_t cell, cell_slots slots) {
            for (std::size_t i = 0; i < new_slots.size(); ++i) {
                slots[i] = new_slots[i][slots[i]];
            }
            move(cell, to.cell_at(slots));
        });
    });
    return result;
}

/// Whether a reader gets these very edges from their bounds and their number. Readers round in
/// ways of their own, so that is sure only if no step of the computation rounds.
inline bool are_exactly_regular(const std::vector<double>& edges) {
    const std::size_t bins = edges.size() - 1;
    return std::has_single_bit(bins) &&
           has_exact_sums(unpack(edges.front()), unpack(edges.back()), bins) &&
           edges == make_edges(linear{}, bins, edges.front(), edges.back());
}

/// JSON has no words for numbers that are not finite, so those get Python's, as from UHI's own
/// writer.
inline void write_uhi_real(json_writer& json, const double& value) {
    if (is_finite(value)) {
        json.real(value);
    } else if (is_nan(value)) {
        json.verbatim("NaN");
    } else {
        json.verbatim(bits_of(value) < 0 ? "-Infinity" : "Infinity");
    }
}

/// Writes the count of a cell, or its sum.
inline void write_uhi_value(json_writer& json, const grid_state& grid, std::size_t cell) {
    if (grid.is_weighted()) {
        write_uhi_real(json, grid.sums.rounded(cell));
        return;
    }
    if (grid.counts[cell] > std::uint64_t{std::numeric_limits<std::int64_t>::max()}) {
        fail("a count is ", grid.counts[cell], ", but readers of UHI hold at most 2^63 - 1");
    }
    json.count(grid.counts[cell]);
}

/// Writes the axis `index` of `given`, whose new bins are `rule`.
inline void write_uhi_axis(json_writer& json, const bin_rule& rule, const grid_state& given,
                           std::size_t index) {
    if (json.open('{').key("type"); are_exactly_regular(rule.edges)) {
        json.text("regular").key("lower").real(rule.edges.front());
        json.key("upper").real(rule.edges.back()).key("bins").count(rule.bins());
    } else {
        json.text("variable").key("edges").reals(rule.edges);
    }
    json.key("underflow").flag(given.knows_flow).key("overflow").flag(given.knows_flow);
    json.key("circular").flag(false);
    // Readers add up only histograms whose axes have equal metadata, so it holds no counts.
    if (rule.include_high || rule.abs) {
        json.key("metadata").open('{').key("include_high").flag(rule.include_high);
        json.key("abs").flag(rule.abs).close('}');
    }
    if (given.knows_flow) {
        const grid_state alone = given.projected({{index, given.axes[index]->bins()}});
        json.key("writer_info").open('{').key("assay").open('{').key("nan");
        write_uhi_value(json, alone, alone.axes[0]->nan_slot());
        json.close('}').close('}');
    }
    json.close('}');
}

/// Writes nested lists with `write_cell(cell)` for each cell but those of NaN, or for only the
/// inside ones if the flow is not known.
template <class WriteCell>
void write_uhi_table(json_writer& json, const grid_state& grid, const WriteCell& write_cell) {
    const cell_layout cells = grid.layout();
    const std::size_t first = grid.knows_flow ? 0 : 1;
    const auto last = [&](std::size_t i) { return cells.bins[i] + 1 - first; };
    cells.for_each_placed([&](std::size_t cell, const cell_slots& slots) {
        for (std::size_t i = 0; i < cells.bins.size(); ++i) {
            if (slots[i] < first || slots[i] > last(i)) {
                return;
            }
        }
        for (std::size_t i = cells.bins.size(); i > 0 && slots[i - 1] == first; --i) {
            json.open('[');
        }
        write_cell(cell);
        for (std::size_t i = cells.bins.size(); i > 0 && slots[i - 1] == last(i - 1); --i) {
            json.close(']');
        }
    });
}

inline void write_uhi_metadata(json_writer& json, const grid_state& grid) {
    json.open('{');
    if (grid.content == cell_content::sum) {
        // Without this, boost-histogram takes the sums for counts, and gives them as variances.
        json.key("_variance_known").flag(false);
    }
    if (!grid.knows_flow && grid.is_weighted()) {
        write_uhi_real(json.key("outside"), grid.outside());
    } else if (!grid.knows_flow) {
        json.key("outside").count(grid.outside_count());
    }
    json.close('}');
}

inline std::string uhi_json(const grid_state& given) {
    const grid_state grid = with_uhi_axes(given);
    json_writer json;
    json.open('{').key("uhi_schema").count(1);
    write_uhi_metadata(json.key("metadata"), given);
    json.key("axes").list(grid.axes.size(),
                          [&](std::size_t i) { write_uhi_axis(json, *grid.axes[i], given, i); });
    const bool has_squares = grid.content == cell_content::sum_and_squares;
    const char* const sums_type = has_squares ? "weighted" : "double";
    json.key("storage").open('{').key("type").text(grid.is_weighted() ? sums_type : "int");
    write_uhi_table(json.key("values"), grid,
                    [&](std::size_t cell) { write_uhi_value(json, grid, cell); });
    if (has_squares) {
        write_uhi_table(json.key("variances"), grid, [&](std::size_t cell) {
            write_uhi_real(json, grid.squares.rounded(cell));
        });
    }
    return json.close('}').close('}').close('\n').take();
}

}  // namespace detail

ASSAY_IO_INLINE void save_uhi(const std::filesystem::path& path, const binned_grid& h) {
    detail::replace_file(path, [&](output_file& file) {
        file.write(detail::in_standard_mode([&] { return detail::uhi_json(state_of(h)); }));
    });
}

ASSAY_IO_INLINE void save_uhi(const std::filesystem::path& path, const dynamic_histogram& h) {
    detail::replace_file(path, [&](output_file& file) {
        file.write(detail::in_standard_mode(
            [&] { return detail::uhi_json(detail::grid_of(state_of(h))); }));
    });
}

}  // namespace assay
