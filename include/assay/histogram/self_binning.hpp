#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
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

struct self_binning_options {
    /// There is no default: 0 is an error.
    integer<std::int64_t> bins = 0;
    /// Bins magnitudes.
    bool abs = false;
    /// Under logarithmic spacing, the least first edge. Finite values below it count in bin 0.
    double log_start = 1e-24;
};

namespace detail {

/// lo + (hi - lo) * 1.0001, but above `hi` and finite as far as doubles allow.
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

    /// The empty histogram for values of this range. Once they are counted in it, `finish` follows.
    [[nodiscard]] state prepare(const value_range<T>& range) const {
        const double lo = range.finite == 0 ? 0 : raised(round_down(range.min));
        if (is_point(range)) {
            return state{{std::vector<double>(bins_ + 1, lo), false, options_.abs}};
        }
        const double hi = raised(round_down(range.max));
        const double top = edge_past(lo, hi);
        return state{{make_edges(Spacing{}, bins_, lo, top), top == hi, options_.abs}};
    }

    /// Moves the finite values that are in no bin to the first: all those of a point, which
    /// therefore need not have been counted, and those below `log_start`.
    void finish(state& h, const value_range<T>& range) const {
        std::vector<std::uint64_t>& slots = h.slots;
        slots[1] = is_point(range) ? range.finite : slots[1] + (slots[0] - range.neg_inf);
        slots[0] = range.neg_inf;
        slots[h.rule().overflow_slot()] = range.pos_inf;
        slots[h.rule().nan_slot()] = range.nan;
        h.total = range.total();
    }

    /// `inputs` is a range of `stored_input`s, here and in `count`.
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

    /// Prepares and counts, but does not finish.
    template <class Backend, class Inputs>
    [[nodiscard]] state count(const Backend& exec, const Inputs& inputs,
                              const value_range<T>& range) const {
        state h = prepare(range);
        // The last input is the likeliest to be in cache still.
        for (auto input = inputs.rbegin(); input != inputs.rend() && !is_point(range); ++input) {
            count_slots(exec, input->memory.in_memory_order(), h.plan, h.slots);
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

    [[nodiscard]] bool is_point(const value_range<T>& range) const {
        return range.finite == 0 || range.min == range.max ||
               (is_logarithmic && !is_above(range.max, options_.log_start));
    }

    /// Also turns -0 into +0, since backends may differ in which zero they find.
    [[nodiscard]] double raised(double bound) const {
        return is_logarithmic ? std::max(bound, options_.log_start) : without_negative_zero(bound);
    }

    self_binning_options options_;
    std::size_t bins_;
};

}  // namespace detail

/// One histogram of all the tensors, over the range of their finite values. It reads them twice,
/// so a lazy expression is copied. Values added to the result later follow the plain bin rule.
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
