#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <assay/histogram/binned_points.hpp>

namespace assay {
namespace detail {

/// Returns the joint or weighted histogram that holds `grid`. Throws `error` unless it is of the
/// type that `grid` describes.
template <template <class...> class Histogram, class... Axes>
Histogram<Axes...> typed_grid(std::type_identity<Histogram<Axes...>> /*type*/, grid_state grid) {
    const bool is_weighted = requires(const Histogram<Axes...>& h) { h.sums(); };
    const grid_state wanted{
        {}, {form_of<Axes>()...}, is_weighted ? cell_content::sum : cell_content::count};
    check_asked_for(grid.description(), wanted.description());
    auto rule = grid.axes.begin();  // the items of a braced list are evaluated in order
    Histogram<Axes...> h{Axes{histogram<typename Axes::value_type, typename Axes::spacing_type>{
        empty_state_for<Axes>(**rule++)}}...};
    state_of(h) = std::move(grid);
    return h;
}

}  // namespace detail

/// A joint or weighted histogram whose type is known only at run time, such as one from a file. It
/// can be read, merged and saved. Its tables list the cells in row-major order.
class dynamic_joint_histogram : public binned_grid {
public:
    /// Copies a histogram, and remembers its type.
    template <any_joint_histogram Histogram>
    dynamic_joint_histogram(const Histogram& h) : binned_grid{state_of(h)} {}

    /// Wraps what another part of the library has loaded. It is not for users.
    explicit dynamic_joint_histogram(detail::grid_state state) : binned_grid{std::move(state)} {}

    /// Names the type, such as "joint_histogram of linear float32, logarithmic float64".
    [[nodiscard]] std::string description() const { return state_.description(); }

    /// Returns a copy with its own type. Throws `assay::error` unless that is `Histogram`.
    template <any_joint_histogram Histogram>
    [[nodiscard]] Histogram as() const {
        return detail::typed_grid(std::type_identity<Histogram>{}, state_);
    }

    /// Merges `other` as `+=` of their own type does, and throws as that does. It also throws
    /// `assay::error` if their types differ.
    dynamic_joint_histogram& operator+=(const dynamic_joint_histogram& other) {
        if (description() != other.description()) {
            detail::fail("dynamic_joint_histogram: cannot merge, since one is a ", description(),
                         " and the other a ", other.description());
        }
        state_.merge(other.state_);
        return *this;
    }

    /// Returns the number of bins along each axis.
    [[nodiscard]] std::vector<std::size_t> shape() const { return state_.shape(); }
    /// Returns whether the cells have sums of weights in place of counts.
    [[nodiscard]] bool is_weighted() const { return state_.is_weighted(); }

    /// Returns the count of each cell, or nothing if the histogram is weighted.
    [[nodiscard]] std::vector<std::uint64_t> counts() const { return copied(false); }
    /// Returns the sum of each cell's weights, or nothing unless the histogram is weighted.
    [[nodiscard]] std::vector<double> sums() const { return rounded(state_.sums, false); }
    /// Returns the sum of each cell's squared weights, or nothing without the option `squares`.
    [[nodiscard]] std::vector<double> squares() const { return rounded(state_.squares, false); }
    /// Returns the sum of the weights of the points that lie in no cell, or else their number.
    [[nodiscard]] double outside() const { return state_.outside(); }

    /// Returns `counts()` with three more entries on each axis, in the order underflow, bins,
    /// overflow, NaN. Throws `assay::error` unless `knows_flow()`.
    [[nodiscard]] std::vector<std::uint64_t> counts_with_flow() const {
        state_.check_knows_flow("counts_with_flow()");
        return copied(true);
    }
    /// Does the same for `sums()`.
    [[nodiscard]] std::vector<double> sums_with_flow() const {
        state_.check_knows_flow("sums_with_flow()");
        return rounded(state_.sums, true);
    }
    /// Does the same for `squares()`.
    [[nodiscard]] std::vector<double> squares_with_flow() const {
        state_.check_knows_flow("squares_with_flow()");
        return rounded(state_.squares, true);
    }

private:
    template <class T, class Value>
    [[nodiscard]] std::vector<T> listed(bool has_flow, const Value& value) const {
        const detail::cell_layout cells = state_.layout();
        std::vector<T> all(has_flow ? cells.unplaced() : cells.inside_cells());
        cells.copy_cells(all.data(), has_flow, value);
        return all;
    }

    [[nodiscard]] std::vector<std::uint64_t> copied(bool has_flow) const {
        const auto count = [this](std::size_t cell) { return state_.counts[cell]; };
        return is_weighted() ? std::vector<std::uint64_t>{}
                             : listed<std::uint64_t>(has_flow, count);
    }

    [[nodiscard]] std::vector<double> rounded(const detail::exact_sums& table,
                                              bool has_flow) const {
        const auto sum = [&](std::size_t cell) { return table.rounded(cell); };
        return table.cells() == 0 ? std::vector<double>{} : listed<double>(has_flow, sum);
    }
};

}  // namespace assay
