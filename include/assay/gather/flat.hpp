#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>

#include <assay/adapt/result.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/members.hpp>
#include <assay/gather/array_arguments.hpp>
#include <assay/gather/checks.hpp>
#include <assay/gather/result_rank.hpp>

namespace assay {

/// The result of `gather_ranges`. `data_rank` is the number of axes that the type of the data has.
/// It is `any_rank` for a type that does not say, such as an xt::xarray or an `assay::view`. On the
/// device, where a tensor's type has no rank, it is always 1.
template <detail::viewable T, whole_number Length, backend Backend, std::size_t data_rank = 1>
struct gathered {
    /// The rows of all ranges, end to end, in the order of the examples and then the features. The
    /// shape is (total, D...).
    result_tensor<T, Backend, data_rank> values;
    /// For each example, the sum of the lengths of its ranges.
    result_tensor<Length, Backend, 1> lengths;

    /// Moves a result with `any_rank` into one of a fixed rank. Throws `error` if the data had
    /// another.
    template <std::size_t fixed>
        requires(data_rank == any_rank && fixed != any_rank)
    operator gathered<T, Length, Backend, fixed>() && {
        return {detail::with_fixed_rank<fixed>(std::move(values)), std::move(lengths)};
    }

    /// Copies a result with `any_rank` into one of a fixed rank, and throws likewise.
    template <std::size_t fixed>
        requires(data_rank == any_rank && fixed != any_rank)
    operator gathered<T, Length, Backend, fixed>() const& {
        return gathered{*this};
    }
};

namespace detail {

/// Returns the sum of all lengths. Throws `error` if it does not fit a signed 64-bit integer, or if
/// the sum for one example does not fit the type Length.
template <class Length, backend Backend, class T, class Index>
std::uint64_t check_totals(const Backend& exec, const ragged<T, Index>& input) {
    constexpr auto most = static_cast<std::uint64_t>(std::numeric_limits<Length>::max());
    const std::uint64_t total = checked_size(input.call, input.total);
    if (total > most) {
        const long_example found = find_long_example(exec, *input.ranges, most);
        if (found.example != bad_range::none) {
            fail(input.call, ": example ", found.example, " has ",
                 counted(found.total, input.data.noun()),
                 " in all, which does not fit the type of lengths (at most ", most, ")");
        }
    }
    return total;
}

template <backend Backend, class T, class Index, class Values, class Lengths>
void write_flat(const Backend& exec, const ragged<T, Index>& input, std::uint64_t total,
                Values& values, Lengths& lengths) {
    check_side<Backend, Values, Lengths>();
    const extents& row_shape = input.data.row_shape();
    if (traits_t<Values>::shape(values).size() == 0 || row_shape_of(values, 1) != row_shape) {
        fail(input.call, ": values has the shape ", shape_text(shape_of(values)), ", but must be ",
             shape_text(input.shape_for({total})), ", or longer along its first axis");
    }
    const row_output<T, 1> rows{values, "values", input.data->row_size};
    const flat_plan<Index, array_view<stored_t<Lengths>, 1>> plan{
        *input.data, *input.ranges, *rows, array_output<1>(lengths, input.call, "lengths", "1-D"),
        total};
    if (plan.values.extent(0) < total) {
        fail(input.call, ": values is too small: it has room for ", plan.values.extent(0),
             ", but the ranges hold ", total);
    }
    if (plan.lengths.extent(0) < input.examples()) {
        fail(input.call, ": lengths is too small: it has room for ", plan.lengths.extent(0),
             ", but there are ", counted(input.examples(), "example"));
    }
    input.check_apart(rows.memory(), plan.lengths);
    gather_flat(exec, plan);
}

}  // namespace detail

/// Returns the number of rows that `gather_ranges` would give, which is the sum of the lengths.
/// Throws `error` if `ranges` has the wrong shape, if a length is negative, or if the sum
/// overflows. It has no data to check the starts against.
template <backend Backend, detail::index_tensor Ranges>
[[nodiscard]] std::uint64_t gathered_size(const Backend& exec, const Ranges& ranges) {
    constexpr std::string_view call = "gathered_size";
    const auto table = detail::take_ranges<Backend>(call, ranges);
    return detail::checked_size(call,
                                detail::check_ranges(exec, call, *table, detail::range::any_size));
}

/// Copies ranges of the rows of `data`, end to end, into a new tensor. `data` has the shape
/// (N, D...), so a row of 1-D data is one value. `ranges` has the shape (examples, features, 2),
/// and its last axis holds a start and a length. Ranges may overlap and come in any order. One of
/// length 0 is valid whatever its start.
///
/// Throws `error` if a shape is wrong, if a length is negative, if a range lies outside `data`, or
/// if an example's total length does not fit the element type of `ranges`.
template <backend Backend, detail::data_tensor Data, detail::index_tensor Ranges>
[[nodiscard]] gathered<element_t<Data>, element_t<Ranges>, Backend, detail::data_rank_for<Data>>
gather_ranges(const Backend& exec, const Data& data, const Ranges& ranges) {
    const detail::ragged_for<Data, Ranges> input{exec, "gather_ranges", data, ranges};
    const std::uint64_t total = detail::check_totals<element_t<Ranges>>(exec, input);
    constexpr std::size_t rank = detail::data_rank_for<Data>;
    gathered<element_t<Data>, element_t<Ranges>, Backend, rank> result{
        detail::make_result<element_t<Data>, rank>(exec, input.shape_for({total})),
        detail::make_result<element_t<Ranges>, 1>(exec, {input.examples()})};
    detail::write_flat(exec, input, total, result.values, result.lengths);
    return result;
}

/// Does what `gather_ranges` does, into the caller's `values` and 1-D `lengths`, and returns the
/// number of rows written. The outputs' first axes may be longer than needed, and `lengths` may
/// have any integer type that holds each example's total. Also throws `error` if an output is too
/// short, if the rows of `values` have another shape than those of `data`, or if an output overlaps
/// an input or the other output.
template <backend Backend, detail::data_tensor Data, detail::index_tensor Ranges,
          detail::output_of<element_t<Data>> Values, detail::integer_output Lengths>
std::uint64_t gather_ranges_into(const Backend& exec, Values&& values, Lengths&& lengths,
                                 const Data& data, const Ranges& ranges) {
    const detail::ragged_for<Data, Ranges> input{exec, "gather_ranges_into", data, ranges};
    const std::uint64_t total = detail::check_totals<element_t<Lengths>>(exec, input);
    detail::write_flat(exec, input, total, values, lengths);
    return total;
}

template <class T, class Length, class Backend, std::size_t data_rank>
struct detail::members_of<gathered<T, Length, Backend, data_rank>> {
    static constexpr std::string_view kind = "gathered";
    static void list(const gathered<T, Length, Backend, data_rank>& result, const auto& data,
                     const auto& other) {
        data(".values", result.values);
        other(".lengths", result.lengths);
    }
};

}  // namespace assay
