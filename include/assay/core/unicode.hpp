#pragma once

// Reads UTF-8, and tells which characters are not safe to show.

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace assay::detail {

/// One character of a text, or one byte of it that is not part of any.
struct character {
    static constexpr std::uint32_t invalid = ~0U;

    std::string_view bytes;
    std::uint32_t point = invalid;

    /// Whether a terminal or a browser would act on it, and not show it. Those are the control
    /// codes, the separators of lines, and the marks that change the direction of the text.
    [[nodiscard]] bool is_control() const {
        const auto is_in = [this](std::uint32_t first, std::uint32_t last) {
            return point >= first && point <= last;
        };
        return point < 0x20 || is_in(0x7f, 0x9f) || point == 0x61c || is_in(0x200e, 0x200f) ||
               is_in(0x2028, 0x202e) || is_in(0x2066, 0x2069);
    }
};

/// Removes the first character from a text that is not empty, and returns it. Overlong forms,
/// surrogates and code points above U+10FFFF are `invalid`.
[[gnu::noinline]] inline character take_character(std::string_view& text) {
    const std::uint32_t lead = static_cast<std::uint8_t>(text.front());
    character found{text.substr(0, 1), lead < 0x80 ? lead : character::invalid};
    const std::size_t size = 2U + (lead >= 0xe0 ? 1U : 0U) + (lead >= 0xf0 ? 1U : 0U);
    if (lead >= 0xc2 && lead <= 0xf4 && text.size() >= size) {
        std::uint32_t point = lead & (0x7fU >> size);
        bool is_whole = true;
        for (const char next : text.substr(1, size - 1)) {
            const std::uint32_t byte = static_cast<std::uint8_t>(next);
            is_whole = is_whole && (byte & 0xc0) == 0x80;
            point = point << 6 | (byte & 0x3f);
        }
        const bool is_overlong = (size == 3 && point < 0x800) || (size == 4 && point < 0x10000);
        if (is_whole && !is_overlong && (point < 0xd800 || point > 0xdfff) && point <= 0x10ffff) {
            found = {text.substr(0, size), point};
        }
    }
    text.remove_prefix(found.bytes.size());
    return found;
}

inline bool is_utf8(std::string_view text) {
    while (!text.empty()) {
        if (take_character(text).point == character::invalid) {
            return false;
        }
    }
    return true;
}

}  // namespace assay::detail
