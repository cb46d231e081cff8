#pragma once

// How the dispatch backend passes points to its table. backend/kernels.hpp has the contract.

#include <array>
#include <span>

#include <assay/backend/dispatch/histogram.hpp>
#include <assay/rules/histogram/points.hpp>

namespace assay::detail {

template <class... T, class... Plans>
void add_points(dispatch exec, const point_target<>& to, const coordinates<T, Plans>&... axes) {
    const kernel_table& table = kernels_of(chosen_isa(exec.limit));
    [&](const typename histogram_kernels<table_t<T>>::plan&... plans) {
        const std::array all{any_coordinates{
            untyped_of(axes.values), &plans, axes.float_edges,
            static_cast<const histogram_kernels<table_t<T>>&>(table).find_cells}...};
        call_kernel(exec, &point_kernels::add_any_points, to,
                    std::span<const any_coordinates>{all});
    }(typename histogram_kernels<table_t<T>>::plan{*axes.plan}...);
}

}  // namespace assay::detail
