#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <assay/adapt/result.hpp>
#include <assay/core/members.hpp>
#include <assay/core/shape.hpp>
#include <assay/histogram/axis.hpp>
#include <assay/histogram/joint/grid_state.hpp>
#include <assay/histogram/joint/print.hpp>
#include <assay/rules/histogram/points.hpp>

namespace assay {
namespace detail {

template <class Stored, class Number, class Spacing>
coordinates<Stored, bin_plan<Number, Spacing>> coordinates_along(
    const strided<Stored>& values, const fixed_state<Number, Spacing>& bins) {
    return {values, &bins.plan(), bins.float_edges()};
}

template <std::size_t... kept>
consteval bool are_distinct() {
    const auto uses = [](std::size_t index) { return ((kept == index ? 1 : 0) + ...); };
    return ((uses(kept) == 1) && ...);
}

}  // namespace detail

template <any_axis... Axes>
class joint_histogram;
template <any_axis... Axes>
class weighted_histogram;

/// What joint, weighted and dynamic joint histograms have in common: a grid of cells over 1 to 4
/// axes. A point lies outside the grid if any of its coordinates is in no bin of its axis, as a NaN
/// is. Each axis keeps such points in its flow bins: its underflow, its overflow and its NaN.
class binned_grid {
public:
    /// Returns the edges of an axis, as a span into the histogram. Throws `assay::error` if there
    /// is no such axis.
    [[nodiscard]] std::span<const double> edges(integer<int> index) const& {
        return rule_of(index).edges;
    }
    /// Returns a copy of a temporary histogram's edges, since a span could dangle.
    [[nodiscard]] std::vector<double> edges(integer<int> index) const&& {
        return rule_of(index).edges;
    }

    /// Returns the number of points that were added, whether or not they lie in a cell.
    [[nodiscard]] std::uint64_t total() const { return state_.total; }

    /// Returns whether the flow bins are known. They are not if points outside the grid may have
    /// come from a file of version 1, which does not say where those lie. Such points stay outside
    /// in every projection, whose cells may therefore lack some of them.
    [[nodiscard]] bool knows_flow() const { return state_.knows_flow; }

    /// Forgets every point, and keeps the axes.
    void reset() { state_.reset(); }

    /// Returns a bar chart of one axis, or a heat map of the first two, without a line break at its
    /// end. Throws `assay::error` if an option is out of range.
    [[nodiscard]] std::string to_string(const print_options& options = {}) const {
        return detail::in_standard_mode([&] { return detail::grid_text(state_, options); });
    }

    /// Writes the chart that `to_string()` returns.
    friend std::ostream& operator<<(std::ostream& out, const binned_grid& h) {
        return out << h.to_string();
    }

    /// Whether the axes, the options, the numbers of points and all counts or exact sums are equal.
    /// A NaN equals a NaN. Unless both `knows_flow()`, only the total of the flow bins is compared.
    friend bool operator==(const binned_grid& a, const binned_grid& b) {
        return a.state_.equals(b.state_);
    }

protected:
    /// Only the library's histograms derive from this class.
    explicit binned_grid(detail::grid_state state) : state_{std::move(state)} {}

    /// The axes and the cells.
    detail::grid_state state_;

private:
    friend detail::grid_state& state_of(binned_grid& h) { return h.state_; }
    friend const detail::grid_state& state_of(const binned_grid& h) { return h.state_; }

    [[nodiscard]] const detail::bin_rule& rule_of(integer<int> index) const {
        const int last = static_cast<int>(state_.axes.size()) - 1;
        return *state_.axes[static_cast<std::size_t>(index.within("edges", "the axis", 0, last))];
    }
};

/// A `joint_histogram`, a `weighted_histogram` or a `dynamic_joint_histogram`.
template <class H>
concept any_joint_histogram = std::derived_from<H, binned_grid>;

/// What `joint_histogram` and `weighted_histogram` have in common besides: axes of known types.
template <any_axis... Axes>
    requires(sizeof...(Axes) >= 1 && sizeof...(Axes) <= 4)
class binned_points : public binned_grid {
public:
    /// The number of axes.
    static constexpr std::size_t rank = sizeof...(Axes);

    /// Returns the axes.
    [[nodiscard]] const std::tuple<Axes...>& axes() const { return axes_; }

    /// Returns the number of bins along each axis.
    [[nodiscard]] std::array<std::size_t, rank> shape() const {
        return std::apply([](const Axes&... each) { return std::array{each.bins()...}; }, axes_);
    }

private:
    template <any_axis... Others>
    friend class joint_histogram;
    template <any_axis... Others>
    friend class weighted_histogram;

    explicit binned_points(detail::cell_content content, const Axes&... axes)
        : binned_grid{detail::grid_state{
              {std::shared_ptr<const detail::bin_rule>{bins_of(axes), &bins_of(axes)->rule()}...},
              {detail::form_of<Axes>()...},
              content}},
          axes_{axes...} {}

    /// Checks the coordinates against `shape`, and calls `add(kernel)`, where
    /// `kernel(point_target)` adds points. The total rises only if that returns.
    template <class Backend, class Add, class... X>
    void add_batch(const Backend& exec, const extents& shape, const Add& add, const X&... x) {
        (detail::check_side<Backend, X>(), ...);
        if constexpr ((detail::can_count<typename Axes::value_type, element_t<X>>() && ...)) {
            std::size_t index = 0;
            for (const extents& own : {extents{detail::shape_of(x)}...}) {
                if (own != shape) {
                    detail::fail(state_.name(), ": the coordinates of axis ", index,
                                 " have the shape ", detail::shape_text(own),
                                 state_.is_weighted() ? ", but the weights have "
                                                      : ", but those of axis 0 have ",
                                 detail::shape_text(shape));
                }
                ++index;
            }
            const std::uint64_t total =
                detail::checked_total(state_.total, detail::size_of_shape(shape));
            if (total > state_.total) {
                add_stored(exec, add, std::index_sequence_for<X...>{},
                           detail::stored_input<detail::stored_t<X>>{x}.memory...);
                state_.total = total;
            }
        }
    }

    template <class Backend, class Add, std::size_t... i, class... Stored>
    void add_stored(const Backend& exec, const Add& add, std::index_sequence<i...> /*indices*/,
                    const detail::strided<Stored>&... x) {
        const auto kernel =
            [&](const detail::point_target<detail::stored_on_t<Backend, std::byte>>& to) {
                add_points(exec, to, detail::coordinates_along(x, *bins_of(std::get<i>(axes_)))...);
            };
        const detail::aliasing_barrier barrier;
        detail::in_standard_mode([&] { add(kernel); });
    }

    /// Returns a tensor of `value(cell)` for the inside cells, or with `has_flow` the flow cells
    /// too.
    template <class T, class Value>
    [[nodiscard]] xt::xtensor<T, rank> tensor_of(bool has_flow, const Value& value) const {
        std::array<std::size_t, rank> sizes = shape();
        for (std::size_t& size : sizes) {
            size += has_flow ? detail::flow_slots : 0;
        }
        auto all = xt::xtensor<T, rank>::from_shape(sizes);
        state_.layout().copy_cells(all.data(), has_flow, value);
        return all;
    }

    std::tuple<Axes...> axes_;
};

template <any_joint_histogram Histogram>
    requires(Histogram::rank > 0)  // a dynamic one has no rank, and is not read
struct detail::members_of<Histogram> {
    static constexpr bool is_weighted = requires(const Histogram& h) { h.sums(); };
    static constexpr std::string_view kind = is_weighted ? "weighted_histogram" : "joint_histogram";
    static void list(const Histogram& h, const auto& data, const auto& other) {
        if constexpr (is_weighted) {
            data(".sums", h.sums());
            if (h.options().squares) {
                other(".squares", h.squares());
            }
        } else {
            data(".counts", h.counts());
        }
        other(".outside", h.outside());
        if (h.knows_flow()) {
            list_flow(h, other);
        }
        other(".total", h.total());
        for (std::size_t i = 0; i < Histogram::rank; ++i) {
            other(text::joined(".edges[", i, "]"), h.edges(i));
        }
    }

    static void list_flow(const Histogram& h, const auto& other) {
        if constexpr (is_weighted) {
            other(".sums_with_flow", h.sums_with_flow());
            if (h.options().squares) {
                other(".squares_with_flow", h.squares_with_flow());
            }
        } else {
            other(".counts_with_flow", h.counts_with_flow());
        }
    }
};

}  // namespace assay
