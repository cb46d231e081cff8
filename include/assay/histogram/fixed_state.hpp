#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <assay/core/float_mode.hpp>
#include <assay/core/input.hpp>
#include <assay/histogram/checks.hpp>
#include <assay/rules/histogram/bin_plan.hpp>

namespace assay::detail {

/// Everything that a `histogram` holds. The rest of the library works on this, and reaches it
/// through `state_of(histogram)`. `Number` is the element type, or float for a 16-bit float.
template <class Number, class Spacing>
struct fixed_state {
    bin_plan<Number, Spacing> plan;
    /// One count for each slot of the rule.
    std::vector<std::uint64_t> slots;
    /// The sum of the slots.
    std::uint64_t total = 0;

    /// Makes an empty histogram. The edges are not checked, so they must be finite and in order.
    explicit fixed_state(bin_rule given)
        : plan{in_standard_mode([&] { return bin_plan<Number, Spacing>{std::move(given)}; })},
          slots(plan.rule.slot_count()) {}

    [[nodiscard]] const bin_rule& rule() const { return plan.rule; }

    /// Counts the values of `x`. If it throws, nothing has changed.
    template <class Backend, class Stored>
    void add(const Backend& exec, const strided<Stored>& x) {
        const std::uint64_t new_total = checked_total(total, x.size());
        in_standard_mode([&] { count_slots(exec, x.in_memory_order(), plan, slots); });
        total = new_total;
    }

    /// Counts the values of a lazy tensor. Evaluating it may throw halfway, so it is counted in
    /// temporary slots, which are added at the end.
    template <class Backend, lazy_tensor X>
    void add_lazy(const Backend& exec, const X& x) {
        const std::uint64_t new_total = checked_total(total, size_of(x));
        std::vector<std::uint64_t> more(slots.size());
        for_each_piece(x, [&](const auto& piece, std::uint64_t) {
            in_standard_mode([&] { count_slots(exec, piece, plan, more); });
            return true;
        });
        add_counts(slots, more);
        total = new_total;
    }
};

}  // namespace assay::detail
