#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>

#include <assay/histogram/binned_points.hpp>

namespace assay {

/// Counts points in the cells of a grid over 1 to 4 axes, as `numpy.histogramdd` does. A call that
/// throws leaves the histogram as it was.
template <any_axis... Axes>
class joint_histogram : public binned_points<Axes...> {
public:
    /// Makes an empty histogram. Throws `assay::error` if it would have more than `max_cells`
    /// cells, or `max_cells_with_flow`.
    explicit joint_histogram(const Axes&... axes)
        : binned_points<Axes...>{detail::cell_content::count, axes...} {}

    /// Counts the points whose coordinates are at the same position of each tensor. There is a
    /// tensor for each axis, with its element type. A lazy expression is copied first. Throws
    /// `assay::error` if the shapes differ, or if the total would exceed 2^64 - 1.
    template <backend Backend, tensor First, tensor... Rest>
        requires(1 + sizeof...(Rest) == sizeof...(Axes))
    joint_histogram& add(const Backend& exec, const First& first, const Rest&... rest) {
        auto& counts = this->state_.counts;
        const extents shape{detail::shape_of(first)};
        const auto count = [&](const auto& kernel) {
            kernel({.part = {0, detail::size_of_shape(shape)},
                    .sums = {counts.data(), counts.size(), {0, 1}}});
        };
        this->add_batch(exec, shape, count, first, rest...);
        return *this;
    }

    /// Adds the counts of `other`. Throws `assay::error` if its axes differ, or if the total would
    /// exceed 2^64 - 1.
    joint_histogram& operator+=(const joint_histogram& other) {
        this->state_.merge(other.state_);
        return *this;
    }

    /// Returns a copy of the count of each cell, with an axis for each of the histogram's.
    [[nodiscard]] xt::xtensor<std::uint64_t, sizeof...(Axes)> counts() const {
        return copied(false);
    }

    /// Returns the counts with three more entries on each axis, in the order underflow, bins,
    /// overflow, NaN. Throws `assay::error` unless `knows_flow()`.
    [[nodiscard]] xt::xtensor<std::uint64_t, sizeof...(Axes)> counts_with_flow() const {
        this->state_.check_knows_flow("counts_with_flow()");
        return copied(true);
    }

    /// Returns the number of points that lie in no cell.
    [[nodiscard]] std::uint64_t outside() const { return this->state_.outside_count(); }

    /// Returns the histogram over the axes `kept`, in that order, by summing over the others and
    /// their flow bins. It equals a histogram of those axes alone, if `knows_flow()`.
    template <std::size_t... kept>
        requires(detail::are_distinct<kept...>() && ((kept < sizeof...(Axes)) && ...))
    [[nodiscard]] joint_histogram<std::tuple_element_t<kept, std::tuple<Axes...>>...> project()
        const {
        joint_histogram<std::tuple_element_t<kept, std::tuple<Axes...>>...> result{
            std::get<kept>(this->axes())...};
        state_of(result) = this->state_.projected({{kept}...});
        return result;
    }

private:
    [[nodiscard]] xt::xtensor<std::uint64_t, sizeof...(Axes)> copied(bool has_flow) const {
        return this->template tensor_of<std::uint64_t>(
            has_flow, [this](std::size_t cell) { return this->state_.counts[cell]; });
    }
};

}  // namespace assay
