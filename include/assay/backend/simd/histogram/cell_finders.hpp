#pragma once

// The vector form of `cell_rule::slot_of`, which finds the slots of a streaming histogram.

#include <concepts>
#include <cstdint>
#include <limits>

#include <assay/backend/simd/histogram/cell_indexers.hpp>
#include <assay/backend/simd/vector/values.hpp>
#include <assay/rules/histogram/cells.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The finder (see counting.hpp) for a `cell_rule`. `Indexer` places ordinary values, and this
/// class deals with strays, NaN, infinities and, under logarithmic spacing, values that are not
/// positive.
template <class T, class Spacing, class Indexer>
class cell_finder {
public:
    explicit cell_finder(const cell_rule<Spacing>& rule)
        : decode_{rule.abs}, index_{rule.span}, overflow_{slot_lanes(rule.overflow_slot())} {}

    words operator()(const T* values) const {
        const element_bits<T> bits = load_bits(values);
        const auto x = value_of(bits);
        words slots = wrapping_sum(index_(x), words(1));
        word_mask is_stray = is_outside(slots);
        if constexpr (std::same_as<Spacing, logarithmic>) {
            const word_mask positive = is_positive(x);
            slots = choose(positive, slots, words(0));
            is_stray = is_stray & positive;
        }
        if constexpr (real_element<T>) {
            const words top = top_words(decode_.keys(bits));
            const word_mask nonfinite = (top & infinity()) == infinity();
            if (xsimd::any(is_stray | nonfinite)) [[unlikely]] {
                const words special = choose(nan_lanes<number>(bits), overflow_ + 1,
                                             choose(top < words(0), words(0), overflow_));
                return choose(nonfinite, special, choose(is_stray, overflow_ + 2, slots));
            }
            return slots;
        } else {
            return choose(is_stray, overflow_ + 2, slots);
        }
    }

private:
    using number = widened_t<T>;

    static words infinity() {
        return static_cast<std::int32_t>(float_layout<number>::infinity >>
                                         (8 * sizeof(number) - 32));
    }

    static words top_words(const batch<float>& x) { return as<std::int32_t>(x); }
    static words top_words(const batch_pair<double>& x) { return high_words(x); }

    static word_mask is_positive(const batch<float>& x) { return as<std::int32_t>(x) > words(0); }
    static word_mask is_positive(const batch_pair<double>& x) { return less(splat(0.0), x); }

    /// The lanes whose slot is not a bin. This is the unsigned comparison slot - 1 >= bins, biased
    /// so that it can use the signed comparison that every processor has.
    [[nodiscard]] word_mask is_outside(const words& slots) const {
        const words bias(std::numeric_limits<std::int32_t>::max());
        return wrapping_sum(slots, bias) >= wrapping_sum(overflow_, bias);
    }

    [[nodiscard]] typename Indexer::value value_of(const element_bits<T>& bits) const {
        if constexpr (std::same_as<typename Indexer::value, batch<float>>) {
            return decode_.keys(bits);
        } else {
            return decode_.reals_rounded_down(bits);
        }
    }

    value_decoder<number> decode_;
    Indexer index_;
    words overflow_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
