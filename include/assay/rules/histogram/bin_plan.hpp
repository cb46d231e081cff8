#pragma once

// Chooses how the fast backends find the slots of a histogram with fixed edges.
//
// Each overload of `choose_method` returns the fastest method that is exact for the given edges.
// Its return type lists only the methods that the spacing can use, so no other kernel is compiled.

#include <concepts>
#include <type_traits>
#include <utility>

#include <assay/core/element.hpp>
#include <assay/rules/histogram/bin_rule.hpp>
#include <assay/rules/histogram/cuts.hpp>
#include <assay/rules/histogram/fine_log_plan.hpp>
#include <assay/rules/histogram/linear_plan.hpp>
#include <assay/rules/histogram/log_plan.hpp>
#include <assay/rules/histogram/method_choice.hpp>
#include <assay/rules/histogram/search_plan.hpp>
#include <assay/rules/histogram/spacing.hpp>

namespace assay::detail {

/// The methods for linear bins. Doubles cannot use `exact_formula`, because some of them lie closer
/// to an edge than the formula's rounding error.
template <class Key>
using linear_method =
    std::conditional_t<std::same_as<Key, double>, method_choice<linear_estimate, search_table>,
                       method_choice<exact_formula, linear_estimate, search_table>>;

template <class Key>
linear_method<Key> choose_method(std::type_identity<linear> /*spacing*/, const bin_rule& rule,
                                 const cut_list<Key>& cuts) {
    if constexpr (!std::same_as<Key, double>) {
        if (const auto formula = exact_formula::fit(rule, cuts)) {
            return *formula;
        }
    }
    if (const auto estimate = linear_estimate::fit(rule, cuts)) {
        return *estimate;
    }
    return search_table::fit(rule, cuts);
}

template <class Key>
method_choice<log_estimate, fine_log_estimate, search_table> choose_method(
    std::type_identity<logarithmic> /*spacing*/, const bin_rule& rule, const cut_list<Key>& cuts) {
    const auto estimate = log_estimate::fit<Key>(rule);
    // Values near an edge need a slow comparison with its cut. If 1 in 32 or more do, the
    // double-precision estimate is faster.
    if (estimate && estimate->format.margin < estimate->format.one() / 32) {
        return *estimate;
    }
    if (const auto fine =
            fine_log_estimate::fit(rule.bins(), rule.edges.front(), rule.edges.back())) {
        return *fine;
    }
    if (estimate) {
        return *estimate;
    }
    return search_table::fit(rule, cuts);
}

template <class Spacing, class Key>
method_choice<search_table> choose_method(std::type_identity<Spacing> /*spacing*/,
                                          const bin_rule& rule, const cut_list<Key>& cuts) {
    return search_table::fit(rule, cuts);
}

/// A bin rule, with the cuts and the method by which kernels apply it to elements of type T.
template <element T, spacing Spacing>
struct bin_plan {
    bin_rule rule;
    cut_list<key_for<T>> cuts;
    decltype(choose_method(std::type_identity<Spacing>{}, rule, cuts)) method;

    explicit bin_plan(bin_rule given)
        : rule{std::move(given)},
          cuts{rule, keys_are_flipped<T>(rule.abs)},
          method{choose_method(std::type_identity<Spacing>{}, rule, cuts)} {}

    [[nodiscard]] std::size_t bins() const { return rule.bins(); }
    [[nodiscard]] std::size_t slot_of(const element auto& x) const { return rule.slot_of(x); }
};

}  // namespace assay::detail
