#pragma once

#include <concepts>
#include <limits>
#include <string>
#include <string_view>

#include <assay/core/error.hpp>
#include <assay/core/numbers.hpp>

namespace assay {

template <class T>
concept whole_number = std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8;

namespace detail {

/// The default of an integer option that must be written out, and for which 0 is valid.
struct required_option {};

}  // namespace detail

/// An argument that takes any integer type without narrowing, and reads back as `Value`. It keeps
/// what it was given, so a number that does not fit is reported instead of wrapping.
template <whole_number Value>
class integer {
public:
    constexpr integer() = default;
    constexpr integer(whole_number auto given) : given_{given} {}
    constexpr explicit integer(detail::required_option /*tag*/) : given_{left_out} {}

    constexpr operator Value() const { return static_cast<Value>(given_); }

    /// The value, or an error about the argument `name` of `call` unless it lies in [least, most].
    [[nodiscard]] Value within(std::string_view call, std::string_view name, Value least,
                               Value most = std::numeric_limits<Value>::max()) const {
        if (given_ < least) {
            detail::fail(call, ": ", name, " is ", given_, ", but must be at least ", least);
        }
        if (given_ > most) {
            if (given_ == left_out) {
                detail::fail(call, ": ", name, " is not given, and has no default");
            }
            detail::fail(call, ": ", name, " is ", given_, ", but must be at most ", most);
        }
        return static_cast<Value>(given_);
    }

    [[nodiscard]] constexpr bool fits() const {
        return std::numeric_limits<Value>::min() <= given_ &&
               given_ <= std::numeric_limits<Value>::max();
    }

    /// The number as given, for messages.
    [[nodiscard]] std::string text() const { return detail::text_of(given_); }

private:
    /// No 64-bit integer has this value, and it reads back as 0.
    static constexpr detail::int128 left_out = detail::int128{1} << 64;

    detail::int128 given_ = 0;
};

}  // namespace assay
