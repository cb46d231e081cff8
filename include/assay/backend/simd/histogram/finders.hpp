#pragma once

// Chooses the finder (see counting.hpp) for each kind of plan. Every overload of `finder_for`
// returns the fastest one that is exact for the plan.

#include <concepts>
#include <type_traits>

#include <assay/backend/simd/histogram/cell_finders.hpp>
#include <assay/backend/simd/histogram/counting.hpp>
#include <assay/backend/simd/histogram/even_finders.hpp>
#include <assay/backend/simd/histogram/locators.hpp>
#include <assay/rules/histogram/any_plan.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Whether few programs give long inputs of type T to this method of a `bin_plan`.
template <class T, class Method>
consteval bool is_rare_method() {
    if constexpr (std::same_as<T, float> || std::same_as<Method, exact_formula>) {
        return false;
    } else if constexpr (std::same_as<Method, linear_estimate>) {
        return sizeof(T) < 8;
    } else {
        return !std::same_as<Method, log_estimate> || std::integral<T>;
    }
}

template <class T, class Method>
any_finder slot_finder_for(const bin_rule& rule, const Method& method,
                           const cut_list<key_for<T>>& cuts) {
    return any_finder::of<T, slot_finder<T, Method>, is_rare_method<T, Method>()>(rule, method,
                                                                                  cuts);
}

/// An element type that has finders of its own.
template <class T>
concept found_directly = !float8_element<T>;

template <found_directly T, class Spacing>
any_finder finder_for(const bin_plan<widened_t<T>, Spacing>& plan) {
    any_finder finder;
    plan.method.visit(
        [&](const auto& method) { finder = slot_finder_for<T>(plan.rule, method, plan.cuts); });
    return finder;
}

template <found_directly T>
any_finder finder_for(const even_bins& bins) {
    if constexpr (is_exact_in_float<T>) {
        if (bins.has_float_edges) {
            return any_finder::of<T, float_edge_finder<T>>(bins);
        }
    }
    return any_finder::of<T, estimating_finder<T, even_bins>, !std::floating_point<T>>(bins);
}

template <found_directly T>
any_finder finder_for(const even_log_bins& bins) {
    return any_finder::of<T, estimating_finder<T, even_log_bins>, true>(bins);
}

template <found_directly T, class Spacing>
any_finder finder_for(const cell_rule<Spacing>& rule) {
    constexpr bool is_linear = std::same_as<Spacing, linear>;
    constexpr bool has_narrow = std::same_as<widened_t<T>, float>;
    if constexpr (has_narrow) {
        using narrow = std::conditional_t<is_linear, narrow_linear_indexer, narrow_log_indexer>;
        if (narrow::suits(rule.span)) {
            return any_finder::of<T, cell_finder<T, Spacing, narrow>>(rule);
        }
    }
    using wide = std::conditional_t<is_linear, wide_linear_indexer, wide_log_indexer>;
    constexpr bool is_rare = is_linear ? half_element<T> : !std::same_as<T, double>;
    return any_finder::of<T, cell_finder<T, Spacing, wide>, is_rare>(rule);
}

template <found_directly T>
[[gnu::flatten, gnu::noinline]] any_finder finder_for(const any_plan<key_for<T>>& plan) {
    any_finder finder;
    plan.visit([&](const auto& whole) { finder = finder_for<T>(whole); },
               [&](const auto&... parts) { finder = slot_finder_for<T>(parts...); });
    return finder;
}

/// Many 8-bit floats are counted by value, so their finder sees few, and can be that of floats.
template <float8_element T, class Plan>
any_finder finder_for(const Plan& plan) {
    return finder_for<float>(plan).after(convert_to_floats<own_t<T>>);
}

}  // namespace assay::detail::inline ASSAY_TARGET
