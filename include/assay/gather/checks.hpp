#pragma once

// The concepts and the checks for the arguments that all gathers share.

#include <concepts>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include <assay/core/backend.hpp>
#include <assay/core/error.hpp>
#include <assay/core/integer.hpp>
#include <assay/gather/array_arguments.hpp>
#include <assay/gather/row_arguments.hpp>
#include <assay/rules/gather/plans.hpp>

namespace assay::detail {

/// A tensor that can be the data of a gather. Its elements may have any trivially copyable type.
template <class X>
concept data_tensor = tensor<X> && viewable<element_t<X>>;

/// A tensor that can hold starts, lengths or offsets. Its elements are signed integers of 32 or 64
/// bits.
template <class X>
concept index_tensor = tensor<X> && std::signed_integral<element_t<X>> &&
                       (sizeof(element_t<X>) == 4 || sizeof(element_t<X>) == 8);

/// A tensor of any integer type other than `bool`, such as the sort keys of a dense gather.
template <class X>
concept integer_tensor = tensor<X> && whole_number<element_t<X>>;

/// A tensor that a gather can write elements of type T into. It may have any strides, but it must
/// refer to memory, and cannot be a lazy expression.
template <class X, class T>
concept output_of = detail::writable_memory<X> && std::same_as<element_t<X>, T>;

/// A tensor that a gather can write integers into. It is like `output_of`, for any integer type.
template <class X>
concept integer_output = detail::writable_memory<X> && integer_tensor<X>;

template <backend Backend, index_tensor Ranges>
array_input<stored_t<Ranges>, 3> take_ranges(std::string_view call, const Ranges& ranges) {
    check_side<Backend, Ranges>();
    constexpr std::string_view form = "(examples, features, 2)";
    if (const extents shape = shape_of(ranges); shape.size() == 3 && shape[2] != 2) {
        fail(call, ": ranges has the shape ", shape_text(shape), ", but must be ", form);
    }
    return {ranges, call, "ranges", form};
}

/// Returns the text that names the range with this row-major number, as in "example 3, feature 1".
inline std::string place_text(std::uint64_t number, std::uint64_t features) {
    return joined("example ", number / features, ", feature ", number % features);
}

/// Returns the sum of the lengths, or throws `error` for the first invalid range. If `data_size` is
/// `range::any_size`, only the lengths are checked. `noun` is what the message calls a row.
template <backend Backend, class Index>
uint128 check_ranges(const Backend& exec, std::string_view call, const range_table<Index>& ranges,
                     std::int64_t data_size, std::string_view noun = "value") {
    const range_validation validation = validate_ranges(exec, ranges, data_size);
    if (const bad_range& fault = validation.first_bad; fault.number != bad_range::none) {
        const bool sized = data_size != range::any_size;
        fail(call, ": ", place_text(fault.number, ranges.extent(1)), " has the range (start ",
             fault.given.start, ", length ", fault.given.length, "), ",
             fault.given.length < 0 ? "whose length is negative" : "which is outside the data",
             sized ? joined("; data has ", counted(static_cast<std::uint64_t>(data_size), noun))
                   : "");
    }
    return validation.total;
}

inline std::uint64_t checked_size(std::string_view call, uint128 total) {
    if (total > std::numeric_limits<std::int64_t>::max()) {
        fail(call, ": the lengths add up to more than 2^63 - 1, which does not fit a size");
    }
    return static_cast<std::uint64_t>(total);
}

/// The inputs of a gather: the data, its ranges and the sum of their lengths. The constructor
/// throws `error` unless the shapes are right and every range is valid.
template <class T, class Index>
struct ragged {
    std::string_view call;
    row_input<T> data;
    array_input<Index, 3> ranges;
    uint128 total;

    template <backend Backend, data_tensor Data, index_tensor Ranges>
    ragged(const Backend& exec, std::string_view name, const Data& given_data,
           const Ranges& given_ranges)
        : call{name},
          data{given_data, call},
          ranges{take_ranges<Backend>(call, given_ranges)},
          total{check_ranges(exec, call, *ranges, data->shape[0], data.noun())} {
        check_side<Backend, Data>();
    }

    [[nodiscard]] std::uint64_t examples() const { return ranges->extent(0); }
    [[nodiscard]] std::uint64_t features() const { return ranges->extent(1); }

    /// Returns the shape of an output whose rows are counted by axes with these extents.
    [[nodiscard]] extents shape_for(const extents& leading) const {
        return followed_by(leading, data.row_shape());
    }

    /// Returns the name of the input that `output` overlaps, or an empty string if there is none.
    [[nodiscard]] std::string_view overlapped_input(const address_range& output) const {
        if (output.overlaps(data.memory())) {
            return "data";
        }
        return output.overlaps(*ranges) ? "ranges" : "";
    }

    /// Throws `error` if either output overlaps an input or the other output.
    void check_apart(const address_range& values, const address_range& lengths) const {
        if (!overlapped_input(values).empty()) {
            fail(call, ": values overlaps ", overlapped_input(values), " in memory");
        }
        if (!overlapped_input(lengths).empty()) {
            fail(call, ": lengths overlaps ", overlapped_input(lengths), " in memory");
        }
        if (values.overlaps(lengths)) {
            fail(call, ": values overlaps lengths in memory");
        }
    }
};

template <class Data, class Ranges>
using ragged_for = ragged<stored_t<Data>, stored_t<Ranges>>;

}  // namespace assay::detail
