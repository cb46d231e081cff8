#pragma once

// How a worker reads its share of the points of a joint or weighted histogram, and finds their
// cells.

#include <array>
#include <cstddef>
#include <cstdint>

#include <assay/backend/device/histogram/counting.hpp>
#include <assay/rules/histogram/points.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// A thread loads this many neighbouring points at once, if all their tensors allow it and all
/// locators are quick.
inline constexpr std::size_t point_group = 4;

/// One of the tensors of the points: their coordinates along an axis, or their weights.
template <class T>
struct point_values {
    using group = aligned_array<T, point_group>;

    const on_device<T>* data;
    device_axes axes;

    [[nodiscard]] bool has_groups_from(std::uint64_t position) const {
        return axes.is_contiguous() && is_aligned_for<group>(data + position);
    }

    /// Loads one value, or a whole group.
    template <std::size_t size>
    [[nodiscard]] ASSAY_DEVICE std::array<T, size> load(std::uint64_t position) const {
        if constexpr (size == 1) {
            return {read_element(raw(data)[axes.offset_of(position)])};
        } else {
            group loaded;  // NOLINT(*-member-init): filled next
            load_elements(loaded, raw(data) + position);
            return loaded.values;
        }
    }
};

/// The coordinates along one axis, as a kernel reads them.
template <class T, class Locator>
struct device_coordinates {
    point_values<T> values;
    Locator locator;
    std::int32_t bins;
};

template <std::size_t size>
using cell_array = std::array<std::int32_t, size>;

/// The coordinates along each axis. Loading them and finding their cells are separate steps, so
/// that all loads can be under way together.
template <class... Axes>
struct cell_search {
    template <std::size_t size>
    struct loaded {};

    static bool has_groups_from(std::uint64_t /*position*/) { return true; }

    template <std::size_t size>
    ASSAY_DEVICE static loaded<size> load(std::uint64_t /*position*/) {
        return {};
    }

    template <std::size_t size>
    ASSAY_DEVICE static void follow(const loaded<size>& /*points*/, cell_array<size>& /*cells*/) {}
};

template <class T, class Locator, class... Rest>
struct cell_search<device_coordinates<T, Locator>, Rest...> {
    template <std::size_t size>
    struct loaded {
        std::array<T, size> first;
        typename cell_search<Rest...>::template loaded<size> rest;
    };

    device_coordinates<T, Locator> first;
    cell_search<Rest...> rest{};

    [[nodiscard]] bool has_groups_from(std::uint64_t position) const {
        return first.locator.is_quick() && first.values.has_groups_from(position) &&
               rest.has_groups_from(position);
    }

    template <std::size_t size>
    [[nodiscard]] ASSAY_DEVICE loaded<size> load(std::uint64_t position) const {
        return {first.values.template load<size>(position), rest.template load<size>(position)};
    }

    /// Applies `next_cell` for each axis.
    template <std::size_t size>
    ASSAY_DEVICE void follow(const loaded<size>& points, cell_array<size>& cells) const {
        constexpr reading how = size == 1 ? reading::compact : reading::quick;
        const slot_array<size> slots = first.locator.template slots_of<how>(points.first);
        ASSAY_UNROLL
        for (std::size_t i = 0; i < size; ++i) {
            cells[i] = next_cell(cells[i], static_cast<std::int32_t>(slots[i]), first.bins);
        }
        rest.template follow<size>(points.rest, cells);
    }
};

inline cell_search<> search_of() { return {}; }

template <class First, class... Rest>
cell_search<First, Rest...> search_of(const First& first, const Rest&... rest) {
    return {first, search_of(rest...)};
}

/// Stands for the weights of points that have none.
struct no_weights {
    static bool has_groups_from(std::uint64_t /*position*/) { return true; }

    template <std::size_t size>
    ASSAY_DEVICE static no_weights load(std::uint64_t /*position*/) {
        return {};
    }
};

/// The points with the positions `part`. `Weights` loads as `point_values` does.
template <class Search, class Weights>
class device_points {
public:
    device_points(const Search& search, const Weights& weights, interval part)
        : search_{search}, weights_{weights}, part_{part}, grouped_end_{part.begin} {
        if (search.has_groups_from(part.begin) && weights.has_groups_from(part.begin)) {
            grouped_end_ += part.size() / (2 * point_group) * (2 * point_group);
        }
    }

    [[nodiscard]] ASSAY_DEVICE const Weights& weights() const { return weights_; }

    /// Calls `visit(cells, weights)` for the share of the worker `own`, a few points at a time. The
    /// cells are a `slot_array` of their indices in a `cell_table`.
    template <class Visit>
    ASSAY_DEVICE void read_share(const worker& own, const Visit& visit) const {
        // A worker takes a group from each half of the points in turn.
        const std::uint64_t half = (grouped_end_ - part_.begin) / 2;
        ASSAY_NO_UNROLL
        for (std::uint64_t at = part_.begin + own.index() * point_group; at < part_.begin + half;
             at += own.count() * point_group) {
            const auto first = search_.template load<point_group>(at);
            const auto first_weights = weights_.template load<point_group>(at);
            const auto second = search_.template load<point_group>(at + half);
            const auto second_weights = weights_.template load<point_group>(at + half);
            visit(cells_of<point_group>(first), first_weights);
            visit(cells_of<point_group>(second), second_weights);
        }
        ASSAY_NO_UNROLL
        for (std::uint64_t at = grouped_end_ + own.index(); at < part_.end; at += own.count()) {
            visit(cells_of<1>(search_.template load<1>(at)), weights_.template load<1>(at));
        }
    }

private:
    template <std::size_t size>
    [[nodiscard]] ASSAY_DEVICE slot_array<size> cells_of(
        const typename Search::template loaded<size>& points) const {
        cell_array<size> cells{};
        search_.template follow<size>(points, cells);
        return each_slot(cells, [](std::int32_t cell) { return cell; });
    }

    Search search_;
    Weights weights_;
    interval part_;
    std::uint64_t grouped_end_;
};

/// The source of counting.hpp for points without weights.
template <class Search>
struct point_source : plain_source {
    device_points<Search, no_weights> points;

    /// The points choose for themselves how they are read.
    ASSAY_DEVICE static constexpr bool is_quick(const worker& /*own*/) { return false; }

    template <reading how, class Count>
    [[nodiscard]] ASSAY_DEVICE nothing read(const worker& own, const Count& count) const {
        points.read_share(own, [&](const auto& cells, no_weights) { count(cells); });
        return {};
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
