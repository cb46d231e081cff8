#pragma once

#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <string>
#include <type_traits>

#include <assay/core/error.hpp>
#include <assay/core/extents.hpp>
#include <assay/core/runs.hpp>
#include <assay/core/tensor.hpp>

namespace assay {
namespace detail {

template <tensor X>
extents shape_of(const X& x) {
    if constexpr (requires { x.shape(); }) {
        // The shape of an xtensor view claims to convert to anything, so it is passed as a range.
        const auto& own = x.shape();
        return std::ranges::subrange{own.begin(), own.end()};
    } else {
        return {std::size(x)};
    }
}

/// Those of the caller's memory; for a lazy tensor, those of its row-major copy.
template <tensor X>
extents strides_of(const X& x) {
    const extents shape = shape_of(x);
    extents strides = shape;
    std::uint64_t packed = 1;
    for (std::size_t axis = shape.size(); axis-- > 0;
         packed *= static_cast<std::uint64_t>(shape[axis])) {
        strides[axis] = static_cast<std::int64_t>(packed);
        if constexpr (stored_tensor<X> && has_strides<X>) {
            if (shape[axis] > 1) {  // a shorter axis may have any stride, and gets the packed one
                strides[axis] = static_cast<std::int64_t>(x.strides()[axis]);
            }
        }
    }
    return strides;
}

/// "(2, 3)".
inline std::string shape_text(const extents& shape) {
    std::string text = "(";
    for (const std::int64_t extent : shape) {
        text += joined(text.size() > 1 ? ", " : "", extent);
    }
    return text += ')';
}

/// "(1, 0, 2)" for a row-major position.
inline std::string coordinates_text(std::uint64_t position, extents shape) {
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        const auto extent = static_cast<std::uint64_t>(shape[axis]);
        shape[axis] = static_cast<std::int64_t>(position % extent);
        position /= extent;
    }
    return shape_text(shape);
}

}  // namespace detail

/// A shape as an argument: a braced list, or any range or 1-D tensor of integers.
class shape_argument : public extents {
public:
    shape_argument() {}  // NOLINT(*-use-equals-default): as for extents
    shape_argument(std::initializer_list<integer<std::int64_t>> numbers) : extents{numbers} {}

    template <class Numbers>
        requires(!tensor<Numbers> && std::ranges::input_range<Numbers> &&
                 whole_number<std::ranges::range_value_t<Numbers>>)
    shape_argument(Numbers&& numbers) {  // NOLINT(*-forwarding-reference-overload): it copies too
        for (const integer<std::int64_t> number : numbers) {
            push_back(number);
        }
    }

    template <tensor Numbers>
        requires whole_number<element_t<Numbers>>
    shape_argument(const Numbers& numbers) {
        if (const extents own = detail::shape_of(numbers); own.size() != 1) {
            detail::fail(
                "a tensor that gives a shape must have 1 axis, but this one has the shape ",
                detail::shape_text(own));
        }
        detail::for_each_piece(numbers, [&](const auto& piece, std::uint64_t) {
            detail::for_each_element(piece, [&](element_t<Numbers> number) { push_back(number); });
            return true;
        });
    }
};

}  // namespace assay
