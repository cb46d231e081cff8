#pragma once

// Decides how far two recorded values can be compared. The name of a recorded type shows how much
// of the value was read. docs/formats.md specifies these names.

#include <algorithm>
#include <array>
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

/// The kinds of result that releases 0.2 and 0.3 did not read. In the type name of a value that
/// holds one, its kind stands in place of the types of its tensors: "tuple(float32, comparison)".
inline constexpr std::array<std::string_view, 4> named_results{
    "joint_histogram", "weighted_histogram", "comparison", "quantization"};

constexpr bool is_named_result(std::string_view member) {
    return std::find(named_results.begin(), named_results.end(), member) != named_results.end();
}

/// Returns whether a member of a compound type is a late one, which some earlier release skipped.
inline bool is_late(std::string_view member) {
    return member.starts_with("complex") || is_named_result(member);
}

/// Returns the name of a compound type without the members that `is_skipped` selects. So without
/// complex ones, "tuple(float32, complex64, float32)" is "tuple(float32)".
inline std::string without_members(std::string_view type, bool (*is_skipped)(std::string_view)) {
    const std::size_t start = type.find('(') + 1;
    std::string kept;
    std::string_view last;
    for (std::size_t at = start, end = 0; at < type.size(); at = end + 2) {
        end = std::min(type.find_first_of(",)", at), type.size());
        const std::string_view member = type.substr(at, end - at);
        if (!is_skipped(member) && member != last) {
            kept += joined(kept.empty() ? "" : ", ", member);
            last = member;
        }
    }
    return joined(type.substr(0, start), kept, ")");
}

/// Returns whether the type is a compound one, such as a tuple, that has a late member.
inline bool has_late_member(std::string_view type) {
    return type.find('(') != std::string_view::npos &&
           without_members(read_part(type), is_late) != read_part(type);
}

/// Returns whether an earlier release would have written the type name `older` for a value of the
/// type `newer`, which has a late member. Release 0.2 skipped all such members silently, and did
/// not store the types of inputs. Release 0.3 skipped the `named_results`, and said so.
inline bool is_earlier_name(std::string_view older, std::string_view newer) {
    const std::string_view read = read_part(newer);
    return older.empty() || older == without_members(read, is_late) ||
           (read_part(older) != read &&
            older == joined(without_members(read, is_named_result), unread_suffix));
}

/// The fields of a recorded output or input that a comparison needs.
struct recorded_value {
    /// The type name. It is empty for an input that was read in full and whose type was not stored.
    std::string_view type;
    std::uint64_t digest;
    /// For a value with a late member, the digest of its other members.
    std::uint64_t real_digest;
};

struct value_comparison {
    /// Whether any values of the two records could be compared.
    bool is_compared = false;
    /// Whether all values of both records could be compared.
    bool is_whole = false;
    /// Whether the two types and shapes can be compared. They cannot if a record is unread, or if
    /// one has late members that the other left out.
    bool has_same_members = false;
    bool bits_differ = false;
};

/// Compares two records by their digests. If one has late members and the other looks like an
/// earlier release's record of such a value, only the other members are compared.
inline value_comparison compare_values(const recorded_value& a, const recorded_value& b) {
    if (is_unread(a.type) || is_unread(b.type)) {
        return {};
    }
    for (const auto& [older, newer] : {std::pair{a, b}, std::pair{b, a}}) {
        if (has_late_member(newer.type) && is_earlier_name(older.type, newer.type)) {
            const std::uint64_t digest =
                has_late_member(older.type) ? older.real_digest : older.digest;
            return {.is_compared = !without_members(read_part(newer.type), is_late).ends_with("()"),
                    .bits_differ = digest != newer.real_digest};
        }
    }
    return {true, !has_unread_part(a.type) && !has_unread_part(b.type), true, a.digest != b.digest};
}

}  // namespace assay::detail
