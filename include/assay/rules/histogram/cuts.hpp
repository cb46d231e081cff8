#pragma once

// A bin rule restated in the element's own type, where one vector compare is exact.

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include <assay/core/element.hpp>
#include <assay/core/exact_value.hpp>
#include <assay/core/numbers.hpp>
#include <assay/rules/histogram/bin_rule.hpp>

namespace assay::detail {

/// Keys are ordered as the values are. A float is its own key. An integer's is a signed word: the
/// value, or the value with its top bit flipped where it needs the whole unsigned range.
template <element T>
using key_for = std::conditional_t<real_element<T>, widened_t<T>, word_t<T>>;

template <element T>
constexpr bool keys_are_flipped(bool abs) {
    return std::integral<T> && sizeof(T) >= 4 && (std::is_unsigned_v<T> || abs);
}

template <class Key>
exact_t<Key> value_of_key(Key key, bool flipped) {
    const exact_t<Key> value = exact_value(key);
    return flipped ? value - exact_value(std::numeric_limits<Key>::min()) : value;
}

template <class Key>
class cut_list {
public:
    cut_list(const bin_rule& rule, bool flipped) : cuts_(rule.edges.size() + 1), flipped_{flipped} {
        cuts_[0] = least_key();
        std::size_t slot = 1;
        if constexpr (std::floating_point<Key>) {  // a loop with no branch, which is vectorised
            std::transform(rule.edges.begin(), rule.edges.end() - 1, &cuts_[1],
                           [](double edge) { return float_cut(edge, false); });
            slot = rule.overflow_slot();
        }
        for (; slot < cuts_.size(); ++slot) {
            const bool closed = rule.include_high && slot == rule.overflow_slot();
            if (!find_cut(rule.edges[slot - 1], closed, cuts_[slot])) {
                break;
            }
        }
        cuts_.resize(slot);
    }

    /// The least key that belongs to `slot` or a later one.
    Key operator[](std::size_t slot) const { return cuts_[slot]; }
    [[nodiscard]] const Key* data() const { return cuts_.data(); }

    /// The slot of the greatest key: short of overflow where edges lie past an integer type's
    /// range.
    [[nodiscard]] std::size_t last_slot() const { return cuts_.size() - 1; }

    /// Whether any key comes before `slot`, which is at most last_slot() + 1.
    [[nodiscard]] bool has_key_before(std::size_t slot) const {
        return std::floating_point<Key> || slot > last_slot() || cuts_[slot] != cuts_[0];
    }

    /// The greatest such key.
    [[nodiscard]] Key key_before(std::size_t slot) const {
        if constexpr (std::floating_point<Key>) {
            return step_float(cuts_[slot], -1);
        } else {
            return slot > last_slot() ? std::numeric_limits<Key>::max() : cuts_[slot] - 1;
        }
    }

    /// The double nearest the value of `key`: what the index formulas start from.
    [[nodiscard]] double real(Key key) const { return to_double(value_of_key(key, flipped_)); }

private:
    using limits = std::numeric_limits<Key>;

    static Key least_key() {
        if constexpr (std::floating_point<Key>) {
            return step_float(opaque(limits::lowest()), -1);
        } else {
            return limits::min();
        }
    }

    /// An edge past the type's range rounds to infinity, which is then the cut or just below it.
    static Key float_cut(double edge, bool closed) {
        const auto near = static_cast<Key>(edge);
        return step_float(near, int{near < edge} | int{closed && near == edge});
    }

    /// The least key at or above `edge` (above it if `closed`); false if there is none.
    bool find_cut(double edge, bool closed, Key& cut) const {
        if constexpr (std::floating_point<Key>) {
            cut = float_cut(edge, closed);
            return true;
        } else {
            using exact = exact_t<Key>;
            const double bounded = std::clamp(edge, -0x1p65, 0x1p65);
            const exact least = closed ? static_cast<exact>(std::floor(bounded)) + 1
                                       : static_cast<exact>(std::ceil(bounded));
            const exact key = flipped_ ? least + exact_value(limits::min()) : least;
            cut = static_cast<Key>(std::clamp<exact>(key, limits::min(), limits::max()));
            return key <= limits::max();
        }
    }

    std::vector<Key> cuts_;
    bool flipped_;
};

}  // namespace assay::detail
