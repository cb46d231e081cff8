#pragma once

// Reads and writes the JSON of a joint histogram file, whose format docs/formats.md defines.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <assay/histogram/joint/grid_state.hpp>
#include <assay/io/content_check.hpp>
#include <assay/io/file_kind.hpp>
#include <assay/io/histogram_fields.hpp>

namespace assay::detail {

inline constexpr std::uint64_t joint_version = 2;

/// Returns the file's "check" field. The sums and the squares must be normalised.
inline std::uint64_t grid_check(const grid_state& grid, const exact_sums& sums,
                                const exact_sums& squares, std::uint64_t version) {
    content_check sum;
    for (std::size_t i = 0; i < grid.axes.size(); ++i) {
        const bin_rule& rule = *grid.axes[i];
        sum.add_list(grid.forms[i].type);
        sum.add_list(grid.forms[i].spacing);
        sum.add_reals(rule.edges.data(), rule.edges.size());
        sum.add({rule.include_high ? 1U : 0U, rule.abs ? 1U : 0U});
    }
    sum.add({static_cast<std::uint64_t>(grid.content), grid.total});
    sum.add_list(grid.counts);
    for (const exact_sums* table : {&sums, &squares}) {
        sum.add({static_cast<std::uint64_t>(table->planes().first), table->planes().size()});
        sum.add_list(table->limbs());
    }
    if (version > 1) {
        sum.add({grid.knows_flow ? 1U : 0U});
    }
    return sum.value();
}

/// A file cuts each table's cells into lists of this many.
inline constexpr std::size_t cells_per_list = 65536;

inline void check_joint_numbers(std::uint64_t numbers) {
    if (numbers > max_joint_file_numbers) {
        fail("the sums of a joint histogram file can have at most ", max_joint_file_numbers,
             " digits, which is the limit");
    }
}

/// Writes `number(value)` for each value, in lists that are coded as the counts of a histogram are.
template <class Number>
void write_cells(json_writer& json, std::span<const std::uint64_t> values, const Number& number) {
    json.list((values.size() + cells_per_list - 1) / cells_per_list, [&](std::size_t i) {
        const auto rest = values.subspan(i * cells_per_list);
        std::vector<std::uint64_t> numbers(std::min(rest.size(), +cells_per_list));
        std::transform(rest.data(), rest.data() + numbers.size(), numbers.begin(), number);
        write_bin_counts(json, numbers);
    });
}

/// Reads what `write_cells` wrote, and sets each value to `value_of(number)`.
template <class Value>
void read_cells(const field& lists, std::span<std::uint64_t> values, const Value& value_of) {
    if (lists.length() != (values.size() + cells_per_list - 1) / cells_per_list) {
        fail("its cells are not those of its axes");
    }
    for (std::size_t i = 0; i < lists.length(); ++i) {
        std::vector<std::uint64_t> numbers;
        read_bin_counts(lists.item(i),
                        std::min(values.size() - i * cells_per_list, +cells_per_list), numbers);
        std::ranges::transform(numbers, &values[i * cells_per_list], value_of);
    }
}

inline void write_sums(json_writer& json, const exact_sums& sums) {
    check_joint_numbers(sums.limbs().size());
    const auto plane = [&](std::size_t i) {
        return sums.limbs().subspan(i * sums.cells(), sums.cells());
    };
    json.open('{').key("exponent").count(int128{sums.planes().first} * plane_bits);
    json.key("digits").list(sums.planes().size(), [&](std::size_t i) {
        write_cells(json, plane(i), [](std::uint64_t limb) { return limb & 0xffff; });
    });
    if (sums.has_nonfinite()) {
        write_cells(json.key("nonfinite"), plane(sums.planes().size()),
                    [](std::uint64_t seen) { return (seen | seen >> 31) & 3; });
    }
    json.close('}');
}

inline void read_sums(const field& object, exact_sums& sums) {
    const field digits = object["digits"];
    const double first = object["exponent"].real() / plane_bits;
    if (!is_finite(first) || first != std::floor(first) || first < exact_sums::all_planes.first ||
        first + static_cast<double>(digits.length()) > exact_sums::all_planes.end) {
        fail("its digits are not those of a sum of doubles");
    }
    const plane_range planes{static_cast<int>(first),
                             static_cast<int>(first) + static_cast<int>(digits.length())};
    check_joint_numbers(cell_table{nullptr, sums.cells(), planes, object.has("nonfinite")}.size());
    const cell_table table = sums.make_room(1, planes, object.has("nonfinite"));
    const auto plane = [&](std::size_t i) {
        return std::span{table.limbs + i * table.cells, table.cells};
    };
    const auto at_most = [](std::uint64_t number, std::uint64_t most) {
        if (number > most) {
            fail("a cell holds ", number, " where at most ", most, " is allowed");
        }
        return number;
    };
    for (std::size_t i = 0; i < planes.size(); ++i) {
        read_cells(digits.item(i), plane(i), [&](std::uint64_t number) {
            return (at_most(number, 0xffff) ^ 0x8000) - 0x8000;
        });
    }
    if (table.has_nonfinite) {
        read_cells(object["nonfinite"], plane(planes.size()), [&](std::uint64_t number) {
            return (at_most(number, 3) & 1) + (number >> 1 << 32);
        });
    }
}

inline std::string grid_to_json(const grid_state& grid) {
    const exact_sums sums = grid.sums.normalised();
    const exact_sums squares = grid.squares.normalised();
    json_writer json;
    json.open('{').key("format").text(joint_format).key("version").count(joint_version);
    json.key("check").bits(grid_check(grid, sums, squares, joint_version));
    json.key("total").count(grid.total).key("knows_flow").flag(grid.knows_flow);
    json.key("axes").list(grid.axes.size(), [&](std::size_t i) {
        const bin_rule& rule = *grid.axes[i];
        json.open('{').key("type").text(grid.forms[i].type);
        json.key("spacing").text(grid.forms[i].spacing).key("include_high").flag(rule.include_high);
        json.key("abs").flag(rule.abs).key("edges").reals(rule.edges).close('}');
    });
    if (grid.is_weighted()) {
        write_sums(json.key("sums"), sums);
    } else {
        write_cells(json.key("counts"), grid.counts, std::identity{});
    }
    if (grid.content == cell_content::sum_and_squares) {
        write_sums(json.key("squares"), squares);
    }
    return json.close('}').close('\n').take();
}

/// Reads the tables, whose sizes `grid` gives, and verifies the file's check.
inline void read_tables(const field& top, grid_state& grid) {
    grid.total = top["total"].count();
    if (grid.is_weighted()) {
        read_sums(top["sums"], grid.sums);
    } else {
        read_cells(top["counts"], grid.counts, std::identity{});
    }
    if (grid.content == cell_content::sum_and_squares) {
        read_sums(top["squares"], grid.squares);
    }
    require_check(top, grid_check(grid, grid.sums, grid.squares, top["version"].count()));
}

/// Whether a cell of a loaded grid has no count, or sums and squares whose digits are all zero.
inline bool is_empty_cell(const grid_state& grid, std::size_t cell) {
    return grid.is_weighted() ? grid.sums.is_zero_at(cell) && grid.squares.is_zero_at(cell)
                              : grid.counts[cell] == 0;
}

/// Fills an empty grid from a file of version 1, whose tables have one cell for all the points
/// outside and then the inside cells. Those points become unplaced.
inline void read_version_1(const field& top, grid_state& grid) {
    const cell_layout cells = grid.layout();
    grid_state stored{{}, grid.forms, grid.content};
    stored.axes = grid.axes;
    stored.clear_tables(cells.inside_cells() + 1);
    read_tables(top, stored);
    // Weights outside may have cancelled, which only their squares would show.
    stored.knows_flow =
        is_empty_cell(stored, 0) && (stored.content != cell_content::sum || stored.total == 0);
    grid.fill_from(stored, [&](const auto& move) {
        std::size_t from = 0;
        move(from, cells.unplaced());
        cells.for_each_inside([&](std::size_t cell) { move(++from, cell); });
    });
}

inline grid_state grid_from(const field& top) {
    check_format(top, joint_format, "a file of an assay joint or weighted histogram",
                 joint_version);
    const field axes = top["axes"];
    if (axes.length() < 1 || axes.length() > 4) {
        fail("it has ", axes.length(), " axes, but there must be 1 to 4");
    }
    const auto rules = axes.each<std::shared_ptr<const bin_rule>>([](const field& one) {
        bin_rule rule{one["edges"].reals(), one["include_high"].flag(), one["abs"].flag()};
        check_saved_edges(rule.edges);
        return std::make_shared<const bin_rule>(std::move(rule));
    });
    const auto forms = axes.each<histogram_form>([](const field& one) {
        return histogram_form{"fixed", one["type"].text(), one["spacing"].text()};
    });
    const cell_content weighted =
        top.has("squares") ? cell_content::sum_and_squares : cell_content::sum;
    grid_state grid{rules, forms, top.has("counts") ? cell_content::count : weighted};
    if (top["version"].count() == 1) {
        read_version_1(top, grid);
        return grid;
    }
    grid.knows_flow = top["knows_flow"].flag();
    read_tables(top, grid);
    if (grid.knows_flow && !is_empty_cell(grid, grid.layout().unplaced())) {
        fail("it has points at an unknown place, but says that it knows its flow bins");
    }
    return grid;
}

}  // namespace assay::detail
