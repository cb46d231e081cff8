#pragma once

// How the dispatch backend passes a fill to its table. backend/kernels.hpp has the contract.

#include <bit>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include <assay/backend/dispatch/tag.hpp>

namespace assay::detail {

/// The draw or the plan in the table that gives the same bits as `Own`, and has the same members.
template <class Own>
struct table_form : std::type_identity<Own> {};
template <class T>
struct table_form<half_draw<T>> : std::type_identity<half_draw<table_t<T>>> {};
template <class T, class Wide>
struct table_form<half_normal_draw<T, Wide>>
    : std::type_identity<half_normal_draw<table_t<T>, Wide>> {};
template <class T, class Bits>
struct table_form<integer_draw<T, Bits>>
    : std::type_identity<integer_draw<unsigned_of_size<sizeof(T)>, Bits>> {};
template <class T>
struct table_form<bernoulli_draw<T>>
    : std::type_identity<bernoulli_draw<unsigned_of_size<sizeof(T)>>> {};
template <class Draw>
struct table_form<fill_plan<Draw>>
    : std::type_identity<fill_plan<typename table_form<Draw>::type>> {};
template <class T>
struct table_form<permutation_plan<T>>
    : std::type_identity<permutation_plan<unsigned_of_size<sizeof(T)>>> {};

template <class T, class Plan>
void fill_samples(dispatch exec, const strided_output<T>& out, std::uint64_t first,
                  const Plan& plan) {
    using table_plan = typename table_form<Plan>::type;
    if constexpr (std::same_as<table_plan, Plan>) {
        call_kernel(exec, &fill_kernels<Plan>::fill_samples, out, first, plan);
    } else {
        using U = typename table_plan::value_type;
        strided_output<U> same{static_cast<U*>(static_cast<void*>(out.data)), 0};
        same.layout = out.layout.template as<U>();
        fill_samples(exec, same, first, std::bit_cast<table_plan>(plan));
    }
}

}  // namespace assay::detail
