#pragma once

// Which types are tensors, and how entry points turn them into memory that kernels can read.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <type_traits>
#include <vector>

#include <assay/core/buffer.hpp>
#include <assay/core/element.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/side.hpp>
#include <assay/core/strided.hpp>
#include <assay/core/view.hpp>
#include <assay/core/xtensor.hpp>

namespace assay {
namespace detail {

template <class X>
inline constexpr bool is_view = false;
template <class T>
inline constexpr bool is_view<tensor_view<T>> = true;

template <class X>
concept flat_memory = !xtensor_expression<X> && !device_memory<X> &&
                      std::ranges::contiguous_range<const X> && std::ranges::sized_range<const X>;

template <class X>
concept stored_tensor = is_view<X> || flat_memory<X> || device_memory<X> ||
                        (xtensor_expression<X> && xtensor_is_stored<X>());

/// Has no memory to point at: an expression, or the packed bits of a std::vector<bool>.
template <class X>
concept lazy_tensor =
    !stored_tensor<X> && (xtensor_expression<X> || std::same_as<X, std::vector<bool>>);

template <class X>
struct value_type_of {
    using type = typename X::value_type;
};
template <flat_memory X>
struct value_type_of<X> {
    using type = std::ranges::range_value_t<const X>;
};

}  // namespace detail

/// An xtensor container, adaptor, view or expression; a std::vector, std::array or std::span; or
/// an `assay::view`. On the device: a thrust::device_vector, `device_tensor` or `device_view`.
template <class X>
concept tensor =
    detail::stored_tensor<std::remove_cvref_t<X>> || detail::lazy_tensor<std::remove_cvref_t<X>>;

template <tensor X>
using element_t = std::remove_cv_t<typename detail::value_type_of<std::remove_cvref_t<X>>::type>;

template <class X>
concept numeric_tensor = tensor<X> && element<element_t<X>>;

/// A tensor of real or complex numbers.
template <class X>
concept readable_tensor = numeric_tensor<X> || (tensor<X> && complex_element<element_t<X>>);

namespace detail {

/// What views and plans of `X` point at.
template <tensor X>
using stored_t = std::conditional_t<device_memory<X>, on_device<element_t<X>>, element_t<X>>;

template <class X>
concept has_strides = requires(const X& x) { x.strides(); };

template <stored_tensor X>
strided<stored_t<X>> memory_of(const X& x) {
    if constexpr (device_memory<X> && has_strides<X>) {
        return {as_on_device(x.data().get()), x.shape(), x.strides()};
    } else if constexpr (device_memory<X>) {
        return {as_on_device(x.data().get()), x.size()};
    } else if constexpr (flat_memory<X>) {
        return {std::ranges::data(x), std::ranges::size(x)};
    } else if constexpr (is_view<X>) {
        return {x.data(), x.shape(), x.strides()};
    } else if (x.size() == 0) {
        return {nullptr, 0};
    } else {
        return {x.data() + x.data_offset(), x.shape(), x.strides()};
    }
}

/// Reads each element of a lazy tensor once, in row-major order.
template <lazy_tensor X>
class evaluator {
public:
    explicit evaluator(const X& x) : next_{begin_of(x)} {}

    strided<element_t<X>> read(element_t<X>* to, std::size_t count) {
        const callers_mode_scope scope;
        for (std::size_t i = 0; i < count; ++i, ++next_) {
            to[i] = *next_;
        }
        return {to, count};
    }

private:
    static auto begin_of(const X& x) {
        if constexpr (xtensor_expression<X>) {
            return row_major_begin(x);
        } else {
            return x.begin();
        }
    }

    decltype(begin_of(std::declval<const X&>())) next_;
};

/// Calls `visit(piece, position)` until it returns false or `x` ends. A stored tensor is one
/// piece; a lazy one is evaluated into a bounded buffer, on the calling thread.
template <tensor X, class Visit>
void for_each_piece(const X& x, Visit visit) {
    if constexpr (stored_tensor<X>) {
        visit(memory_of(x), std::uint64_t{0});
    } else if (const std::uint64_t size = x.size(); size == 0) {
        visit(strided<element_t<X>>{nullptr, 0}, std::uint64_t{0});
    } else {
        const std::size_t capacity = std::min<std::uint64_t>(size, 65536);
        const auto values = make_buffer<element_t<X>>(capacity);
        evaluator<X> source{x};
        for (std::uint64_t done = 0; done < size; done += capacity) {
            const std::size_t count = std::min<std::uint64_t>(capacity, size - done);
            if (!visit(source.read(values.get(), count), done)) {
                return;
            }
        }
    }
}

/// A tensor that can be read more than once: the caller's memory, or a copy of a lazy tensor.
template <class T>
struct stored_input {
    buffer<T> copy;
    strided<T> memory{nullptr, 0};

    template <tensor X>
    explicit stored_input(const X& x) {
        if constexpr (stored_tensor<X>) {
            memory = memory_of(x);
        } else if (x.size() > 0) {
            copy = make_buffer<T>(x.size());
            memory = evaluator<X>{x}.read(copy.get(), x.size());
        }
    }
};

}  // namespace detail
}  // namespace assay
