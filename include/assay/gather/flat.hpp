#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include <assay/adapt/result.hpp>
#include <assay/core/backend.hpp>
#include <assay/gather/array_arguments.hpp>
#include <assay/gather/checks.hpp>

namespace assay {

template <viewable T, whole_number Length, backend Backend>
struct gathered {
    /// All ranges, end to end.
    result_tensor<T, Backend, 1> values;
    /// The total of each example.
    result_tensor<Length, Backend, 1> lengths;
};

namespace detail {

/// The total, once it is known that each example's fits a Length.
template <class Length, backend Backend, class T, class Index>
std::uint64_t check_totals(const Backend& exec, const ragged<T, Index>& input) {
    constexpr auto most = static_cast<std::uint64_t>(std::numeric_limits<Length>::max());
    const std::uint64_t total = checked_size(input.call, input.total);
    if (total > most) {
        const long_example found = find_long_example(exec, *input.ranges, most);
        if (found.example != bad_range::none) {
            fail(input.call, ": example ", found.example, " has ", found.total,
                 " values in all, which does not fit the type of lengths (at most ", most, ")");
        }
    }
    return total;
}

template <backend Backend, class T, class Index, class Values, class Lengths>
void write_flat(const Backend& exec, const ragged<T, Index>& input, std::uint64_t total,
                Values& values, Lengths& lengths) {
    check_side<Backend, Values, Lengths>();
    const flat_plan<T, Index, stored_t<Lengths>> plan{
        *input.data, *input.ranges, array_output<1>(values, input.call, "values", "1-D"),
        array_output<1>(lengths, input.call, "lengths", "1-D"), total};
    if (plan.values.extent(0) < total) {
        fail(input.call, ": values is too small: it has room for ", plan.values.extent(0),
             ", but the ranges hold ", total);
    }
    if (plan.lengths.extent(0) < input.examples()) {
        fail(input.call, ": lengths is too small: it has room for ", plan.lengths.extent(0),
             ", but there are ", counted(input.examples(), "example"));
    }
    input.check_apart(plan.values, plan.lengths);
    gather_flat(exec, plan);
}

}  // namespace detail

/// The size of `gather_ranges(...).values`. With no data to look at, it checks only the lengths.
template <backend Backend, index_tensor Ranges>
[[nodiscard]] std::uint64_t gathered_size(const Backend& exec, const Ranges& ranges) {
    constexpr std::string_view call = "gathered_size";
    const auto table = detail::take_ranges<Backend>(call, ranges);
    return detail::checked_size(call,
                                detail::check_ranges(exec, call, *table, detail::range::any_size));
}

/// `ranges` is (examples, features, 2), and holds a start and a length in the 1-D `data`.
template <backend Backend, data_tensor Data, index_tensor Ranges>
[[nodiscard]] gathered<element_t<Data>, element_t<Ranges>, Backend> gather_ranges(
    const Backend& exec, const Data& data, const Ranges& ranges) {
    const detail::ragged_for<Data, Ranges> input{exec, "gather_ranges", data, ranges};
    const std::uint64_t total = detail::check_totals<element_t<Ranges>>(exec, input);
    gathered<element_t<Data>, element_t<Ranges>, Backend> result{
        detail::make_result<element_t<Data>, 1>(exec, {total}),
        detail::make_result<element_t<Ranges>, 1>(exec, {input.examples()})};
    detail::write_flat(exec, input, total, result.values, result.lengths);
    return result;
}

/// The same into the caller's memory, which may be longer than needed. Returns the number of
/// values.
template <backend Backend, data_tensor Data, index_tensor Ranges, output_of<element_t<Data>> Values,
          integer_output Lengths>
std::uint64_t gather_ranges_into(const Backend& exec, Values&& values, Lengths&& lengths,
                                 const Data& data, const Ranges& ranges) {
    const detail::ragged_for<Data, Ranges> input{exec, "gather_ranges_into", data, ranges};
    const std::uint64_t total = detail::check_totals<element_t<Lengths>>(exec, input);
    detail::write_flat(exec, input, total, values, lengths);
    return total;
}

}  // namespace assay
