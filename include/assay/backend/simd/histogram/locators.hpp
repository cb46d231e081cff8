#pragma once

// The vector form of each method of a `bin_plan`. A locator takes the bits of a vector of elements
// and returns their slots. Its result for a NaN is meaningless, but no input makes it read outside
// its tables.

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <assay/backend/simd/vector/intrinsics.hpp>
#include <assay/backend/simd/vector/values.hpp>
#include <assay/rules/histogram/bin_plan.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// A vector with `slot` in every lane.
inline words slot_lanes(std::size_t slot) { return static_cast<std::int32_t>(slot); }

/// The vector form of `bucket_map::bucket`.
inline words buckets_of(const bucket_map& buckets, const batch_pair<double>& reals) {
    const words word = high_words(
        each(reals, [&](const batch<double>& x) { return (x + buckets.offset) * buckets.scale; }));
    const words least(buckets.least_word);
    const words above = has_integer_min ? xsimd::max(word, least) - least
                                        : choose(word > least, word - least, words(0));
    return xsimd::min(above, words(buckets.most_word - buckets.least_word)) >> buckets.shift;
}

template <class T, class Method>
class locator;

template <class T>
class locator<T, exact_formula> {
public:
    locator(const exact_formula& formula, const cut_list<key_for<T>>& cuts)
        : near_zero_{cuts, std::min(formula.slot_nearest_zero, cuts.last_slot())},
          top_{cuts, cuts.last_slot()},
          buckets_{formula.buckets},
          closed_{formula.closed} {}

    words operator()(const value_decoder<T>& decode, const element_bits<T>& bits) const {
        words slots = buckets_of(buckets_, decode.reals(bits));
        if constexpr (std::floating_point<T>) {
            slots = near_zero_.apply(slots, decode.keys(bits));
        }
        return closed_ ? top_.apply(slots, decode.keys(bits)) : slots;
    }

private:
    /// One of the two cuts at which `exact_formula` needs a comparison. `apply` moves keys below
    /// the cut back into the slot before it, if the formula put them too high.
    struct checked_cut {
        lanes<key_for<T>> cut;
        words slot_before;

        checked_cut(const cut_list<key_for<T>>& cuts, std::size_t slot)
            : cut{splat(cuts[slot])}, slot_before{slot_lanes(slot - 1)} {}

        [[nodiscard]] words apply(const words& slots, const lanes<key_for<T>>& keys) const {
            if constexpr (has_integer_min) {
                return choose(less(keys, cut), xsimd::min(slots, slot_before), slots);
            }
            return step_back(less(keys, cut) & (slots > slot_before), slots);
        }
    };

    checked_cut near_zero_;
    checked_cut top_;
    bucket_map buckets_;
    bool closed_;
};

/// Turns fixed-point estimates into slots; see `estimate_format`. It reads the cuts only if some
/// lane is near an edge.
template <class T>
class estimate_corrector {
public:
    estimate_corrector(const estimate_format& format, const cut_list<key_for<T>>& cuts)
        : format_{format},
          cuts_{cuts.data()},
          last_slot_{static_cast<std::uint32_t>(cuts.last_slot())} {}

    [[nodiscard]] const estimate_format& format() const { return format_; }

    words operator()(const words& estimate, const lanes<key_for<T>>& keys) const {
        words slots = estimate >> format_.fraction_bits;
        if (xsimd::any((estimate & words(format_.one() - 1)) < words(format_.margin)))
            [[unlikely]] {
            slots =
                as<std::int32_t>(xsimd::min(as<std::uint32_t>(slots), unsigned_words(last_slot_)));
            // Constant data that lies on an edge takes this path every time. It needs only one cut,
            // so the gather is skipped.
            const std::int32_t first = to_array(slots)[0];
            const auto cuts =
                xsimd::all(slots == words(first)) ? splat(cuts_[first]) : gather(cuts_, slots);
            slots = step_back(less(keys, cuts), slots);
        }
        return slots;
    }

private:
    estimate_format format_;
    const key_for<T>* cuts_;
    std::uint32_t last_slot_;
};

/// The vector form of `linear_estimate::at`, except that a zero gets `at_zero`.
inline words estimates_of(const linear_estimate& estimate, const batch_pair<double>& reals) {
    const batch<double> least(estimate.format.least);
    const batch<double> most(estimate.format.most);
    const batch<double> zero(0.0);
    return low_words(each(reals, [&](const batch<double>& x) {
        const auto clamped =
            xsimd::min(xsimd::max((x + estimate.offset) * estimate.scale, least), most);
        return choose(x == zero, batch<double>(estimate.at_zero), clamped) +
               linear_estimate::rounder;
    }));
}

template <class T>
class locator<T, log_estimate> {
public:
    locator(const log_estimate& estimate, const cut_list<key_for<T>>& cuts)
        : correct_{estimate.format, cuts}, estimate_{estimate} {}

    words operator()(const value_decoder<T>& decode, const element_bits<T>& bits) const {
        using floats = batch<float>;
        constexpr int digits = log_source_fraction_bits<key_for<T>>;
        const words word = source_word(decode, bits);
        const words fraction = (word << (23 - digits)) & words(float_layout<float>::fraction);
        const floats m = as<float>(fraction | as<std::int32_t>(floats(1.0F))) - 1.5F;
        const floats octave = xsimd::to_float((word >> digits) - estimate_.first_field);

        floats sum(estimate_.polynomial.back());
#pragma GCC unroll 8
        for (std::size_t power = estimate_.polynomial.size() - 1; power > 0; --power) {
            sum = xsimd::fma(sum, m, floats(estimate_.polynomial[power - 1]));
        }
        sum = xsimd::fma(octave, floats(estimate_.per_octave), sum);
        sum = xsimd::min(xsimd::max(sum, floats(static_cast<float>(estimate_.format.least))),
                         floats(static_cast<float>(estimate_.format.most)));
        return correct_(xsimd::to_int(sum), decode.keys(bits));
    }

private:
    static words source_word(const value_decoder<T>& decode, const element_bits<T>& bits) {
        if constexpr (std::same_as<T, float>) {
            return as<std::int32_t>(decode.keys(bits));
        } else {
            return high_words(decode.reals(bits));
        }
    }

    estimate_corrector<T> correct_;
    log_estimate estimate_;
};

/// The vector form of `fine_log_estimate::at`.
inline words estimates_of(const fine_log_estimate& estimate, const batch_pair<double>& reals) {
    // This returns the clamped estimate in the low word of each lane. Adding `rounder` rounds to
    // nearest, so 0.5 is subtracted first, to round down.
    const auto at = [&estimate](const batch<double>& x, const batch<double>& octave) {
        const wide_words root(std::uint64_t{fine_log_estimate::root_half} << 32);
        const wide_words fraction(float_layout<double>::fraction);
        const batch<double> m = as<double>(((as<std::uint64_t>(x) - root) & fraction) + root);
        const batch<double> s = (m - 1.0) / (m + 1.0);
        const batch<double> square = s * s;
        batch<double> sum(fine_log_estimate::coefficient(fine_log_estimate::degree));
#pragma GCC unroll 8
        for (int power = fine_log_estimate::degree - 1; power >= 0; --power) {
            sum = xsimd::fma(sum, square, batch<double>(fine_log_estimate::coefficient(power)));
        }
        const batch<double> place =
            octave * estimate.per_octave + (estimate.start - 0.5) + s * estimate.scale * sum;
        return in_register(xsimd::min(xsimd::max(place, batch<double>(estimate.format.least)),
                                      batch<double>(estimate.format.most))) +
               linear_estimate::rounder;
    };
    const words high = high_words(reals);
    const words positive = high & ~(high >> 31);
    const batch_pair<double> octaves = widen((positive - fine_log_estimate::root_half) >> 20);
    return low_words(
        batch_pair<double>{at(reals.first, octaves.first), at(reals.second, octaves.second)});
}

/// The locator for the two methods that estimate in double.
template <class T, class Estimate>
    requires std::same_as<Estimate, linear_estimate> || std::same_as<Estimate, fine_log_estimate>
class locator<T, Estimate> {
public:
    locator(const Estimate& estimate, const cut_list<key_for<T>>& cuts)
        : correct_{estimate.format, cuts}, estimate_{estimate} {}

    words operator()(const value_decoder<T>& decode, const element_bits<T>& bits) const {
        return correct_(estimates_of(estimate_, decode.reals(bits)), decode.keys(bits));
    }

private:
    estimate_corrector<T> correct_;
    Estimate estimate_;
};

template <class T>
class locator<T, search_table> {
public:
    locator(const search_table& table, const cut_list<key_for<T>>& cuts)
        : buckets_{table.buckets},
          first_slot_{table.first_slot.data()},
          first_step_{table.first_step},
          cuts_{cuts.data()},
          last_slot_{cuts.last_slot()} {}

    words operator()(const value_decoder<T>& decode, const element_bits<T>& bits) const {
        const auto keys = decode.keys(bits);
        words slots = gather(first_slot_, buckets_of(buckets_, decode.reals(bits)));
        for (std::int32_t step = first_step_; step > 0; step /= 2) {
            const words probe = xsimd::min(slots + step, slot_lanes(last_slot_));
            slots = choose(less(keys, gather(cuts_, probe)), slots, probe);
        }
        return slots;
    }

private:
    bucket_map buckets_;
    const std::int32_t* first_slot_;
    std::int32_t first_step_;
    const key_for<T>* cuts_;
    std::size_t last_slot_;
};

/// The finder (see counting.hpp) for a `bin_plan`. It loads the elements, calls the locator, and
/// sends NaNs to their own slot.
template <class T, class Method>
class slot_finder {
public:
    slot_finder(const bin_rule& rule, const Method& method, const cut_list<key_for<T>>& cuts)
        : decode_{rule.abs}, nan_slot_{slot_lanes(rule.nan_slot())}, locate_{method, cuts} {}

    words operator()(const T* values) const {
        const element_bits<T> bits = load_bits(values);
        const words slots = locate_(decode_, bits);
        if constexpr (real_element<T>) {
            return choose(nan_lanes<widened_t<T>>(bits), nan_slot_, slots);
        }
        return slots;
    }

private:
    value_decoder<widened_t<T>> decode_;
    words nan_slot_;
    locator<widened_t<T>, Method> locate_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
