#pragma once

// Merges joint and weighted histograms across ranks.

#include <memory>
#include <string>

#include <assay/histogram/binned_points.hpp>
#include <assay/mpi/all_reduce.hpp>

namespace assay {
namespace detail {

/// Replaces `sums`, which must be normalised, with their exact sums over all ranks.
inline void reduce_sums(const ranks& all, exact_sums& sums) {
    const plane_range own = sums.planes();
    const int first = all.least(own.size() > 0 ? own.first : exact_sums::all_planes.end);
    const int end = -all.least(-(own.size() > 0 ? own.end : exact_sums::all_planes.first));
    const bool has_nonfinite = all.least(sums.has_nonfinite() ? 0 : 1) == 0;
    const cell_table table = on_all(all, [&] {
        return sums.make_room(exact_sums::most_at_once, first < end ? plane_range{first, end} : own,
                              has_nonfinite);
    });
    all.sum({table.limbs, table.size()});
}

inline void reduce_grid(const ranks& all, grid_state& grid) {
    grid_state::rule_list first_axes;
    for (const auto& rule : grid.axes) {
        const std::string flags =
            all.from(0, std::string{rule->include_high ? '1' : '0', rule->abs ? '1' : '0'});
        first_axes.push_back(std::make_shared<const bin_rule>(
            bin_rule{all.from(0, rule->edges), flags[0] == '1', flags[1] == '1'}));
    }
    on_all(all, [&] {
        grid.check_same_axes(first_axes);
        grid.sums = grid.sums.normalised();
        grid.squares = grid.squares.normalised();
    });
    grid.total = checked_totals(all, {&grid.total, 1}).front();
    grid.knows_flow = all.least(grid.knows_flow ? 1 : 0) == 1;
    all.sum(grid.counts);
    reduce_sums(all, grid.sums);
    reduce_sums(all, grid.squares);
}

}  // namespace detail

namespace mpi {

/// Returns the merge of every rank's joint or weighted histogram, as `+=` would give it. Every rank
/// of `comm` must call it. Throws as the overload for other histograms does.
template <any_joint_histogram Histogram>
[[nodiscard]] Histogram all_reduce(MPI_Comm comm, const Histogram& own) {
    const detail::ranks all{comm};
    const std::string call =
        detail::joined("all_reduce of a ", state_of(own).description(),
                       state_of(own).squares.cells() > 0 ? " with squares" : "");
    Histogram result = detail::begin_call(all, call, [&] { return own; });
    detail::reduce_grid(all, state_of(result));
    return result;
}

}  // namespace mpi
}  // namespace assay
