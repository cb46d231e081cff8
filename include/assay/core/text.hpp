#pragma once

// Numbers as text, whatever the locale or the state of a stream.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include <assay/core/numbers.hpp>

namespace assay::detail {

template <class... Arguments>
std::string chars_of(Arguments... arguments) {
    std::array<char, 32> buffer{};
    char* const first = buffer.data();
    return {first, std::to_chars(first, first + buffer.size(), arguments...).ptr};
}

inline std::string text_of(std::string_view text) { return std::string{text}; }

/// The shortest text that reads back as `x`.
inline std::string text_of(double x) { return chars_of(x); }

/// `x` to at most `digits` significant digits.
inline std::string text_of(double x, int digits) {
    return chars_of(x, std::chars_format::general, digits);
}

/// The significant digits, `least` or more, that show the distance from `a` to `b` to two digits.
inline int digits_to_tell_apart(double a, double b, int least) {
    const double distance = std::abs(b / 2 - a / 2);
    double resolution = std::max(std::abs(a), std::abs(b)) / 2;
    int digits = 2;
    for (; distance > 0 && resolution > distance && digits < 17; ++digits) {
        resolution /= 10;
    }
    return std::max(digits, least);
}

/// Takes any value of a signed or unsigned 64-bit type.
inline std::string text_of(int128 x) {
    return x < 0 ? chars_of(static_cast<std::int64_t>(x)) : chars_of(static_cast<std::uint64_t>(x));
}

template <std::integral Integer>
    requires(sizeof(Integer) <= 8)
std::string text_of(Integer x) {
    return text_of(int128{x});
}

template <class... Parts>
std::string joined(const Parts&... parts) {
    std::string text;
    (text.append(text_of(parts)), ...);
    return text;
}

/// "1 value", "2 values".
inline std::string counted(std::uint64_t count, std::string_view noun) {
    return joined(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace assay::detail
