#pragma once

#include <concepts>
#include <limits>
#include <string>
#include <string_view>

#include <assay/core/error.hpp>
#include <assay/core/numbers.hpp>

namespace assay {

/// An integer type of up to 64 bits, other than `bool`.
template <class T>
concept whole_number = std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8;

namespace detail {

/// The default of an integer option that must be written out, and for which 0 is valid.
struct required_option {};

}  // namespace detail

/// The type of integer arguments and options. It accepts any integer type without a cast, and
/// converts to `Value`. It stores the number exactly as given, so that a call can report one that
/// does not fit `Value` instead of letting it wrap.
template <whole_number Value>
class integer {
public:
    /// Holds 0.
    constexpr integer() = default;
    /// Holds `given` exactly, whether or not it fits `Value`.
    constexpr integer(whole_number auto given) : given_{given} {}
    /// Marks an option that has no default. `within` throws if the caller leaves it so.
    constexpr explicit integer(detail::required_option /*tag*/) : given_{left_out} {}

    /// Returns the number without checking it, so it wraps unless `fits()` is true.
    constexpr operator Value() const { return static_cast<Value>(given_); }

    /// Returns the number if it lies in [least, most]. Otherwise it throws `error`, with a message
    /// that names the function `call` and its argument `name`.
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

    /// Returns whether `Value` can hold the number.
    [[nodiscard]] constexpr bool fits() const {
        return std::numeric_limits<Value>::min() <= given_ &&
               given_ <= std::numeric_limits<Value>::max();
    }

    /// Returns the number as it was given, in decimal, for use in messages.
    [[nodiscard]] std::string text() const { return detail::text_of(given_); }

private:
    /// Marks a required option that was not given. No 64-bit integer has this value, and it
    /// converts to a `Value` of 0.
    static constexpr detail::int128 left_out = detail::int128{1} << 64;

    detail::int128 given_ = 0;
};

}  // namespace assay
