#pragma once

// Which types are tensors, and what the library knows of each kind.

#include <array>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <type_traits>
#include <vector>

#include <assay/core/element.hpp>
#include <assay/core/extents.hpp>
#include <assay/core/side.hpp>
#include <assay/core/tensor_adapter.hpp>
#include <assay/core/view.hpp>

namespace assay {
namespace detail {

/// What the library knows of a kind of tensor. Every specialisation has:
/// - `value_type`, the type of the elements;
/// - `shape(x)`, which returns a list of integers;
/// - `is_stored`, which says whether the elements lie in memory with a fixed stride on each axis.
///
/// A stored kind also has `first(x)`, a plain pointer to the element whose coordinates are all 0,
/// and, unless it is always contiguous and row-major, `strides(x)`.
///
/// Any other kind is called lazy. It has `begin(x)`, an iterator in row-major order, and, if its
/// values may change from one reading to the next, `evaluated(x)`, a stored tensor that has them.
///
/// Both `first` and `begin` give mutable elements if `x` can be written. Two flags are false where
/// they are left out: `is_on_device`, and `is_borrowed` for a tensor that does not own its memory.
/// `rank` may give the number of axes, if that is fixed and the type of `shape(x)` does not show
/// it.
template <class X>
struct tensor_traits {};

template <class T>
struct tensor_traits<tensor_view<T>> {
    using value_type = std::remove_cv_t<T>;
    static constexpr bool is_stored = true;
    static constexpr bool is_borrowed = true;

    static const extents& shape(const tensor_view<T>& x) { return x.shape(); }
    static const extents& strides(const tensor_view<T>& x) { return x.strides(); }
    static T* first(const tensor_view<T>& x) { return x.data(); }
};

/// A std::vector<bool> is lazy: it packs its elements as bits, so there is no bool to point at.
template <>
struct tensor_traits<std::vector<bool>> {
    using value_type = bool;
    static constexpr bool is_stored = false;

    static std::array<std::size_t, 1> shape(const std::vector<bool>& x) { return {x.size()}; }
    static auto begin(auto& x) { return x.begin(); }
};

/// The traits of a std::vector, std::array, std::span or other contiguous range.
template <class X>
struct contiguous_traits {
    using value_type = std::ranges::range_value_t<const X>;
    static constexpr bool is_stored = true;

    static std::array<std::size_t, 1> shape(const X& x) {
        return {static_cast<std::size_t>(std::ranges::size(x))};
    }
    static auto* first(auto& x) { return std::ranges::data(x); }
};

template <class X>
concept has_tensor_traits = requires { typename tensor_traits<X>::value_type; };

template <class Traits>
concept says_on_device = Traits::is_on_device;

/// The traits of a type with a `tensor_adapter`, which are those of its view.
template <class X, class View = adapter_view_t<X>>
struct adapted_traits {
    static_assert(
        requires { requires tensor_traits<View>::is_borrowed && tensor_traits<View>::is_stored; },
        "assay: tensor_adapter<X>::view must return an assay::view, an "
        "assay::device_view or an assay::any_view");

    using value_type = typename tensor_traits<View>::value_type;
    static constexpr bool is_stored = true;
    static constexpr bool is_on_device = says_on_device<tensor_traits<View>>;

    static extents shape(const X& x) { return tensor_adapter<X>::view(x).shape(); }
    static extents strides(const X& x) { return tensor_adapter<X>::view(x).strides(); }

    template <class Self>
    static auto* first(Self& x) {
        return tensor_traits<adapter_view_t<Self>>::first(tensor_adapter<X>::view(x));
    }
};

/// True for `any_view`, which has no `tensor_traits` since its element type is not known yet.
template <class X>
inline constexpr bool is_any_view = false;

/// A contiguous range that has neither a `tensor_adapter` nor `tensor_traits` of its own.
template <class X>
concept flat_memory = !adapted<X> && !has_tensor_traits<X> &&
                      std::ranges::contiguous_range<const X> && std::ranges::sized_range<const X>;

/// Selects the traits of `X`. An adapter takes priority, since a user's matrix may also look like a
/// contiguous range.
template <class X>
struct choose_traits : std::type_identity<tensor_traits<X>> {};
template <flat_memory X>
struct choose_traits<X> : std::type_identity<contiguous_traits<X>> {};
template <class X>
    requires(adapted<X> && !is_any_view<adapter_view_t<X>>)
struct choose_traits<X> : std::type_identity<adapted_traits<X>> {};

template <class X>
using traits_t = typename choose_traits<std::remove_cvref_t<X>>::type;

template <class X>
inline constexpr bool is_tensor = requires { typename traits_t<X>::value_type; };

/// Returns `holds`, and ignores the advice. A compiler prints the text of a constraint that fails,
/// so a concept that calls this gets the advice into the error message.
consteval bool with_advice(bool holds, const char* /*advice*/) { return holds; }

}  // namespace detail

/// A type whose elements assay can find. On the host, it is one of:
/// - an xtensor container, adaptor, view or expression;
/// - a contiguous range, such as a std::vector, std::array or std::span;
/// - an `assay::view`;
/// - a type with a `tensor_adapter`, or an Eigen or mdspan type once its header under
///   `<assay/adapt/>` is included.
///
/// On the device, it is a thrust::device_vector, a `device_tensor`, a `device_view`, or a type
/// whose adapter returns a `device_view`.
template <class X>
concept tensor = detail::with_advice(
    detail::is_tensor<X>,
    "assay: this type is not a tensor. Make it one with: template <> struct "
    "assay::tensor_adapter<X> { static auto view(auto& x) { return assay::view(x.data(), {rows, "
    "columns}); } }; or include <assay/adapt/eigen.hpp> or <assay/adapt/mdspan.hpp>. For an "
    "any_view, call as<T>() or visit(f).");

/// The type of a tensor's elements, without `const`.
template <tensor X>
using element_t = std::remove_cv_t<typename detail::traits_t<X>::value_type>;

/// A tensor of real numbers, integers or bools.
template <class X>
concept numeric_tensor = tensor<X> && element<element_t<X>>;

/// A tensor of real or complex numbers, integers or bools.
template <class X>
concept readable_tensor = tensor<X> && (numeric_tensor<X> || complex_element<element_t<X>>);

namespace detail {

/// A tensor whose elements lie in memory with a fixed stride on each axis.
template <class X>
concept stored_tensor = traits_t<X>::is_stored;

/// A tensor with no memory to point at, such as an expression.
template <class X>
concept lazy_tensor = is_tensor<X> && !stored_tensor<X>;

template <class X>
concept device_memory = says_on_device<traits_t<X>>;

template <class X>
concept has_strides = requires(const X& x) { traits_t<X>::strides(x); };

/// The type that kernels point at to read `X`: its element type, wrapped in `on_device` if the
/// memory is on the device.
template <tensor X>
using stored_t = std::conditional_t<device_memory<X>, on_device<element_t<X>>, element_t<X>>;

template <tensor X>
extents shape_of(const X& x) {
    return extents_from(traits_t<X>::shape(x));
}

/// Returns the number of elements.
template <tensor X>
std::uint64_t size_of(const X& x) {
    std::uint64_t size = 1;
    for (const auto extent : traits_t<X>::shape(x)) {
        size *= static_cast<std::uint64_t>(extent);
    }
    return size;
}

/// Returns the strides of a stored tensor, or those of the row-major copy of a lazy one. An axis of
/// extent 0 or 1 may have any stride, and gets the one that it would have in a contiguous tensor.
template <tensor X>
extents strides_of([[maybe_unused]] const X& x, const extents& shape) {
    extents strides = packed_strides(shape);
    if constexpr (has_strides<X>) {
        const auto& own = traits_t<X>::strides(x);
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            if (shape[axis] > 1) {
                strides[axis] = static_cast<std::int64_t>(own[axis]);
            }
        }
    }
    return strides;
}

/// Stops the compilation if a tensor is on the host and the backend on the device, or the reverse.
template <class Backend, class... Tensors>
constexpr void check_side() {
    static_assert(is_device_backend<Backend> || !(device_memory<Tensors> || ...),
                  "assay: a host backend was given device memory; use assay::device, or copy it "
                  "with assay::to_host");
    static_assert(!is_device_backend<Backend> || (device_memory<Tensors> && ...),
                  "assay: the device backend was given host memory; copy it with assay::to_device");
}

}  // namespace detail

}  // namespace assay
