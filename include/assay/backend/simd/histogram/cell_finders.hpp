#pragma once

// The vector form of `cell_rule::slot_of`, which finds the slots of a streaming histogram.

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <assay/backend/simd/histogram/cell_indexers.hpp>
#include <assay/backend/simd/summary/block_scan.hpp>
#include <assay/backend/simd/vector/values.hpp>
#include <assay/rules/histogram/cells.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The finder (see counting.hpp) for a `cell_rule`. `Indexer` places ordinary values, and this
/// class deals with zeros, strays, NaN, infinities and, under logarithmic spacing, values that are
/// not positive.
template <class T, class Spacing, class Indexer>
class cell_finder {
public:
    explicit cell_finder(const cell_rule<Spacing>& rule)
        : decode_{rule.abs},
          index_{rule.span},
          overflow_{slot_lanes(rule.overflow_slot())},
          bounds_{rule.bounds},
          least_(std::numeric_limits<bound>::max()),
          most_(std::numeric_limits<bound>::lowest()) {}

    words operator()(const T* values) {
        const element_bits<T> bits = load_bits(values);
        const auto x = value_of(bits);
        words slots = wrapping_sum(index_(x), words(1));
        word_mask is_stray = is_outside(slots);
        if constexpr (std::same_as<Spacing, logarithmic>) {
            const word_mask positive = is_positive(x);
            slots = choose(positive, slots, words(0));
            is_stray = is_stray & positive;
        }
        slots = choose(is_zero(bits), overflow_ + 2, slots);
        if constexpr (real_element<T>) {
            const words top = top_words(decode_.keys(bits));
            const word_mask nonfinite = (top & infinity()) == infinity();
            if (xsimd::any(is_stray | nonfinite)) [[unlikely]] {
                each(bits, [this](const auto& own) { return widen_bounds_if_finite(own); });
                const words special = choose(nan_lanes<number>(bits), overflow_ + 1,
                                             choose(top < words(0), words(0), overflow_));
                return choose(nonfinite, special, choose(is_stray, overflow_ + 3, slots));
            }
            each(bits, [this](const auto& own) { return widen_bounds(as<number>(own)); });
            return slots;
        } else {
            if constexpr (std::integral<bound>) {
                widen_bounds(bits);
            } else {
                each(integers_to_doubles<T>(bits),
                     [this](const auto& own) { return widen_bounds(own); });
            }
            return choose(is_stray, overflow_ + 3, slots);
        }
    }

    /// Adds the finite values so far to the rule's bounds.
    void finish() const {
        if (bounds_ != nullptr && xsimd::any(least_ <= most_)) {
            bounds_->add_atomically({static_cast<double>(least_lane(least_)),
                                     static_cast<double>(greatest_lane(most_))});
        }
    }

private:
    using number = widened_t<T>;
    /// The type in which the bounds are kept. It holds each value, or the double nearest it.
    using bound = std::conditional_t<
        real_element<T>, number,
        std::conditional_t<sizeof(T) < 4 || std::same_as<T, std::int32_t>, std::int32_t, double>>;

    batch<bound> widen_bounds(const batch<bound>& values) {
        least_ = xsimd::min(least_, values);
        most_ = xsimd::max(most_, values);
        return values;
    }

    batch<bound> widen_bounds_if_finite(const batch<word_t<bound>>& bits) {
        const auto nonfinite = nonfinite_lanes<bound>(bits);
        least_ = xsimd::min(least_, choose(nonfinite, least_, as<bound>(bits)));
        most_ = xsimd::max(most_, choose(nonfinite, most_, as<bound>(bits)));
        return least_;
    }

    static word_mask is_zero(const element_bits<T>& bits) {
        if constexpr (std::same_as<number, float>) {
            return same_bits<word_mask::register_type>(
                (as<float>(bits) == batch<float>(0.0F)).data);
        } else if constexpr (sizeof(T) < 8) {
            return bits == words(0);
        } else {  // a real's sign is shifted out
            const words high = high_words(bits);
            return ((real_element<T> ? wrapping_sum(high, high) : high) | low_words(bits)) ==
                   words(0);
        }
    }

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
    value_bounds* bounds_;
    batch<bound> least_;
    batch<bound> most_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
