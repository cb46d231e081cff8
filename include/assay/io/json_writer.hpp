#pragma once

// JSON text, put together from that of its parts. No tree is built, so running out of memory is
// only an exception.

#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include <nlohmann/json.hpp>

#include <assay/core/error.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/numbers.hpp>
#include <assay/io/limits.hpp>

namespace assay::detail {

inline std::string json_flag(bool flag) { return flag ? "true" : "false"; }

inline std::string json_count(whole_number auto count) { return text_of(count); }

/// null for NaN. A whole number gets ".0", without which -0 would read back as +0.
inline std::string json_real(const double& x) {
    if (!is_finite(x)) {
        return "null";
    }
    const std::string text = text_of(x);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

/// Many readers hold JSON numbers as doubles, so 64 bits are written as hexadecimal text.
inline std::string json_bits(std::uint64_t bits) { return joined("\"", hex_text(bits), "\""); }

/// A list of `write(item)` for each item.
template <std::ranges::sized_range Items, class Write>
std::string json_list(const Items& items, const Write& write) {
    if (std::ranges::size(items) > max_list_items) {
        fail("a list has more than ", max_list_items, " items, which is the limit");
    }
    std::string text = "[";
    for (const auto& item : items) {
        text.append(text.size() > 1 ? "," : "").append(write(item));
    }
    text += ']';
    return text;
}

template <std::ranges::sized_range Counts>
std::string json_counts(const Counts& counts) {
    return json_list(counts, json_count<std::ranges::range_value_t<Counts>>);
}

/// JSON strings are UTF-8, so any other text becomes a list of its bytes.
inline std::string json_text(const std::string& text) {
    std::string written;
    try {
        written = nlohmann::json(text).dump();
    } catch (const nlohmann::json::type_error&) {
        return json_list(text, [](char c) { return json_count(static_cast<std::uint8_t>(c)); });
    }
    if (written.size() > max_line_bytes) {
        fail("a text is longer than ", max_line_bytes >> 20, " MiB, which is the limit");
    }
    return written;
}

/// Each field is a plain name and the JSON text of its value. One whose text is empty is left out.
inline std::string json_object(
    std::initializer_list<std::pair<std::string_view, std::string>> fields) {
    std::string text = "{";
    for (const auto& [name, value] : fields) {
        if (!value.empty()) {
            text.append(text.size() > 1 ? ",\"" : "\"").append(name).append("\":").append(value);
        }
    }
    text += '}';
    return text;
}

}  // namespace assay::detail
