#pragma once

// Numbers as text, whatever the locale or the state of a stream.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <assay/core/float_mode.hpp>
#include <assay/core/numbers.hpp>

namespace assay::detail {

template <class... Arguments>
std::string chars_of(Arguments... arguments) {
    std::array<char, 32> buffer{};
    char* const first = buffer.data();
    return {first, in_standard_mode([&] {
                return std::to_chars(first, first + buffer.size(), arguments...).ptr;
            })};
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
    return in_standard_mode([&] {
        const double distance = std::abs(b / 2 - a / 2);
        double resolution = std::max(std::abs(a), std::abs(b)) / 2;
        int digits = 2;
        for (; distance > 0 && resolution > distance && digits < 17; ++digits) {
            resolution /= 10;
        }
        return std::max(digits, least);
    });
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

/// Sixteen digits.
inline std::string hex_text(std::uint64_t x) {
    const std::string digits = chars_of(x, 16);
    return std::string(16 - digits.size(), '0').append(digits);
}

/// A user's text with its control characters spelled out, so that it cannot disturb a message.
inline std::string printable(std::string_view text) {
    std::string result;
    for (const char c : text) {
        if (const auto code = static_cast<unsigned char>(c); code < 0x20 || code == 0x7f) {
            result.append("\\x").append(hex_text(code), 14);
        } else {
            result += c;
        }
    }
    return result;
}

/// Without their line breaks.
inline std::vector<std::string_view> lines_of(std::string_view text) {
    std::vector<std::string_view> lines;
    for (std::size_t start = 0; start < text.size(); start += lines.back().size() + 1) {
        lines.push_back(text.substr(start, text.find('\n', start) - start));
    }
    return lines;
}

/// Appends those of `more` that `names` does not hold yet.
inline void append_new(std::vector<std::string>& names, std::span<const std::string> more) {
    for (const std::string& name : more) {
        if (std::ranges::find(names, name) == names.end()) {
            names.push_back(name);
        }
    }
}

/// "a, b, c", fit for a message.
inline std::string comma_separated(std::span<const std::string> texts) {
    std::string list;
    for (const std::string& text : texts) {
        list += joined(&text == texts.data() ? "" : ", ", printable(text));
    }
    return list;
}

/// "1 value", "2 values".
inline std::string counted(std::uint64_t count, std::string_view noun) {
    return joined(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace assay::detail
