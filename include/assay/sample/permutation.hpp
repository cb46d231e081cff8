#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include <assay/adapt/result.hpp>
#include <assay/adapt/xtensor.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/element.hpp>
#include <assay/core/error.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/shape.hpp>
#include <assay/rules/sample/permutation.hpp>
#include <assay/sample/fill.hpp>

namespace assay {

/// The options of `permutation` and `fill_permutation`. The seed, the subsequence and `n` choose
/// the order, and the others a part of it.
struct permutation_options {
    /// The seed of the generator, as in `uniform_options`.
    integer<std::uint64_t> seed = 0;
    /// Selects one of the seed's 2^64 streams. For example, give each epoch its own.
    integer<std::uint64_t> subsequence = 0;
    /// The position in the order of the first entry that is wanted.
    integer<std::uint64_t> offset = 0;
    /// The number of entries. By default `permutation` gives all from `offset` on, and
    /// `fill_permutation` as many as its output holds.
    std::optional<integer<std::uint64_t>> count{};
};

namespace detail {

template <class Index>
permutation_plan<Index> plan_permutation(std::string_view call, integer<std::uint64_t> n,
                                         const permutation_options& options) {
    const std::uint64_t size = n.within(call, "n", 0, std::uint64_t{1} << 63);
    if (size > 0 && size - 1 > std::uint64_t{std::numeric_limits<Index>::max()}) {
        fail(call, ": n is ", size, ", but ", type_name<Index>(), " cannot hold ", size - 1);
    }
    return {{stream_of(call, options), size}, options.offset.within(call, "offset", 0, size)};
}

template <class Index>
void check_entries(std::string_view call, const permutation_plan<Index>& plan,
                   std::uint64_t count) {
    if (count > plan.rule.size - plan.offset) {
        fail(call, ": n is ", plan.rule.size, ", so a count of ", count, " from the offset ",
             plan.offset, " runs past the last entry");
    }
}

}  // namespace detail

/// Fills `out`, in row-major order, with the entries from `offset` on of a random order of the
/// numbers 0 to n - 1. An entry depends only on the options, on `n` and on its position, so any
/// part can be computed alone. The call allocates nothing.
///
/// Throws `error` if `n` is over 2^63, if the element type cannot hold n - 1, if the entries run
/// past the last, if `count` is given and is not the size of `out`, or if the strides of `out`
/// could make its elements overlap.
template <backend Backend, detail::writable_integers X>
void fill_permutation(const Backend& exec, X&& out, integer<std::uint64_t> n,
                      const permutation_options& options = {}) {
    constexpr std::string_view call = "fill_permutation";
    const auto plan = detail::plan_permutation<element_t<X>>(call, n, options);
    const std::uint64_t size = detail::size_of(out);
    if (options.count && options.count->within(call, "count", 0) != size) {
        detail::fail(call, ": count is ", options.count->text(), ", but the output has ",
                     detail::counted(size, "element"));
    }
    detail::check_entries(call, plan, size);
    detail::fill_tensor(exec, out, plan);
}

/// Returns a new tensor with one axis, of the entries that `fill_permutation` gives. Throws `error`
/// as that does, and also if they would overflow the address space.
template <whole_number Index, backend Backend>
[[nodiscard]] result_tensor<Index, Backend> permutation(const Backend& exec,
                                                        integer<std::uint64_t> n,
                                                        const permutation_options& options = {}) {
    constexpr std::string_view call = "permutation";
    const auto plan = detail::plan_permutation<Index>(call, n, options);
    const std::uint64_t count =
        options.count ? options.count->within(call, "count", 0) : plan.rule.size - plan.offset;
    detail::check_entries(call, plan, count);
    auto result = detail::make_result<Index>(exec, shape_argument{count});
    detail::fill_tensor(exec, result, plan);
    return result;
}

}  // namespace assay
