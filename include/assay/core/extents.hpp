#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <ranges>
#include <string>

#include <assay/core/error.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/per_axis.hpp>

namespace assay {

template <class Range>
concept integer_range =
    std::ranges::input_range<const Range> && whole_number<std::ranges::range_value_t<const Range>>;

/// One number per axis: a shape or its strides, from a braced list or a range of any integers.
class extents {
public:
    extents() {}  // NOLINT(*-use-equals-default): `extents{}` would then clear every axis

    extents(std::initializer_list<integer<std::int64_t>> numbers) { append_all(numbers); }

    template <integer_range Range>
    extents(const Range& numbers) {
        append_all(numbers);
    }

    [[nodiscard]] std::size_t size() const { return numbers_.size(); }
    [[nodiscard]] const std::int64_t* begin() const { return numbers_.begin(); }
    [[nodiscard]] const std::int64_t* end() const { return numbers_.end(); }
    std::int64_t operator[](std::size_t axis) const { return numbers_[axis]; }
    std::int64_t& operator[](std::size_t axis) { return numbers_[axis]; }

    friend bool operator==(const extents&, const extents&) = default;

    void push_back(integer<std::int64_t> number) {
        if (size() == max_rank) {
            detail::fail("a shape or its strides can have at most ", max_rank, " axes");
        }
        if (!number.fits()) {
            detail::fail("the extent or stride of axis ", size(), " is ", number.text(),
                         ", which does not fit a signed 64-bit integer");
        }
        numbers_.push_back(number);
    }

private:
    template <class Range>
    void append_all(const Range& numbers) {
        for (const integer<std::int64_t> number : numbers) {
            push_back(number);
        }
    }

    detail::per_axis<std::int64_t> numbers_;
};

namespace detail {

/// The number of elements; an error if an extent is negative or their product overflows.
inline std::uint64_t size_of_shape(const extents& shape) {
    bool empty = false;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] < 0) {
            fail("shape[", axis, "] is ", shape[axis], ", but an extent cannot be negative");
        }
        empty = empty || shape[axis] == 0;
    }
    std::int64_t size = empty ? 0 : 1;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (__builtin_mul_overflow(size, shape[axis], &size)) {
            fail("shape[", axis, "] is ", shape[axis], ", which makes the size overflow 63 bits");
        }
    }
    return static_cast<std::uint64_t>(size);
}

/// Returns the strides of a contiguous row-major tensor. They wrap if its size does not fit.
inline extents packed_strides(const extents& shape) {
    extents strides = shape;
    std::uint64_t packed = 1;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        strides[axis] = static_cast<std::int64_t>(packed);
        packed *= static_cast<std::uint64_t>(shape[axis]);
    }
    return strides;
}

/// Copies a shape or strides from any list that has `begin()` and `end()`. Unlike the constructor
/// of `extents`, it is never confused by a list that claims to convert to anything.
template <class List>
extents extents_from(const List& numbers) {
    extents result;
    for (const auto number : numbers) {
        result.push_back(number);
    }
    return result;
}

/// "(2, 3)".
[[gnu::noinline]] inline std::string shape_text(const extents& shape) {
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
}  // namespace assay
