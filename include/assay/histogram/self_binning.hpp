#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include <assay/adapt/xtensor.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/error.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/numbers.hpp>
#include <assay/histogram/checks.hpp>
#include <assay/histogram/histogram.hpp>
#include <assay/rules/histogram/edges.hpp>
#include <assay/rules/summary/value_range.hpp>

namespace assay {

/// The options of `self_binning_histogram`.
struct self_binning_options {
    /// The number of bins, from 1 to `max_bins`. It must be given, since the initial 0 is an error.
    integer<std::int64_t> bins = 0;
    /// Whether the magnitude of each value is counted in place of the value.
    bool abs = false;
    /// The least first edge under logarithmic spacing, where it must be positive and finite. Finite
    /// values below it count in bin 0. Other spacings ignore it.
    double log_start = 1e-24;
};

namespace detail {

/// The last edge for values from `lo` to `hi`, which is lo + (hi - lo) * 1.0001 as in Caffe2. It is
/// adjusted to be finite and above `hi`, unless `hi` is the greatest double, which is returned.
inline double edge_past(double lo, double hi) {
    constexpr double greatest = std::numeric_limits<double>::max();
    constexpr double margin = 1.0001;
    if (hi == greatest) {
        return hi;
    }
    // Scaling by a power of two changes no digit, and keeps every step finite.
    const double scale = std::max(-lo, hi) > 0x1p1000 ? 0.25 : 1;
    const double low = opaque(lo * scale);
    const double scaled = low + opaque((opaque(hi * scale) - low) * margin);
    return std::max(std::min(scaled, greatest * scale) / scale, step_float(hi, 1));
}

/// The steps of self-binning: `range_of`, `count` and `finish`. `bin` runs them all. They are
/// separate so that the per-channel and MPI forms can do their own work between them.
template <element T, spacing Spacing>
class self_binner {
public:
    using state = fixed_state<widened_t<T>, Spacing>;

    explicit self_binner(const self_binning_options& options)
        : options_{options}, bins_{checked_bins("self_binning_histogram", options.bins)} {
        static_assert(mapped_spacing<Spacing>,
                      "assay: self_binning_histogram chooses its own edges; to list them yourself, "
                      "use assay::histogram<T, assay::irregular>");
        if (is_logarithmic &&
            (!is_finite_value(options.log_start) || bits_of(options.log_start) <= 0)) {
            fail("self_binning_histogram: log_start is ", options.log_start,
                 ", but must be positive and finite");
        }
    }

    [[nodiscard]] range_filter filter() const { return {.abs = options_.abs}; }

    /// Returns an empty histogram with the edges for values of this range. The caller counts the
    /// values in it, and then calls `finish`.
    [[nodiscard]] state prepare(const value_range<T>& range) const {
        const double lo = range.finite == 0 ? 0 : clamped_bound(round_down(range.min));
        if (is_point(range)) {
            return state{bin_rule{std::vector<double>(bins_ + 1, lo), false, options_.abs}};
        }
        const double hi = clamped_bound(round_down(range.max));
        const double top = edge_past(lo, hi);
        if constexpr (even_spacing<Spacing>) {
            return state{outline_for<Spacing>{bins_, lo, top, top == hi, options_.abs}};
        } else {
            return state{bin_rule{make_edges(Spacing{}, bins_, lo, top), top == hi, options_.abs}};
        }
    }

    /// Completes a counted histogram from the range of its values. It sets the total, the facts and
    /// the counts of NaN and infinities, and moves the values below `log_start` to the first bin.
    /// If `is_point(range)`, all finite values go in that bin, so they need not have been counted.
    void finish(state& h, const value_range<T>& range) const {
        std::vector<std::uint64_t>& slots = h.slots;
        slots[1] = is_point(range) ? range.finite : slots[1] + (slots[0] - range.neg_inf);
        slots[0] = range.neg_inf;
        slots[bins_ + 1] = range.pos_inf;
        slots[bins_ + 2] = range.nan;
        h.total = range.total();
        h.facts = value_facts::of(range);
    }

    /// Returns the range of the values of all `inputs`, which are `stored_input`s.
    template <class Backend, class Inputs>
    [[nodiscard]] value_range<T> range_of(const Backend& exec, const Inputs& inputs) const {
        value_range<T> range;
        std::uint64_t total = 0;
        for (const auto& input : inputs) {
            total = checked_total(total, input.memory.size());
            range += find_value_range(exec, input.memory.in_memory_order(), filter());
        }
        return range;
    }

    /// Counts the same `inputs` in a histogram from `prepare`. The caller must still call `finish`.
    template <class Backend, class Inputs>
    [[nodiscard]] state count(const Backend& exec, const Inputs& inputs,
                              const value_range<T>& range) const {
        state h = prepare(range);
        // The inputs are counted in reverse, since the last is the likeliest to be still in cache.
        for (auto input = inputs.rbegin(); input != inputs.rend() && !is_point(range); ++input) {
            h.count(exec, input->memory.in_memory_order(), range.total(), h.slots);
        }
        return h;
    }

    template <class Backend, class Inputs>
    [[nodiscard]] histogram<T, Spacing> bin(const Backend& exec, const Inputs& inputs) const {
        return in_standard_mode([&] {
            const value_range<T> range = range_of(exec, inputs);
            state h = count(exec, inputs, range);
            finish(h, range);
            return histogram<T, Spacing>{std::move(h)};
        });
    }

private:
    static constexpr bool is_logarithmic = std::same_as<Spacing, logarithmic>;

    /// Whether all edges are equal, because there are no two different finite values to place them
    /// between. Under logarithmic spacing, values up to `log_start` count as equal.
    [[nodiscard]] bool is_point(const value_range<T>& range) const {
        return range.finite == 0 || range.min == range.max ||
               (is_logarithmic && !is_above(range.max, options_.log_start));
    }

    /// Raises a bound to `log_start` under logarithmic spacing. Otherwise it only turns -0 into +0,
    /// since backends may differ in which zero they find.
    [[nodiscard]] double clamped_bound(double bound) const {
        return is_logarithmic ? std::max(bound, options_.log_start) : without_negative_zero(bound);
    }

    self_binning_options options_;
    std::size_t bins_;
};

}  // namespace detail

/// Returns one histogram of all the tensors, with edges that run from their least finite value to
/// just above their greatest. The tensors must have one element type. They are read twice, so a
/// lazy expression is copied first. Throws `assay::error` if an option is invalid.
///
/// If the finite values are all equal, every edge is that value and they count in bin 0. If there
/// are none, every edge is 0. Values that are added to the result later get no such treatment, and
/// no help from `log_start`: they follow the ordinary rule of `histogram`.
template <spacing Spacing = linear, backend Backend, numeric_tensor X, numeric_tensor... More>
[[nodiscard]] histogram<element_t<X>, Spacing> self_binning_histogram(
    const Backend& exec, const self_binning_options& options, const X& x, const More&... more) {
    using T = element_t<X>;
    static_assert((std::same_as<element_t<More>, T> && ...),
                  "assay: the tensors of one histogram must have one element type; convert the "
                  "others with xt::cast");
    const detail::self_binner<T, Spacing> binner{options};
    detail::check_side<Backend, X, More...>();
    using input = detail::stored_input<detail::stored_t<X>>;
    const std::array inputs{input{x}, input{more}...};
    return binner.bin(exec, inputs);
}

/// Returns one self-binning histogram of all the tensors in a vector, which may be empty. It is
/// otherwise the same as the overload that takes them as separate arguments.
template <spacing Spacing = linear, backend Backend, numeric_tensor X>
[[nodiscard]] histogram<element_t<X>, Spacing> self_binning_histogram(
    const Backend& exec, const self_binning_options& options, const std::vector<X>& tensors) {
    const detail::self_binner<element_t<X>, Spacing> binner{options};
    detail::check_side<Backend, X>();
    const std::vector<detail::stored_input<detail::stored_t<X>>> inputs(tensors.begin(),
                                                                        tensors.end());
    return binner.bin(exec, inputs);
}

}  // namespace assay
