#pragma once

// Applies the method of a `bin_plan` to one element at a time, for the device backend.
// backend/simd/histogram/locators.hpp has the same steps for vectors.

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <assay/core/host_device.hpp>
#include <assay/rules/histogram/bin_plan.hpp>

namespace assay::detail {

/// Finds the slot of one element. It holds no pointers, so it can be copied to a device.
template <element T>
class element_locator {
public:
    using key = key_for<T>;

    template <class Spacing>
    explicit element_locator(const bin_plan<T, Spacing>& plan)
        : abs_{plan.rule.abs},
          kept_bits_{abs_ ? std::numeric_limits<word_t<T>>::max() : -1},
          nan_slot_{static_cast<std::int32_t>(plan.rule.nan_slot())},
          last_slot_{static_cast<std::int32_t>(plan.cuts.last_slot())} {
        plan.method.visit([&](const auto& chosen) { this->take(chosen, plan.cuts); });
    }

    /// `cuts` and `first_slots` point to copies of the plan's cuts and of its search table, in
    /// memory that the caller can read. `exact_formula` reads neither, and only the `search_table`
    /// method reads `first_slots`.
    [[nodiscard]] ASSAY_HOST_DEVICE std::int32_t operator()(const T& x, const key* cuts,
                                                            const std::int32_t* first_slots) const {
        if (is_nan(x)) {
            return nan_slot_;
        }
        switch (method_) {
            case method::formula: return by<exact_formula>(x, cuts, first_slots);
            case method::linear: return by<linear_estimate>(x, cuts, first_slots);
            case method::log: return by<log_estimate>(x, cuts, first_slots);
            case method::fine_log: return by<fine_log_estimate>(x, cuts, first_slots);
            default: return by<search_table>(x, cuts, first_slots);
        }
    }

    [[nodiscard]] ASSAY_HOST_DEVICE std::uint32_t nan_slot() const {
        return static_cast<std::uint32_t>(nan_slot_);
    }

    /// Does what `operator()` does if the plan has this `Method`. For a NaN it returns anything,
    /// but reads only within the tables.
    template <class Method>
    [[nodiscard]] ASSAY_HOST_DEVICE std::int32_t by(
        const T& x, [[maybe_unused]] const key* cuts,
        [[maybe_unused]] const std::int32_t* first_slots) const {
        const key own = key_of(x);
        const double real = real_of(x, own);
        if constexpr (std::same_as<Method, exact_formula>) {
            return by_formula(own, real);
        } else if constexpr (std::same_as<Method, linear_estimate>) {
            return corrected_slot(
                real == 0 ? static_cast<std::int32_t>(linear_.at_zero) : linear_.at(real),
                linear_.format, own, cuts);
        } else if constexpr (std::same_as<Method, log_estimate>) {
            return corrected_slot(log_at(own, real), log_.format, own, cuts);
        } else if constexpr (std::same_as<Method, fine_log_estimate>) {
            return corrected_slot(fine_.at(real), fine_.format, own, cuts);
        } else {
            std::int32_t slot = first_slots[buckets_.bucket(real)];
            ASSAY_NO_UNROLL
            for (std::int32_t step = first_step_; step > 0; step >>= 1) {
                const std::int32_t probe = std::min(slot + step, last_slot_);
                slot = own < cuts[probe] ? slot : probe;
            }
            return slot;
        }
    }

private:
    enum class method : std::uint8_t { formula, linear, log, fine_log, search };

    /// Returns the double nearest the value, or the magnitude, of `x`, whose key is `own`.
    [[nodiscard]] ASSAY_HOST_DEVICE double real_of([[maybe_unused]] const T& x,
                                                   [[maybe_unused]] key own) const {
        if constexpr (std::floating_point<T>) {
            return own;
        } else {
            return to_double(exact_value(x, abs_));
        }
    }

    [[nodiscard]] ASSAY_HOST_DEVICE std::int32_t by_formula(key own, double real) const {
        if constexpr (std::floating_point<T>) {
            // Each cut that the key is below lowers the limit to the slot before that cut.
            const std::int32_t upper = own < top_cut_ ? below_top_word_ : buckets_.most_word;
            return buckets_.bucket(real, own < near_zero_cut_ ? below_near_zero_word_ : upper);
        } else {
            const std::int32_t slot = buckets_.bucket(real);
            return closed_ && own < top_cut_ ? std::min(slot, last_slot_ - 1) : slot;
        }
    }

    void take(const exact_formula& formula, const cut_list<key>& cuts) {
        const std::size_t near_zero = std::min(formula.slot_nearest_zero, cuts.last_slot());
        method_ = method::formula;
        buckets_ = formula.buckets;
        closed_ = formula.closed;
        below_near_zero_word_ = buckets_.word_of(static_cast<std::int32_t>(near_zero) - 1);
        below_top_word_ = buckets_.word_of(last_slot_ - 1);
        near_zero_cut_ = cuts[near_zero];
        top_cut_ = cuts[cuts.last_slot()];
    }

    void take(const linear_estimate& estimate, const cut_list<key>& /*cuts*/) {
        method_ = method::linear;
        linear_ = estimate;
    }

    void take(const log_estimate& estimate, const cut_list<key>& /*cuts*/) {
        method_ = method::log;
        log_ = estimate;
    }

    void take(const fine_log_estimate& estimate, const cut_list<key>& /*cuts*/) {
        method_ = method::fine_log;
        fine_ = estimate;
    }

    void take(const search_table& table, const cut_list<key>& /*cuts*/) {
        method_ = method::search;
        buckets_ = table.buckets;
        first_step_ = table.first_step;
    }

    [[nodiscard]] ASSAY_HOST_DEVICE key key_of(const T& x) const {
        if constexpr (std::floating_point<T>) {
            return std::bit_cast<T>(bits_of(x) & kept_bits_);
        } else {
            using bits = std::make_unsigned_t<key>;
            const auto value = static_cast<key>(x);  // NOLINT(*-signed-char-misuse): a number
            const bits binned = std::is_signed_v<T> && abs_ && value < 0
                                    ? 0 - static_cast<bits>(value)
                                    : static_cast<bits>(value);
            return static_cast<key>(binned) ^
                   (keys_are_flipped<T>(abs_) ? std::numeric_limits<key>::min() : 0);
        }
    }

    /// Evaluates `log_estimate` for the element with the key `own` and the value `real`.
    [[nodiscard]] ASSAY_HOST_DEVICE std::int32_t log_at([[maybe_unused]] key own,
                                                        [[maybe_unused]] double real) const {
        constexpr int digits = log_source_fraction_bits<key>;
        std::int32_t word = 0;
        if constexpr (std::same_as<T, float>) {
            word = bits_of(own);
        } else {
            word = high_word(real);
        }
        const std::int32_t fraction = (word << (23 - digits)) & float_layout<float>::fraction;
        const float m = std::bit_cast<float>(fraction | std::bit_cast<std::int32_t>(1.0F)) - 1.5F;
        float sum = 0;
        for (std::size_t power = log_.polynomial.size(); power-- > 0;) {
            sum = sum * m + log_.polynomial[power];
        }
        sum += static_cast<float>((word >> digits) - log_.first_field) * log_.per_octave;
        return static_cast<std::int32_t>(std::clamp(sum, static_cast<float>(log_.format.least),
                                                    static_cast<float>(log_.format.most)));
    }

    /// Turns an estimate into the slot, reading the cut only if the estimate is near an edge.
    [[nodiscard]] ASSAY_HOST_DEVICE std::int32_t corrected_slot(std::int32_t estimate,
                                                                const estimate_format& format,
                                                                key own, const key* cuts) const {
        // The estimate of a NaN may be negative, which the unsigned comparison also limits.
        const auto slot = static_cast<std::int32_t>(
            std::min(static_cast<std::uint32_t>(estimate >> format.fraction_bits),
                     static_cast<std::uint32_t>(last_slot_)));
        const bool is_near_edge = (estimate & (format.one() - 1)) < format.margin;
        return is_near_edge && own < cuts[slot] ? slot - 1 : slot;
    }

    method method_ = method::search;
    bool abs_;
    bool closed_ = false;
    /// The bits of a float that its key keeps: all, or with `abs` all but the sign.
    word_t<T> kept_bits_;
    std::int32_t nan_slot_;
    std::int32_t last_slot_;
    std::int32_t below_near_zero_word_ = 0;
    std::int32_t below_top_word_ = 0;
    std::int32_t first_step_ = 0;
    key near_zero_cut_ = 0;
    key top_cut_ = 0;
    bucket_map buckets_;
    linear_estimate linear_;
    log_estimate log_;
    fine_log_estimate fine_;
};

}  // namespace assay::detail
