#pragma once

// What the name of a recorded type says about how much of the value was read, and so how far two
// records can be compared. docs/formats.md fixes these names.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <assay/core/text.hpp>

namespace assay::detail {

/// The type of a value of which nothing was read.
inline constexpr std::string_view unread_type = "other";

/// Follows the type of a value of which only a part was read, as in "tuple(float32) and other".
inline constexpr std::string_view unread_suffix = " and other";

/// Release 0.2 wrote "tuple()" for a tuple none of whose members it could read.
inline bool is_unread(std::string_view type) { return type == unread_type || type == "tuple()"; }

inline bool has_unread_part(std::string_view type) {
    return is_unread(type) || type.ends_with(unread_suffix);
}

/// The type of the part that was read.
inline std::string_view read_part(std::string_view type) {
    return type.substr(0, type.size() - (type.ends_with(unread_suffix) ? unread_suffix.size() : 0));
}

/// Whether a value of several tensors has a complex one among them.
inline bool has_complex_member(std::string_view type) {
    return type.find("complex", type.find('(')) != std::string_view::npos;
}

/// The type that release 0.2 wrote for a value with a complex member, which it passed over without
/// a mark: "tuple(float32)" for "tuple(float32, complex64, float32)".
inline std::string without_complex_members(std::string_view type) {
    const std::size_t start = type.find('(') + 1;
    std::string kept;
    std::string_view last;
    for (std::size_t at = start, end = 0; at < type.size(); at = end + 2) {
        end = std::min(type.find_first_of(",)", at), type.size());
        const std::string_view member = type.substr(at, end - at);
        if (!member.starts_with("complex") && member != last) {
            kept += joined(kept.empty() ? "" : ", ", member);
            last = member;
        }
    }
    return kept.empty() ? std::string{unread_type} : joined(type.substr(0, start), kept, ")");
}

/// A recorded output or input, as far as a comparison needs it.
struct recorded_value {
    /// Empty for an input that was read whole, and whose type was not kept.
    std::string_view type;
    std::uint64_t digest;
    /// For a value with a complex member, the digest of its other members.
    std::uint64_t real_digest;
};

struct value_comparison {
    /// Whether the two records have any values to compare.
    bool is_compared = false;
    /// Whether they have all values.
    bool is_whole = false;
    /// False if one record has complex members that the other left out, so that their types and
    /// shapes are not those of the same tensors.
    bool has_same_members = false;
    bool bits_differ = false;
};

inline value_comparison compare_values(const recorded_value& a, const recorded_value& b) {
    if (is_unread(a.type) || is_unread(b.type)) {
        return {};
    }
    for (const auto& [older, newer] : {std::pair{a, b}, std::pair{b, a}}) {
        if (has_complex_member(newer.type) &&
            (older.type.empty() || older.type == without_complex_members(read_part(newer.type)))) {
            return {.is_compared = true, .bits_differ = older.digest != newer.real_digest};
        }
    }
    return {true, !has_unread_part(a.type) && !has_unread_part(b.type), true, a.digest != b.digest};
}

}  // namespace assay::detail
