#pragma once

#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <type_traits>

#include <assay/core/error.hpp>
#include <assay/core/extents.hpp>
#include <assay/core/input.hpp>
#include <assay/core/runs.hpp>

namespace assay {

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
