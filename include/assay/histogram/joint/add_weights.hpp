#pragma once

// Chooses the tables into which a backend adds a batch of weights.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>

#include <assay/core/runs.hpp>
#include <assay/histogram/joint/grid_state.hpp>
#include <assay/rules/histogram/points.hpp>
#include <assay/rules/summary/value_range.hpp>

namespace assay::detail {

/// The planes that a batch of weights needs.
struct planes_needed {
    plane_range sums;
    plane_range squares;
    bool has_nonfinite = true;

    template <class W>
    static planes_needed of(const W& least, const W& greatest) {
        if constexpr (std::same_as<W, float>) {
            return {planes_for(least, greatest, 1),
                    planes_for(square_of(least), square_of(greatest), 1)};
        } else {
            return {planes_for(least, greatest, 1), planes_for(least, greatest, 2)};
        }
    }

    [[nodiscard]] std::size_t limbs_in(const grid_state& state) const {
        return state.sums.cells() * sums.size() + state.squares.cells() * squares.size();
    }
};

/// Returns the planes for all values of the type, if tables with those would be much smaller than
/// the batch. Otherwise it reads the weights to find their range.
template <class Backend, class Stored>
    requires std::floating_point<plain_t<Stored>>
planes_needed planes_needed_by(const Backend& exec, const strided<Stored>& weights,
                               const grid_state& state) {
    using W = plain_t<Stored>;
    const auto all =
        planes_needed::of(std::numeric_limits<W>::denorm_min(), std::numeric_limits<W>::max());
    if (all.limbs_in(state) <= std::min<std::uint64_t>(weights.size() / 16, 1 << 19)) {
        return all;
    }
    const auto range = find_value_range(exec, weights.in_memory_order(),
                                        range_filter{.abs = true, .positive = true});
    auto needed = planes_needed::of(static_cast<W>(range.finite > 0 ? range.min : 1),
                                    static_cast<W>(range.finite > 0 ? range.max : 1));
    needed.has_nonfinite = range.finite + range.zeros < weights.size();
    return needed;
}

/// Integers reach so few planes that their type decides.
template <class Backend, class Stored>
    requires std::integral<plain_t<Stored>>
planes_needed planes_needed_by(const Backend& /*exec*/, const strided<Stored>& /*weights*/,
                               const grid_state& /*state*/) {
    constexpr std::size_t size = sizeof(plain_t<Stored>);
    return {planes_for_integers(size, 1), planes_for_integers(size, 2), false};
}

/// Adds the weights to the sums, by calls of `kernel(point_target)`. If it throws, the sums keep
/// their values.
///
/// A batch with fewer than 16 weights for each limb of the tables goes straight into them. A larger
/// one goes into new tables, of which only the planes that were used are then kept.
template <class Backend, class Stored, class Kernel>
void add_weighted_points(const Backend& exec, grid_state& state, const strided<Stored>& weights,
                         const Kernel& kernel) {
    constexpr std::uint64_t at_once =
        is_device_backend<Backend> ? device_weights_at_once : exact_sums::most_at_once;
    planes_needed needed = planes_needed_by(exec, weights, state);
    if constexpr (is_device_backend<Backend>) {
        needed.sums.end += device_carry_planes;
        needed.squares.end += device_carry_planes;
    }
    const auto numbers = untyped_of(weights);
    const auto add_part = [&](exact_sums& sums, exact_sums& squares, interval part) {
        const std::uint64_t load = std::min(part.size(), exact_sums::most_at_once);
        kernel({part, &numbers, sums.make_room(load, needed.sums, needed.has_nonfinite),
                squares.make_room(load, needed.squares, needed.has_nonfinite)});
    };
    if (weights.size() <= at_once && weights.size() / 16 < needed.limbs_in(state)) {
        add_part(state.sums, state.squares, {0, weights.size()});
        return;
    }
    exact_sums sums{state.sums.cells()};
    exact_sums squares{state.squares.cells()};
    for_each_block({0, weights.size()}, at_once,
                   [&](interval part) { add_part(sums, squares, part); });
    state.add_sums(sums.normalised(), squares.normalised());
}

}  // namespace assay::detail
