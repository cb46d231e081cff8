#pragma once

// What a joint or weighted histogram holds, in one type for all types of axes.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <assay/core/extents.hpp>
#include <assay/histogram/checks.hpp>
#include <assay/histogram/common.hpp>
#include <assay/histogram/joint/cell_layout.hpp>
#include <assay/histogram/joint/exact_sums.hpp>

namespace assay {

/// The most cells that a joint or weighted histogram can have, without its flow bins.
inline constexpr std::size_t max_cells = std::size_t{1} << 26;

namespace detail {

// Kernels number the cells in 32 bits. Flow bins add the most where one axis has all the bins that
// it can have, a second the rest, and two more a single bin.
static_assert((max_bins + flow_slots) * (max_cells / max_bins + flow_slots) * (1 + flow_slots) *
                  (1 + flow_slots) <
              std::size_t{1} << 31);

/// What each cell holds.
enum class cell_content : std::uint8_t { count, sum, sum_and_squares };

/// The cells of each table are in the order of `cell_layout`.
struct grid_state {
    using rule_list = std::vector<std::shared_ptr<const bin_rule>>;

    rule_list axes;
    /// The element type and the spacing of each axis.
    std::vector<histogram_form> forms;
    cell_content content;
    /// The number of points.
    std::uint64_t total = 0;
    /// False if there may be unplaced points. Their cell does not tell, since weights can cancel.
    bool knows_flow = true;
    /// The tables that the content does not need have no cells.
    std::vector<std::uint64_t> counts;
    exact_sums sums;
    exact_sums squares;

    /// Makes empty tables. Throws `error` if there would be too many cells.
    grid_state(rule_list rules, std::vector<histogram_form> types, cell_content held)
        : axes{std::move(rules)}, forms{std::move(types)}, content{held} {
        check_size();
        clear_tables(layout().size());
    }

    grid_state(const grid_state&) = default;
    grid_state(grid_state&&) noexcept = default;
    grid_state& operator=(grid_state&&) noexcept = default;
    grid_state& operator=(const grid_state& other) {
        return *this = grid_state{other};
    }  // NOLINT(*-assign-operator*,*-self-assignment): whole or not at all
    ~grid_state() = default;

    [[nodiscard]] bool is_weighted() const { return content != cell_content::count; }
    [[nodiscard]] const char* name() const {
        return is_weighted() ? "weighted_histogram" : "joint_histogram";
    }

    /// Names the histogram's type for a message, such as "joint_histogram of linear float32".
    [[nodiscard]] std::string description() const {
        std::string text = joined(name(), " of ");
        for (std::size_t i = 0; i < forms.size(); ++i) {
            text += printable(joined(i > 0 ? ", " : "", forms[i].spacing, " ", forms[i].type));
        }
        return text;
    }

    [[nodiscard]] std::vector<std::size_t> shape() const {
        std::vector<std::size_t> bins(axes.size());
        std::transform(axes.begin(), axes.end(), bins.begin(),
                       [](const auto& rule) { return rule->bins(); });
        return bins;
    }

    [[nodiscard]] cell_layout layout() const { return {shape()}; }

    /// Throws `error` unless each point is in the cell of its slots. `call` is what needs that.
    void check_knows_flow(const char* call) const {
        if (!knows_flow) {
            fail(name(), ": ", call,
                 " needs the underflow, overflow and NaN of each axis, but some points come from a "
                 "file of version 1, which keeps only one total of all that lie outside");
        }
    }

    /// Returns the number of points in no inside cell, of a grid that is not weighted.
    [[nodiscard]] std::uint64_t outside_count() const {
        std::uint64_t sum = 0;
        layout().for_each_outside([&](std::size_t cell) { sum += counts[cell]; });
        return sum;
    }

    /// Returns that number, or the rounded sum of those points' weights.
    [[nodiscard]] double outside() const {
        const auto into_one = [this](const auto& move) {
            layout().for_each_outside([&](std::size_t cell) { move(cell, 0); });
        };
        return is_weighted() ? sums.regrouped(1, into_one).rounded(0)
                             : static_cast<double>(outside_count());
    }

    /// Returns the count or the rounded sum of a cell.
    [[nodiscard]] double value(std::size_t cell) const {
        return is_weighted() ? sums.rounded(cell) : static_cast<double>(counts[cell]);
    }

    /// Adds sums that are normalised. If it throws, nothing has changed.
    void add_sums(const exact_sums& more, const exact_sums& more_squares) {
        sums.reserve_for(more);
        squares.reserve_for(more_squares);
        sums.add(more);
        squares.add(more_squares);
    }

    /// Throws `error` unless the axes can be merged with these.
    void check_same_axes(const rule_list& others) const {
        if (others.size() != axes.size()) {
            fail(name(), ": cannot merge, since one has ", axes.size(), " axes and the other ",
                 others.size());
        }
        for (std::size_t i = 0; i < axes.size(); ++i) {
            try {
                in_standard_mode([&] { check_same_rule(*axes[i], *others[i]); });
            } catch (const error& cause) {
                fail("axis ", i, " of a ", cause.what());
            }
        }
    }

    void merge(const grid_state& other) {
        check_same_axes(other.axes);
        if (content != other.content) {
            fail(name(), ": cannot merge, since only one has ",
                 is_weighted() == other.is_weighted() ? "the option squares" : "weights");
        }
        const std::uint64_t both = checked_total(total, other.total);
        add_sums(other.sums.normalised(), other.squares.normalised());
        add_counts(counts, other.counts);
        total = both;
        knows_flow = knows_flow && other.knows_flow;
    }

    /// Gives each table that the content needs `size` empty cells.
    void clear_tables(std::size_t size) {
        counts.assign(is_weighted() ? 0 : size, 0);
        sums = exact_sums{is_weighted() ? size : 0};
        squares = exact_sums{content == cell_content::sum_and_squares ? size : 0};
    }

    void reset() {
        clear_tables(layout().size());
        total = 0;
        knows_flow = true;
    }

    /// The flow cells are compared one by one only if both grids know them.
    [[nodiscard]] bool equals(const grid_state& other) const {
        return std::equal(axes.begin(), axes.end(), other.axes.begin(), other.axes.end(),
                          [](const auto& a, const auto& b) { return *a == *b; }) &&
               content == other.content && total == other.total &&
               (knows_flow && other.knows_flow
                    ? has_tables_of(other)
                    : without_flow().has_tables_of(other.without_flow()));
    }

    /// Fills these empty tables from those of a grid with the same content, by moves as
    /// `exact_sums::regrouped` takes them.
    template <class Moves>
    void fill_from(const grid_state& source, const Moves& for_each_move) {
        if (!is_weighted()) {
            for_each_move(
                [&](std::size_t from, std::size_t to) { counts[to] += source.counts[from]; });
        }
        sums = source.sums.regrouped(sums.cells(), for_each_move);
        squares = source.squares.regrouped(squares.cells(), for_each_move);
        total = source.total;
        knows_flow = source.knows_flow;
    }

    /// An axis that a projection keeps, and how many of its bins become one.
    struct kept_axis {
        std::size_t index = 0;
        std::size_t merged = 1;
    };

    /// Returns the sums over the axes that are not `kept`. Unplaced points stay unplaced.
    [[nodiscard, gnu::noinline]] grid_state projected(const std::vector<kept_axis>& kept) const {
        rule_list rules;
        std::vector<histogram_form> types;
        for (const auto [index, merged] : kept) {
            bin_rule rule{{}, axes[index]->include_high, axes[index]->abs};
            for (std::size_t i = 0; i < axes[index]->bins(); i += merged) {
                rule.edges.push_back(axes[index]->edges[i]);
            }
            rule.edges.push_back(axes[index]->edges.back());
            rules.push_back(std::make_shared<const bin_rule>(std::move(rule)));
            types.push_back(forms[index]);
        }
        grid_state result{rules, std::move(types), content};
        const cell_layout from = layout();
        const cell_layout to = result.layout();
        const auto kept_slot = [&](std::size_t i, std::size_t slot) {
            const std::size_t bins = from.bins[kept[i].index];
            return slot > bins ? slot - bins + to.bins[i]
                               : (slot + kept[i].merged - 1) / kept[i].merged;
        };
        result.fill_from(*this, [&](const auto& move) {
            from.for_each_placed([&](std::size_t cell, const cell_slots& slots) {
                cell_slots own{};
                for (std::size_t i = 0; i < kept.size(); ++i) {
                    own[i] = kept_slot(i, slots[kept[i].index]);
                }
                move(cell, to.cell_at(own));
            });
            move(from.unplaced(), to.unplaced());
        });
        return result;
    }

    /// Returns the projection onto the first axis or the first two, with at most this many bins in
    /// each.
    [[nodiscard]] grid_state overview(std::size_t first_bins, std::size_t second_bins) const {
        std::vector<kept_axis> kept{{0, (axes[0]->bins() - 1) / first_bins + 1}};
        if (axes.size() > 1) {
            kept.push_back({1, (axes[1]->bins() - 1) / second_bins + 1});
        }
        return projected(kept);
    }

private:
    void check_size() const {
        uint128 product = 1;
        for (const auto& rule : axes) {
            product *= rule->bins();
        }
        if (product > max_cells) {
            fail(name(), ": the axes have the shape ", shape_text(shape()),
                 ", but there can be at most ", max_cells, " cells");
        }
    }

    [[nodiscard]] bool has_tables_of(const grid_state& other) const {
        return counts == other.counts && sums.equals(other.sums) && squares.equals(other.squares);
    }

    /// Returns a copy in which all points outside are unplaced.
    [[nodiscard, gnu::noinline]] grid_state without_flow() const {
        const cell_layout cells = layout();
        grid_state result{axes, forms, content};
        result.fill_from(*this, [&, last = cells.unplaced()](const auto& move) {
            cells.for_each_inside([&](std::size_t cell) { move(cell, cell); });
            cells.for_each_outside([&](std::size_t cell) { move(cell, last); });
        });
        result.knows_flow = false;
        return result;
    }
};

}  // namespace detail
}  // namespace assay
