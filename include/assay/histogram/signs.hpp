#pragma once

// A histogram with `abs` counts magnitudes, but remembers whether any value was negative. If none
// was, its counts are those of the values too, which unsigned quantisation needs.

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <assay/core/channels.hpp>
#include <assay/core/side.hpp>
#include <assay/core/strided.hpp>
#include <assay/rules/summary/value_range.hpp>

namespace assay::detail {

template <class T>
bool shows_negative(const value_range<T>& range) {
    return range.neg_inf > 0 || (range.finite > 0 && range.min < 0);
}

/// Returns whether any value is negative. Signed data nearly always shows that in its first values,
/// so those are tried first. Call it in the standard floating-point mode.
template <class Backend, class Stored>
bool holds_negative([[maybe_unused]] const Backend& exec,
                    [[maybe_unused]] const strided<Stored>& x) {
    if constexpr (std::is_unsigned_v<plain_t<Stored>>) {
        return false;
    } else {
        constexpr std::uint64_t first_values = 256;
        if (x.is_contiguous() && x.size() > 4 * first_values &&
            shows_negative(find_value_range(exec, strided<Stored>{x.data(), first_values}, {}))) {
            return true;
        }
        return shows_negative(find_value_range(exec, x, {}));
    }
}

/// Returns whether each channel holds a negative value, or an empty list if no state needs to know.
template <class Backend, class Stored, class State>
std::vector<bool> negatives_per_channel(const Backend& exec, const channels<Stored>& x,
                                        const std::vector<State*>& states) {
    const auto is_open = [](const State* state) { return state->abs() && !state->has_negatives; };
    std::vector<bool> result;
    if (!std::is_unsigned_v<plain_t<Stored>> &&
        std::any_of(states.begin(), states.end(), is_open)) {
        for (const auto& range : find_value_range_per_channel(exec, x, {})) {
            result.push_back(shows_negative(range));
        }
    }
    return result;
}

}  // namespace assay::detail
