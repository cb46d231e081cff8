#pragma once

// The kernels of one instruction set, as function pointers. Each file in src/dispatch/ fills one
// table with the kernels of the simd backend, compiled for its instruction set.
//
// A table has kernels for one type of each kind, such as std::int64_t but not `long long`. The
// overloads beside this file convert their arguments to those types. Every kernel takes the number
// of threads first, and has the contract of its namesake in backend/kernels.hpp.

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include <assay/core/channels.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/untyped.hpp>
#include <assay/core/writable.hpp>
#include <assay/rules/formats/format_rule.hpp>
#include <assay/rules/gather/any_keys.hpp>
#include <assay/rules/gather/any_lengths.hpp>
#include <assay/rules/histogram/any_plan.hpp>
#include <assay/rules/histogram/channel_counts.hpp>
#include <assay/rules/histogram/points.hpp>
#include <assay/rules/sample/draws.hpp>
#include <assay/rules/sample/fill_plan.hpp>
#include <assay/rules/sample/normal_draws.hpp>
#include <assay/rules/sample/permutation.hpp>
#include <assay/rules/summary/brackets.hpp>
#include <assay/rules/summary/row_differences.hpp>
#include <assay/rules/summary/statistics.hpp>

namespace assay::detail {

template <class T>
struct table_type : std::type_identity<own_t<T>> {};
template <whole_number T>
struct table_type<T>
    : std::conditional<std::is_signed_v<T>, std::make_signed_t<unsigned_of_size<sizeof(T)>>,
                       unsigned_of_size<sizeof(T)>> {};

/// The element type in the table that has the same values and bits as T.
template <class T>
using table_t = typename table_type<T>::type;

/// Returns `x` with elements of type `table_t<T>`. That is a reference to `x` if it has that type.
template <class T>
decltype(auto) for_table(const strided<T>& x) {
    if constexpr (std::same_as<T, table_t<T>>) {
        return x;
    } else {
        return x.template as<table_t<T>>();
    }
}

template <class T>
channels<table_t<T>> for_table(const channels<T>& x) {
    return {for_table(x.first), x.count, x.stride};
}

template <class Plan>
struct fill_kernels {
    void (*fill_samples)(int, const strided_output<typename Plan::value_type>&, std::uint64_t,
                         const Plan&);
};

template <class T>
struct histogram_kernels {
    using plan = any_plan<key_for<T>>;

    void (*count_slots)(int, const strided<T>&, const plan&, std::span<std::uint64_t>);
    void (*count_slots_per_channel)(int, const channels<T>&,
                                    const std::vector<channel_counts<plan>>&);
    /// Finds the cells of coordinates of this type, for `add_any_points` to call. Unlike a kernel
    /// it takes no number of threads, and its first argument points to a `plan`.
    any_coordinates::cell_finder find_cells;
};

struct point_kernels {
    /// Does what `add_points` does.
    void (*add_any_points)(int, const point_target<>&, std::span<const any_coordinates>);
};

template <class T>
struct summary_kernels {
    value_range<T> (*find_value_range)(int, const strided<T>&, range_filter);
    std::vector<value_range<T>> (*find_value_range_per_channel)(int, const channels<T>&,
                                                                range_filter);
    statistics<T> (*compute_statistics)(int, const strided<T>&);
    std::vector<statistics<T>> (*compute_statistics_per_channel)(int, const channels<T>&);
    std::uint64_t (*compute_digest)(int, const strided<T>&, std::uint64_t, const position_map&);
    statistics_and_digest<T> (*compute_statistics_and_digest)(int, const strided<T>&);
};

template <class T>
struct nonfinite_kernels {
    std::optional<std::uint64_t> (*find_nonfinite)(int, const strided<T>&);
};

template <class Bits>
struct quantile_kernels {
    void (*count_ordinals)(int, const strided<Bits>&, const ordinal_pass<ordinal_t<Bits>>&);
};

struct comparison_kernels {
    differences (*compute_differences)(int, const untyped<>&, const untyped<>&);
    differences_by_row (*compute_row_differences)(int, const untyped<>&, const untyped<>&,
                                                  const row_rule&);
};

struct format_kernels {
    float (*find_greatest_magnitude)(int, const untyped<>&);
    void (*restore_values)(int, const untyped_output<>&, const untyped<>&, const format_rule&);
    std::vector<format_sums> (*measure_formats)(int, const untyped<>&,
                                                const std::span<const format_rule>&);
};

template <class Index>
struct gather_kernels {
    range_validation (*validate_ranges)(int, const range_table<Index>&, std::int64_t);
    void (*gather_flat)(int, const flat_plan<Index, any_lengths>&);
    void (*gather_padded_rows)(int, const padded_plan<Index>&);
    void (*gather_dense)(int, const dense_plan<Index, no_keys>&);
    void (*gather_sorted)(int, const dense_plan<Index, any_keys>&);
};

struct thread_kernels {
    /// Returns the number of threads that a request gets, which depends on whether the table was
    /// compiled with OpenMP.
    int (*threads_granted)(int);
};

/// A struct that has the members of all these groups of kernels.
template <class... Groups>
struct kernel_groups : Groups... {};

template <template <class> class Group>
using for_every_element =
    kernel_groups<Group<bool>, Group<std::int8_t>, Group<std::int16_t>, Group<std::int32_t>,
                  Group<std::int64_t>, Group<std::uint8_t>, Group<std::uint16_t>,
                  Group<std::uint32_t>, Group<std::uint64_t>, Group<float8_e4m3>,
                  Group<float8_e5m2>, Group<float16>, Group<bfloat16>, Group<float>, Group<double>>;

template <class... Draws>
using for_draws = kernel_groups<fill_kernels<fill_plan<Draws>>...>;

/// These are written as unsigned integers, since they have the same bits in any type of that size.
template <class T>
using bit_fills = kernel_groups<for_draws<integer_draw<T, std::uint32_t>, bernoulli_draw<T>>,
                                fill_kernels<permutation_plan<T>>>;

template <class T>
using real_fills = for_draws<real_draw<T>, normal_draw<T>, near_bound_draw<T>>;

template <class T>
using half_fills = for_draws<half_draw<T>, half_normal_draw<T, normal_draw<float>>,
                             half_normal_draw<T, near_bound_draw<float>>>;

using sample_kernels =
    kernel_groups<real_fills<float>, real_fills<double>, half_fills<float16>, half_fills<bfloat16>,
                  bit_fills<std::uint8_t>, bit_fills<std::uint16_t>, bit_fills<std::uint32_t>,
                  bit_fills<std::uint64_t>, for_draws<integer_draw<std::uint64_t, std::uint64_t>>>;

using kernel_table =
    kernel_groups<thread_kernels, comparison_kernels, format_kernels, point_kernels, sample_kernels,
                  for_every_element<histogram_kernels>, for_every_element<summary_kernels>,
                  nonfinite_kernels<float8_e4m3>, nonfinite_kernels<float8_e5m2>,
                  nonfinite_kernels<float16>, nonfinite_kernels<bfloat16>, nonfinite_kernels<float>,
                  nonfinite_kernels<double>, quantile_kernels<std::uint8_t>,
                  quantile_kernels<std::uint16_t>, quantile_kernels<std::uint32_t>,
                  quantile_kernels<std::uint64_t>, gather_kernels<std::int32_t>,
                  gather_kernels<std::int64_t>>;

// If the linker cannot find these, link the CMake target assay::dispatch, or compile the files in
// share/assay/dispatch/.
extern const kernel_table baseline_kernels;
#ifdef __x86_64__
extern const kernel_table avx2_kernels;
extern const kernel_table avx512_kernels;
#endif

}  // namespace assay::detail
