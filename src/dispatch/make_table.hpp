#pragma once

// Fills a `kernel_table` with the kernels of the simd backend. The file that includes this has
// chosen the instruction set, and has given xsimd's namespace and ASSAY_TARGET names of its own.

// GCC does not apply its target pragma to a friend function that is defined inside a class, as
// xsimd's operators are. They would then return their vectors in memory to callers that expect a
// register. Every friend in xsimd is such a function.
#if defined(ASSAY_FEATURES) && !defined(__clang__)
#define friend __attribute__((target(ASSAY_FEATURES))) friend
#include <xsimd/xsimd.hpp>
#undef friend
#endif

#include <assay/backend/dispatch/table.hpp>
#include <assay/backend/simd.hpp>

namespace assay::detail::inline ASSAY_TARGET {

// ASSAY_ENTRY(name) defines `name_entry::call`, which makes the tag from the number of threads and
// calls the simd backend's overload of `name`. The member of the table that it is assigned to
// decides its signature.
#define ASSAY_ENTRY(name)                                         \
    struct name##_entry {                                         \
        template <class Result, class... Arguments>               \
        static Result call(int threads, Arguments... arguments) { \
            return name(simd{threads}, arguments...);             \
        }                                                         \
    }

ASSAY_ENTRY(fill_samples);
ASSAY_ENTRY(count_slots);
ASSAY_ENTRY(count_slots_per_channel);
ASSAY_ENTRY(add_any_points);
ASSAY_ENTRY(find_value_range);
ASSAY_ENTRY(find_value_range_per_channel);
ASSAY_ENTRY(compute_statistics);
ASSAY_ENTRY(compute_statistics_per_channel);
ASSAY_ENTRY(compute_digest);
ASSAY_ENTRY(compute_statistics_and_digest);
ASSAY_ENTRY(find_nonfinite);
ASSAY_ENTRY(count_ordinals);
ASSAY_ENTRY(compute_differences);
ASSAY_ENTRY(compute_row_differences);
ASSAY_ENTRY(find_greatest_magnitude);
ASSAY_ENTRY(restore_values);
ASSAY_ENTRY(measure_formats);
ASSAY_ENTRY(validate_ranges);
ASSAY_ENTRY(gather_flat);
ASSAY_ENTRY(gather_padded_rows);
ASSAY_ENTRY(gather_dense);

#undef ASSAY_ENTRY

inline int granted(int threads) { return threads_granted(threads); }

constexpr void set_entries(thread_kernels& group) { group = {granted}; }

template <class Plan>
constexpr void set_entries(fill_kernels<Plan>& group) {
    group = {fill_samples_entry::call};
}

template <class T>
constexpr void set_entries(histogram_kernels<T>& group) {
    group = {count_slots_entry::call, count_slots_per_channel_entry::call,
             find_cells<T, typename histogram_kernels<T>::plan>};
}

constexpr void set_entries(point_kernels& group) { group = {add_any_points_entry::call}; }

template <class T>
constexpr void set_entries(summary_kernels<T>& group) {
    group = {find_value_range_entry::call,   find_value_range_per_channel_entry::call,
             compute_statistics_entry::call, compute_statistics_per_channel_entry::call,
             compute_digest_entry::call,     compute_statistics_and_digest_entry::call};
}

template <class T>
constexpr void set_entries(nonfinite_kernels<T>& group) {
    group = {find_nonfinite_entry::call};
}

template <class Bits>
constexpr void set_entries(quantile_kernels<Bits>& group) {
    group = {count_ordinals_entry::call};
}

constexpr void set_entries(comparison_kernels& group) {
    group = {compute_differences_entry::call, compute_row_differences_entry::call};
}

constexpr void set_entries(format_kernels& group) {
    group = {find_greatest_magnitude_entry::call, restore_values_entry::call,
             measure_formats_entry::call};
}

template <class Index>
constexpr void set_entries(gather_kernels<Index>& group) {
    group = {validate_ranges_entry::call, gather_flat_entry::call, gather_padded_rows_entry::call,
             gather_dense_entry::call, gather_dense_entry::call};
}

template <class... Groups>
constexpr void set_entries(kernel_groups<Groups...>& groups) {
    (set_entries(static_cast<Groups&>(groups)), ...);
}

/// Returns the table. It is made at compile time, so no code of this instruction set runs before
/// the processor has been asked.
constexpr kernel_table make_table() {
    kernel_table table{};
    set_entries(table);
    return table;
}

}  // namespace assay::detail::inline ASSAY_TARGET
