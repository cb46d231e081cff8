#pragma once

// Decides how far two recorded values can be compared. The name of a recorded type shows how much
// of the value was read. docs/formats.md specifies these names.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <assay/core/text.hpp>

namespace assay::detail {

/// The type name for a value of which nothing was read.
inline constexpr std::string_view unread_type = "other";

/// Ends the type name of a value that was read only in part, as in "tuple(float32) and other".
inline constexpr std::string_view unread_suffix = " and other";

/// Returns whether nothing of a value was read. Release 0.2 wrote "tuple()" for a tuple none of
/// whose members it could read.
inline bool is_unread(std::string_view type) { return type == unread_type || type == "tuple()"; }

inline bool has_unread_part(std::string_view type) {
    return is_unread(type) || type.ends_with(unread_suffix);
}

/// Returns the type name without `unread_suffix`, which leaves the type of the part that was read.
inline std::string_view read_part(std::string_view type) {
    return type.substr(0, type.size() - (type.ends_with(unread_suffix) ? unread_suffix.size() : 0));
}

/// Returns whether the type is a compound one, such as a tuple, that holds a complex tensor.
inline bool has_complex_member(std::string_view type) {
    return type.find("complex", type.find('(')) != std::string_view::npos;
}

/// Returns the type name that release 0.2 wrote for a value with a complex member. That release
/// silently skipped such members, so "tuple(float32, complex64, float32)" was "tuple(float32)".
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

/// The fields of a recorded output or input that a comparison needs.
struct recorded_value {
    /// The type name. It is empty for an input that was read in full and whose type was not stored.
    std::string_view type;
    std::uint64_t digest;
    /// For a value with a complex member, the digest of its other members.
    std::uint64_t real_digest;
};

struct value_comparison {
    /// Whether any values of the two records could be compared.
    bool is_compared = false;
    /// Whether all values of both records could be compared.
    bool is_whole = false;
    /// Whether the two types and shapes can be compared. They cannot if a record is unread, or if
    /// one has complex members that the other left out.
    bool has_same_members = false;
    bool bits_differ = false;
};

/// Compares two records by their digests. If one has complex members and the other looks like
/// release 0.2's record of such a value, only the other members are compared.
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
