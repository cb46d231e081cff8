#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include <assay/adapt/result.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/members.hpp>
#include <assay/gather/array_arguments.hpp>
#include <assay/gather/checks.hpp>
#include <assay/gather/result_rank.hpp>

namespace assay {

/// The options of `gather_padded` and `gather_padded_into`.
template <detail::viewable T>
struct padding {
    /// The number of rows that every range is padded or cut to, which may be 0. Leaving it out is
    /// an error.
    integer<std::int64_t> width = integer<std::int64_t>{detail::required_option{}};
    /// The value of every element in the rows that are added to a range shorter than `width`.
    T fill{};
    /// If true, a range longer than `width` keeps its last rows. By default it keeps its first.
    bool keep_last = false;
    /// If true, the fill comes before a short range. By default it comes after.
    bool pad_left = false;
};

/// The result of `gather_padded`. `data_rank` is as for `gathered`.
template <detail::viewable T, whole_number Length, backend Backend, std::size_t data_rank = 1>
struct padded_ranges {
    /// The rows, with the shape (examples, features, width, D...).
    result_tensor<T, Backend, detail::rank_plus(data_rank, 2)> values;
    /// The length of each range as given, which may exceed the width. The shape is (examples,
    /// features).
    result_tensor<Length, Backend, 2> lengths;

    /// Moves a result with `any_rank` into one of a fixed rank. Throws `error` if the data had
    /// another.
    template <std::size_t fixed>
        requires(data_rank == any_rank && fixed != any_rank)
    operator padded_ranges<T, Length, Backend, fixed>() && {
        return {detail::with_fixed_rank<fixed + 2>(std::move(values)), std::move(lengths)};
    }

    /// Copies a result with `any_rank` into one of a fixed rank, and throws likewise.
    template <std::size_t fixed>
        requires(data_rank == any_rank && fixed != any_rank)
    operator padded_ranges<T, Length, Backend, fixed>() const& {
        return padded_ranges{*this};
    }
};

namespace detail {

template <backend Backend, class T, class Index, class Values, class Lengths>
void write_padded(const Backend& exec, const ragged<T, Index>& input,
                  const padding<plain_t<T>>& options, Values& values, Lengths& lengths) {
    const std::int64_t width = options.width.within(input.call, "width", 0);
    check_side<Backend, Values, Lengths>();
    check_shape(values, input.call, "values",
                input.shape_for({input.examples(), input.features(), width}));
    check_shape(lengths, input.call, "lengths", {input.examples(), input.features()});
    const row_output<T, 3> rows{values, "values", input.data->row_size};
    const padded_plan<Index> plan{
        *input.data,
        *input.ranges,
        *rows,
        array_output<2>(lengths, input.call, "lengths", "2-D"),
        static_cast<const std::byte*>(static_cast<const void*>(std::addressof(options.fill))),
        options.keep_last,
        options.pad_left};
    input.check_apart(rows.memory(), plan.lengths);
    gather_padded_rows(exec, plan);
}

}  // namespace detail

/// Copies each range, and pads or truncates it to `options.width` rows.
/// `data` and `ranges` are as for `gather_ranges`. Throws `error` if a shape or a range is invalid,
/// or if the width is negative or left out.
template <backend Backend, detail::data_tensor Data, detail::index_tensor Ranges>
[[nodiscard]] padded_ranges<element_t<Data>, element_t<Ranges>, Backend,
                            detail::data_rank_for<Data>>
gather_padded(const Backend& exec, const Data& data, const Ranges& ranges,
              const padding<element_t<Data>>& options) {
    const detail::ragged_for<Data, Ranges> input{exec, "gather_padded", data, ranges};
    const std::int64_t width = options.width.within(input.call, "width", 0);
    constexpr std::size_t rank = detail::data_rank_for<Data>;
    padded_ranges<element_t<Data>, element_t<Ranges>, Backend, rank> result{
        detail::make_result<element_t<Data>, detail::rank_plus(rank, 2)>(
            exec, input.shape_for({input.examples(), input.features(), width})),
        detail::make_result<element_t<Ranges>, 2>(exec, {input.examples(), input.features()})};
    detail::write_padded(exec, input, options, result.values, result.lengths);
    return result;
}

/// Does what `gather_padded` does, into the caller's `values` and `lengths`. Also throws `error` if
/// they do not have exactly the shapes given in `padded_ranges`, or if one overlaps an input or the
/// other.
template <backend Backend, detail::data_tensor Data, detail::index_tensor Ranges,
          detail::output_of<element_t<Data>> Values, detail::output_of<element_t<Ranges>> Lengths>
void gather_padded_into(const Backend& exec, Values&& values, Lengths&& lengths, const Data& data,
                        const Ranges& ranges, const padding<element_t<Data>>& options) {
    const detail::ragged_for<Data, Ranges> input{exec, "gather_padded_into", data, ranges};
    detail::write_padded(exec, input, options, values, lengths);
}

template <class T, class Length, class Backend, std::size_t data_rank>
struct detail::members_of<padded_ranges<T, Length, Backend, data_rank>> {
    static constexpr std::string_view kind = "padded_ranges";
    static void list(const padded_ranges<T, Length, Backend, data_rank>& result, const auto& data,
                     const auto& other) {
        data(".values", result.values);
        other(".lengths", result.lengths);
    }
};

}  // namespace assay
