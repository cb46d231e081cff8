#pragma once

#include <concepts>
#include <cstddef>
#include <tuple>

#include <assay/histogram/binned_points.hpp>
#include <assay/histogram/joint/add_weights.hpp>

namespace assay {

/// The options of a `weighted_histogram`.
struct weighted_options {
    /// Whether each cell also keeps the exact sum of its squared weights, whose root is the cell's
    /// statistical error.
    bool squares = false;
};

namespace detail {

/// A tensor of floats, doubles, integers or bools.
template <class X>
concept weight_tensor = tensor<X> && element<element_t<X>> &&
                        (std::floating_point<element_t<X>> || std::integral<element_t<X>>);

}  // namespace detail

/// Adds up the weights of points in the cells of a grid over 1 to 4 axes. Each sum is kept exactly,
/// and rounded to nearest when it is read, so it does not depend on the order of the points, on the
/// batches or on the backend. A NaN or an infinity acts on its cell as in IEEE addition, and a sum
/// beyond the greatest double reads as an infinity. A call that throws leaves the histogram as it
/// was.
template <any_axis... Axes>
class weighted_histogram : public binned_points<Axes...> {
public:
    /// Makes an empty histogram. Throws `assay::error` if it would have more than `max_cells`
    /// cells, or `max_cells_with_flow`.
    explicit weighted_histogram(const Axes&... axes)
        : weighted_histogram{weighted_options{}, axes...} {}

    /// Does the same with options.
    weighted_histogram(weighted_options options, const Axes&... axes)
        : binned_points<Axes...>{
              options.squares ? detail::cell_content::sum_and_squares : detail::cell_content::sum,
              axes...} {}

    /// Adds each weight to the cell of the coordinates at the same position. There is a tensor of
    /// those for each axis, with its element type. The weights are floats, doubles, bools or
    /// integers of any type. A lazy expression is copied first. Throws `assay::error` if the shapes
    /// differ, or if the number of points would exceed 2^64 - 1.
    template <backend Backend, detail::weight_tensor Weights, tensor... X>
        requires(sizeof...(X) == sizeof...(Axes))
    weighted_histogram& add(const Backend& exec, const Weights& weights, const X&... coordinates) {
        detail::check_side<Backend, Weights>();
        const detail::stored_input<detail::stored_t<Weights>> stored{weights};
        const auto add_up = [&](const auto& kernel) {
            detail::add_weighted_points(exec, this->state_, stored.memory, kernel);
        };
        this->add_batch(exec, extents{detail::shape_of(weights)}, add_up, coordinates...);
        return *this;
    }

    /// Adds the sums of `other`, exactly. Throws `assay::error` if its axes or options differ, or
    /// if the number of points would exceed 2^64 - 1.
    weighted_histogram& operator+=(const weighted_histogram& other) {
        this->state_.merge(other.state_);
        return *this;
    }

    /// Returns the options that it was made with.
    [[nodiscard]] weighted_options options() const {
        return {this->state_.content == detail::cell_content::sum_and_squares};
    }

    /// Returns the sum of each cell's weights, with an axis for each of the histogram's.
    [[nodiscard]] xt::xtensor<double, sizeof...(Axes)> sums() const {
        return rounded(this->state_.sums, false);
    }

    /// Returns the sums with three more entries on each axis, in the order underflow, bins,
    /// overflow, NaN. Throws `assay::error` unless `knows_flow()`.
    [[nodiscard]] xt::xtensor<double, sizeof...(Axes)> sums_with_flow() const {
        this->state_.check_knows_flow("sums_with_flow()");
        return rounded(this->state_.sums, true);
    }

    /// Returns the sum of each cell's squared weights. Throws `assay::error` without the option
    /// `squares`.
    [[nodiscard]] xt::xtensor<double, sizeof...(Axes)> squares() const {
        check_has_squares("squares()");
        return rounded(this->state_.squares, false);
    }

    /// Returns those sums in the shape of `sums_with_flow()`. Throws as that and `squares()` do.
    [[nodiscard]] xt::xtensor<double, sizeof...(Axes)> squares_with_flow() const {
        check_has_squares("squares_with_flow()");
        this->state_.check_knows_flow("squares_with_flow()");
        return rounded(this->state_.squares, true);
    }

    /// Returns the sum of the weights of the points that lie in no cell.
    [[nodiscard]] double outside() const { return this->state_.outside(); }

    /// Returns the histogram over the axes `kept`, in that order, by summing exactly over the
    /// others and their flow bins. It equals a histogram of those axes alone, if `knows_flow()`.
    template <std::size_t... kept>
        requires(detail::are_distinct<kept...>() && ((kept < sizeof...(Axes)) && ...))
    [[nodiscard]] weighted_histogram<std::tuple_element_t<kept, std::tuple<Axes...>>...> project()
        const {
        weighted_histogram<std::tuple_element_t<kept, std::tuple<Axes...>>...> result{
            std::get<kept>(this->axes())...};
        state_of(result) = this->state_.projected({{kept}...});
        return result;
    }

private:
    void check_has_squares(const char* call) const {
        if (!options().squares) {
            detail::fail("weighted_histogram: ", call,
                         " needs a histogram that was made with {.squares = true}");
        }
    }

    [[nodiscard]] xt::xtensor<double, sizeof...(Axes)> rounded(const detail::exact_sums& table,
                                                               bool has_flow) const {
        return this->template tensor_of<double>(
            has_flow, [&](std::size_t cell) { return table.rounded(cell); });
    }
};

}  // namespace assay
