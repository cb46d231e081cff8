#pragma once

// The order of the cells in the tables of a joint or weighted histogram.

#include <array>
#include <cstddef>
#include <vector>

#include <assay/rules/histogram/points.hpp>

namespace assay::detail {

/// A cell's slot along each axis.
using cell_slots = std::array<std::size_t, 4>;

/// A table has a cell for each combination of slots, in row-major order. The *inside* cells are
/// those whose slots are all bins, and the others are *flow* cells. One more cell follows, for the
/// *unplaced* points: those of which an old file says only that they were in no inside cell.
struct cell_layout {
    /// The number of bins along each of 1 to 4 axes.
    std::vector<std::size_t> bins;

    [[nodiscard]] std::size_t inside_cells() const { return product(0); }
    /// Returns the index of the last cell, which is the number of inside and flow cells.
    [[nodiscard]] std::size_t unplaced() const { return product(flow_slots); }
    [[nodiscard]] std::size_t size() const { return unplaced() + 1; }

    [[nodiscard]] std::size_t cell_at(const cell_slots& slots) const {
        std::size_t cell = 0;
        for (std::size_t i = 0; i < bins.size(); ++i) {
            cell = cell * (bins[i] + flow_slots) + slots[i];
        }
        return cell;
    }

    /// Calls `visit(cell, slots)` for each cell but the unplaced one, in order.
    template <class Visit>
    void for_each_placed(const Visit& visit) const {
        cell_slots slots{};
        for (std::size_t cell = 0, end = unplaced(); cell < end; ++cell) {
            visit(cell, slots);
            for (std::size_t i = bins.size(); i > 0 && ++slots[i - 1] == bins[i - 1] + flow_slots;
                 --i) {
                slots[i - 1] = 0;
            }
        }
    }

    /// Calls `visit(cell)` for each inside cell, in order.
    template <class Visit>
    void for_each_inside(const Visit& visit) const {
        for_each_row([&](std::size_t first, std::size_t end) {
            for (std::size_t cell = first; cell < end; ++cell) {
                visit(cell);
            }
        });
    }

    /// Calls `visit(cell)` for each flow cell and for the unplaced one.
    template <class Visit>
    void for_each_outside(const Visit& visit) const {
        std::size_t next = 0;
        const auto up_to_row = [&](std::size_t first, std::size_t end) {
            for (; next < first; ++next) {
                visit(next);
            }
            next = end;
        };
        for_each_row(up_to_row);
        up_to_row(size(), size());
    }

    /// Writes `value(cell)` to `to` for each inside cell, or with `has_flow` for the flow cells
    /// too.
    template <class T, class Value>
    void copy_cells(T* to, bool has_flow, const Value& value) const {
        if (has_flow) {
            for_each_placed([&](std::size_t cell, const cell_slots&) { *to++ = value(cell); });
        } else {
            for_each_inside([&](std::size_t cell) { *to++ = value(cell); });
        }
    }

private:
    [[nodiscard]] std::size_t product(std::size_t more) const {
        std::size_t all = 1;
        for (const std::size_t each : bins) {
            all *= each + more;
        }
        return all;
    }

    /// Calls `visit(first, end)` for each run of inside cells along the last axis.
    template <class Visit>
    void for_each_row(const Visit& visit) const {
        cell_slots slots{1, 1, 1, 1};
        for (std::size_t rows = inside_cells() / bins.back(); rows > 0; --rows) {
            const std::size_t first = cell_at(slots);
            visit(first, first + bins.back());
            for (std::size_t i = bins.size() - 1; i > 0 && ++slots[i - 1] > bins[i - 1]; --i) {
                slots[i - 1] = 1;
            }
        }
    }
};

}  // namespace assay::detail
