#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <assay/core/built_once.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/input.hpp>
#include <assay/histogram/batch_facts.hpp>
#include <assay/histogram/checks.hpp>
#include <assay/histogram/value_facts.hpp>
#include <assay/rules/histogram/bin_plan.hpp>
#include <assay/rules/histogram/even_bins.hpp>
#include <assay/rules/histogram/even_log_bins.hpp>

namespace assay::detail {

/// The spacings whose bins can be counted from their bounds alone, before the edges are made.
template <class Spacing>
concept even_spacing = std::same_as<Spacing, linear> || std::same_as<Spacing, logarithmic>;

/// The type that describes such bins by their bounds.
template <class Spacing>
using outline_for =
    std::conditional_t<std::same_as<Spacing, logarithmic>, even_log_bins, even_bins>;

/// Everything that a `histogram` holds. The rest of the library works on this, and reaches it
/// through `state_of(histogram)`. `Number` is the element type, or float for a 16-bit float.
template <class Number, class Spacing>
class fixed_state {
public:
    using plan_type = bin_plan<Number, Spacing>;

    /// One count for each slot of the rule.
    std::vector<std::uint64_t> slots;
    /// The sum of the slots.
    std::uint64_t total = 0;
    /// They are exact for a histogram that found its own range, and `add` then keeps them so.
    value_facts facts;

    /// Makes an empty histogram. The edges are not checked, so they must be finite and in order.
    explicit fixed_state(bin_rule given)
        : slots(given.slot_count()),
          outline_{.bins = given.bins(), .include_high = given.include_high, .abs = given.abs},
          plan_{in_standard_mode([&] { return plan_type{std::move(given)}; })} {}

    /// Makes an empty histogram with an `even_spacing`, whose bounds must be valid. Its edges and
    /// its plan are made only once something needs them. Call it in the standard floating-point
    /// mode.
    explicit fixed_state(const outline_for<Spacing>& given)
        : slots(given.bins + 3), outline_{given} {
        outline_.template choose_method<Number>();
    }

    fixed_state(const fixed_state&) = default;
    fixed_state(fixed_state&&) noexcept = default;
    fixed_state& operator=(fixed_state&&) noexcept = default;
    ~fixed_state() = default;

    // NOLINTNEXTLINE(*-self-assignment): harmless here
    fixed_state& operator=(const fixed_state& other) {
        slots.reserve(other.slots.size());  // so that nothing can fail once the plan has changed
        plan_.assign(other.plan_, [&]() -> const plan_type& { return other.plan(); });
        slots = other.slots;
        total = other.total;
        facts = other.facts;
        outline_ = other.outline_;
        return *this;
    }

    /// A histogram that was moved from has no bins.
    [[nodiscard]] std::size_t bins() const { return slots.empty() ? 0 : outline_.bins; }
    [[nodiscard]] bool include_high() const { return outline_.include_high; }
    [[nodiscard]] bool abs() const { return outline_.abs; }

    /// Returns the bins if all their edges are floats at even steps, and otherwise null.
    [[nodiscard]] const even_bins* float_edges() const {
        if constexpr (std::same_as<Spacing, linear>) {
            return outline_.has_float_edges ? &outline_ : nullptr;
        }
        return nullptr;
    }

    /// Whether the plan of `other` serves this histogram too. It makes no plan to find out.
    [[nodiscard]] bool has_bins_of(const fixed_state& other) const {
        const auto key = [](const outline_for<Spacing>& x) {
            return std::tuple{x.bins, x.low, x.high, x.include_high, x.abs};
        };
        const bool has_bounds = outline_.low < outline_.high;
        return key(outline_) == key(other.outline_) && (has_bounds || rule() == other.rule());
    }

    [[nodiscard]] const plan_type& plan() const {
        return plan_.get([this] { return make_plan(); });
    }

    [[nodiscard]] const bin_rule& rule() const {
        static const bin_rule none;
        return slots.empty() ? none : plan().rule;
    }

    /// Counts the values of `x`. If it throws, nothing has changed.
    template <class Backend, class Stored>
    void add(const Backend& exec, const strided<Stored>& x) {
        const std::uint64_t new_total = checked_total(total, x.size());
        const strided<Stored> ordered = x.in_memory_order();
        const value_facts more = facts_with(exec, ordered, facts);
        count(exec, ordered, new_total, slots);
        facts = more;
        total = new_total;
    }

    /// Counts the values of a lazy tensor. Evaluating it may throw halfway, so it is counted in
    /// temporary slots, which are added at the end.
    template <class Backend, lazy_tensor X>
    void add_lazy(const Backend& exec, const X& x) {
        const std::uint64_t new_total = checked_total(total, size_of(x));
        std::vector<std::uint64_t> more(slots.size());
        value_facts all = facts;
        for_each_piece(x, [&](const auto& piece, std::uint64_t) {
            all = facts_with(exec, piece, all);
            count(exec, piece, new_total, more);
            return true;
        });
        add_counts(slots, more);
        total = new_total;
        facts = all;
    }

    /// Adds the counts of `x` to `into`. `expected` is the number of values that the histogram will
    /// then hold, which decides whether it is worth making the plan.
    template <class Backend, class Stored>
    void count(const Backend& exec, const strided<Stored>& x, std::uint64_t expected,
               std::span<std::uint64_t> into) const {
        in_standard_mode([&] {
            if constexpr (takes_even_bins<Backend> && even_spacing<Spacing>) {
                if (float_edges() != nullptr ||
                    (outline_.has_estimate && plan_.get_if_built() == nullptr &&
                     expected <= most_without_plan * (bins() + plan_setup))) {
                    count_slots(exec, x, outline_, into);
                    return;
                }
            }
            count_slots(exec, x, plan(), into);
        });
    }

private:
    /// The plan is made once there are more than about this many values for each bin. Without it,
    /// a value that lies on an edge costs about as much as making the plan does for one bin.
    static constexpr std::uint64_t most_without_plan = 4;
    /// Besides its time for each bin, making a plan takes as long as about this many bins do.
    static constexpr std::uint64_t plan_setup = std::same_as<Spacing, logarithmic> ? 96 : 32;

    /// Returns `known` with the values of `x`. That takes a pass if the facts are exact, and under
    /// `abs` until a value is negative.
    template <class Backend, class Stored>
    [[nodiscard]] value_facts facts_with(const Backend& exec, const strided<Stored>& x,
                                         value_facts known) const {
        if (known.is_exact || (abs() && !known.has_negatives)) {
            in_standard_mode([&] { known += facts_of(exec, x, known.is_exact); });
        }
        return known;
    }

    [[nodiscard, gnu::noinline]] plan_type make_plan() const {
        using even = std::conditional_t<even_spacing<Spacing>, Spacing, linear>;
        return in_standard_mode([this] {
            return plan_type{{make_edges(even{}, outline_.bins, outline_.low, outline_.high),
                              include_high(), abs()}};
        });
    }

    /// The number of bins and the options. It has the bounds too if the plan is made on demand.
    outline_for<Spacing> outline_;
    built_once<plan_type> plan_;
};

/// Returns an empty state for a histogram or an axis of type H. Its kernels trust the edges to fit
/// the spacing, so this throws `error` if they do not, as may happen if they come from a file.
template <class H, class Spacing = typename H::spacing_type>
fixed_state<widened_t<typename H::value_type>, Spacing> empty_state_for(const bin_rule& rule) {
    if constexpr (std::same_as<Spacing, logarithmic>) {
        in_standard_mode([&edges = rule.edges, bins = rule.bins()] {
            if (bins > 0 && edges.front() != edges.back() &&
                (edges.front() <= 0 ||
                 edges != make_edges(Spacing{}, bins, edges.front(), edges.back()))) {
                fail("its edges are not logarithmic");
            }
        });
    }
    return fixed_state<widened_t<typename H::value_type>, Spacing>{rule};
}

/// Adds the counts of `more` to `sum`. Throws `error` unless they have the same fixed bins.
template <class State>
void merge_fixed(State& sum, const State& more) {
    in_standard_mode([&] { check_same_rule(sum.rule(), more.rule()); });
    const std::uint64_t both = checked_total(sum.total, more.total);
    if (sum.total == 0 && more.total > 0) {
        sum.facts = more.facts;
    } else if (more.total > 0) {
        in_standard_mode([&] { sum.facts += more.facts; });
    }
    sum.total = both;
    add_counts(sum.slots, more.slots);
}

}  // namespace assay::detail
