#pragma once

#include <type_traits>
#include <utility>

namespace assay {

/// Makes a type of your own a tensor for every algorithm and monitor, with no copy. Specialise it
/// before the type is first passed to assay, fully, partially or for a concept:
///
///     template <>
///     struct assay::tensor_adapter<my_matrix> {
///         static auto view(auto& m) { return assay::view(m.data(), {m.rows, m.cols}); }
///     };
///
/// `view` must also take a const object. It returns an `assay::view`, an `assay::device_view` or an
/// `any_view` of the object's own memory, and may be called several times for one argument. The
/// type can be an output if the view of a mutable object has mutable elements. If `view` returns an
/// `any_view`, the type is accepted only by the calls that take one.
///
/// A graph keeps the values that its nodes return by moving or copying them. If the type only
/// refers to memory that something else owns, also give the adapter `static auto copy(const X&)`,
/// which returns a tensor that owns its elements; a graph then keeps that instead.
///
/// If every view has the same number of axes, the adapter may say so with `static constexpr
/// std::size_t rank`. Gathers of the type then return xtensors, and otherwise xarrays.
template <class X>
struct tensor_adapter {};

namespace detail {

/// A type for which `tensor_adapter` is specialised.
template <class X>
concept adapted = requires(X& x) { tensor_adapter<X>::view(x); };

/// The type of the view that the adapter returns for `X`. `X` may be const.
template <class X>
using adapter_view_t =
    std::remove_cvref_t<decltype(tensor_adapter<std::remove_const_t<X>>::view(std::declval<X&>()))>;

}  // namespace detail

}  // namespace assay
