#pragma once

// How the dispatch backend passes gathers to its table. backend/kernels.hpp has the contracts.

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <assay/backend/dispatch/tag.hpp>
#include <assay/backend/scalar/gather.hpp>

namespace assay::detail {

template <class Index>
using gather_kernels_for = gather_kernels<table_t<Index>>;

/// Returns the same memory as elements of type U, which has the same size as T.
template <class U, class T, std::size_t rank>
array_view<U, rank> viewed_as(const array_view<T, rank>& x) {
    using untyped = std::conditional_t<std::is_const_v<T>, const void, void>;
    return {static_cast<U*>(static_cast<untyped*>(x.data)), x.shape, x.strides};
}

template <class Index>
range_validation validate_ranges(dispatch exec, const range_table<Index>& ranges,
                                 std::int64_t data_size) {
    return call_kernel(exec, &gather_kernels_for<Index>::validate_ranges,
                       viewed_as<const table_t<Index>>(ranges), data_size);
}

template <class Index, class Lengths>
void gather_flat(dispatch exec, const flat_plan<Index, Lengths>& plan) {
    call_kernel(exec, &gather_kernels_for<Index>::gather_flat,
                flat_plan<table_t<Index>, any_lengths>{
                    plan.data, viewed_as<const table_t<Index>>(plan.ranges), plan.values,
                    any_lengths{plan.lengths}, plan.total});
}

template <class Index>
void gather_padded_rows(dispatch exec, const padded_plan<Index>& plan) {
    call_kernel(exec, &gather_kernels_for<Index>::gather_padded_rows,
                padded_plan<table_t<Index>>{plan.data, viewed_as<const table_t<Index>>(plan.ranges),
                                            plan.values, viewed_as<table_t<Index>>(plan.lengths),
                                            plan.fill, plan.keep_last, plan.pad_left});
}

template <class Index, class Keys>
void gather_dense(dispatch exec, const dense_plan<Index, Keys>& plan) {
    const auto call = [&]<class Given>(auto kernel, Given keys) {
        call_kernel(exec, kernel,
                    dense_plan<table_t<Index>, Given>{plan.data,
                                                      viewed_as<const table_t<Index>>(plan.ranges),
                                                      keys, plan.features, plan.scratch});
    };
    if constexpr (std::same_as<Keys, no_keys>) {
        call(&gather_kernels_for<Index>::gather_dense, no_keys{});
    } else {
        call(&gather_kernels_for<Index>::gather_sorted, any_keys{plan.keys});
    }
}

}  // namespace assay::detail
