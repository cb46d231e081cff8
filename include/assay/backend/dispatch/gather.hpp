#pragma once

// How the dispatch backend passes gathers to its table. backend/kernels.hpp has the contracts.
//
// The table has kernels for elements of 1, 2, 4 and 8 bytes, which covers every number. A struct of
// any other size cannot be foreseen, so its gather is compiled in the file that calls it, with that
// file's instruction set.

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <assay/backend/dispatch/tag.hpp>
#include <assay/backend/scalar/gather.hpp>

#ifndef __CUDACC__
#include <assay/backend/simd.hpp>
#endif

namespace assay::detail {

template <class T>
concept has_table_size = sizeof(T) <= 8 && std::has_single_bit(sizeof(T));

template <class T, class Index>
using gather_kernels_for = gather_kernels<element_bytes<sizeof(T)>, table_t<Index>>;

/// Returns the same memory as elements of type U, which has the same size as T.
template <class U, class T, std::size_t rank>
array_view<U, rank> viewed_as(const array_view<T, rank>& x) {
    using untyped = std::conditional_t<std::is_const_v<T>, const void, void>;
    return {static_cast<U*>(static_cast<untyped*>(x.data)), x.shape, x.strides};
}

#ifdef __CUDACC__
/// The backend for elements of another size. nvcc cannot compile `simd`.
#define ASSAY_OWN_BACKEND(exec) \
    scalar {}
#else
#define ASSAY_OWN_BACKEND(exec) \
    simd { (exec).threads }
#endif

template <class Index>
range_validation validate_ranges(dispatch exec, const range_table<Index>& ranges,
                                 std::int64_t data_size) {
    return call_kernel(exec, &range_kernels<table_t<Index>>::validate_ranges,
                       viewed_as<const table_t<Index>>(ranges), data_size);
}

// Like `simd`, the next four kernels use the scalar loops.

template <class Index>
long_example find_long_example(dispatch /*exec*/, const range_table<Index>& ranges,
                               std::uint64_t limit) {
    return find_long_example(scalar{}, ranges, limit);
}

template <class Index>
bad_range find_mismatch(dispatch /*exec*/, const range_table<Index>& ranges, std::uint64_t feature,
                        std::int64_t length) {
    return find_mismatch(scalar{}, ranges, feature, length);
}

template <class Index>
bad_range ranges_between(dispatch /*exec*/, const array_view<const Index, 1>& offsets,
                         Index* ranges) {
    return ranges_between(scalar{}, offsets, ranges);
}

template <class Index>
bad_range ranges_end_to_end(dispatch /*exec*/, const array_view<const Index, 2>& lengths,
                            Index* ranges) {
    return ranges_end_to_end(scalar{}, lengths, ranges);
}

template <class T, class Index, class Length>
void gather_flat([[maybe_unused]] dispatch exec, const flat_plan<T, Index, Length>& plan) {
    if constexpr (has_table_size<T>) {
        using U = element_bytes<sizeof(T)>;
        call_kernel(exec, &gather_kernels_for<T, Index>::gather_flat,
                    any_length_plan<U, table_t<Index>>{
                        viewed_as<const U>(plan.data), viewed_as<const table_t<Index>>(plan.ranges),
                        viewed_as<U>(plan.values), any_lengths{plan.lengths}, plan.total});
    } else {
        gather_flat(ASSAY_OWN_BACKEND(exec), plan);
    }
}

template <class T, class Index>
void gather_padded_rows([[maybe_unused]] dispatch exec, const padded_plan<T, Index>& plan) {
    if constexpr (has_table_size<T>) {
        using U = element_bytes<sizeof(T)>;
        call_kernel(exec, &gather_kernels_for<T, Index>::gather_padded_rows,
                    padded_plan<U, table_t<Index>>{
                        viewed_as<const U>(plan.data), viewed_as<const table_t<Index>>(plan.ranges),
                        viewed_as<U>(plan.values), viewed_as<table_t<Index>>(plan.lengths),
                        std::bit_cast<U>(plan.fill), plan.keep_last});
    } else {
        gather_padded_rows(ASSAY_OWN_BACKEND(exec), plan);
    }
}

template <class T, class Index, class Keys>
void gather_dense([[maybe_unused]] dispatch exec, const dense_plan<T, Index, Keys>& plan) {
    if constexpr (has_table_size<T>) {
        using U = element_bytes<sizeof(T)>;
        using kernels = gather_kernels_for<T, Index>;
        const auto call = [&]<class Given>(auto kernel, Given keys) {
            call_kernel(
                exec, kernel,
                dense_plan<U, table_t<Index>, Given>{viewed_as<const U>(plan.data),
                                                     viewed_as<const table_t<Index>>(plan.ranges),
                                                     keys, plan.features, plan.scratch});
        };
        if constexpr (std::same_as<Keys, no_keys>) {
            call(&kernels::gather_dense, no_keys{});
        } else {
            call(&kernels::gather_sorted, any_keys{plan.keys});
        }
    } else {
        gather_dense(ASSAY_OWN_BACKEND(exec), plan);
    }
}

}  // namespace assay::detail

#undef ASSAY_OWN_BACKEND
