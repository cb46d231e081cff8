#pragma once

// For each kind of summary, the functor that computes one worker's partial result from its share of
// a tensor. runtime/launch.hpp defines workers and shares.
//
// For floating-point types, a first pass assumes ordinary finite values, and so needs few
// instructions. Only a worker whose share breaks that assumption reads it again, with the full
// rule.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>

#include <assay/backend/device/runtime/elements.hpp>
#include <assay/rules/summary/bad_values.hpp>
#include <assay/rules/summary/digest.hpp>
#include <assay/rules/summary/inspection.hpp>
#include <assay/rules/summary/statistics.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Returns the bits of a value's magnitude, which are ordered as magnitudes are, with NaNs last.
template <real_element T>
ASSAY_DEVICE word_t<T> magnitude_bits(const T& value) {
    return bits_of(value) & float_layout<T>::magnitude;
}

/// The range of values that are taken to be finite. A NaN is skipped, so the caller must notice one
/// in another way. A worker has fewer than 2^32 values.
template <real_element T>
struct plain_range {
    using number = widened_t<T>;

    number least = std::numeric_limits<number>::max();
    number greatest = std::numeric_limits<number>::lowest();
    std::uint32_t zeros = 0;
    std::uint32_t count = 0;

    ASSAY_DEVICE void add(number value) {
        least = std::fmin(least, value);
        greatest = std::fmax(greatest, value);
        zeros += value == 0 ? 1U : 0U;
        ++count;
    }

    [[nodiscard]] ASSAY_DEVICE value_range<T> result() const {
        return count == 0
                   ? value_range<T>{}
                   : value_range<T>{count, 0, 0, 0, least, greatest, {least, greatest}, zeros};
    }
};

template <class T>
struct range_share {
    device_elements<T> x;
    range_filter filter;

    ASSAY_DEVICE value_range<T> operator()(worker own) const {
        if constexpr (real_element<T>) {
            if (!filter.positive) {
                using number = widened_t<T>;
                plain_range<T> plain;
                word_t<T> most_bits = 0;
                number least_magnitude = std::numeric_limits<number>::max();
                x.for_each_in_share(own, [&](const T& value, std::uint64_t) {
                    plain.add(widened(value));
                    most_bits = std::max(most_bits, magnitude_bits(widened(value)));
                    least_magnitude = std::fmin(least_magnitude, std::abs(widened(value)));
                });
                if (most_bits < float_layout<number>::infinity) {
                    value_range<T> range = plain.result();
                    range.min = filter.abs ? least_magnitude : range.min;
                    range.max = filter.abs ? from_bits<number>(most_bits) : range.max;
                    return range;
                }
            }
        }
        value_range<T> range;
        x.for_each_in_share_slowly(
            own, [&](const T& value, std::uint64_t) { range.add(value, filter); });
        return range;
    }
};

/// Adds up the terms of a digest, with the keys of a pack computed once where they can be.
template <class T>
struct digest_meter {
    std::uint64_t offset = 0;
    std::uint64_t total = 0;
    /// The first word and the keys of the last single element's segment. The elements of a line
    /// mostly share one.
    std::uint64_t segment_start = 0;
    digest_keys segment_keys = digest_keys::of_segment(0);

    ASSAY_DEVICE void add(const T& value, std::uint64_t position) {
        const std::uint64_t first_word = (offset + position) * words_per_element<T>;
        if (first_word - segment_start >= digest_segment) [[unlikely]] {
            segment_start = first_word / digest_segment * digest_segment;
            segment_keys = keys_of_segment(first_word / digest_segment);
        }
        total += term(value, segment_keys.stepped_to(first_word));
    }

    ASSAY_DEVICE void add(const pack<T>& values, std::uint64_t position) {
        const std::uint64_t first_word = (offset + position) * words_per_element<T>;
        if (first_word % digest_segment > digest_segment - pack<T>::size * words_per_element<T>)
            [[unlikely]] {
            total += across_segments(values, offset + position);
            return;
        }
        const digest_keys keys = digest_keys::at(first_word);
        ASSAY_UNROLL
        for (std::size_t i = 0; i < pack<T>::size; ++i) {
            total += term(values.values[i], keys.stepped_to(i * words_per_element<T>));
        }
    }

private:
    /// `keys` are those of the value's first word.
    ASSAY_DEVICE static std::uint64_t term(const T& value, const digest_keys& keys) {
        std::uint64_t sum = 0;
        for (std::uint32_t half = 0; half < words_per_element<T>; ++half) {
            sum += keys.stepped_to(half).term(
                static_cast<std::uint32_t>(digest_bits(value) >> (32 * half)));
        }
        return sum;
    }

    ASSAY_DEVICE_RARE static digest_keys keys_of_segment(std::uint64_t segment) {
        return digest_keys::of_segment(segment);
    }

    ASSAY_DEVICE_RARE static std::uint64_t across_segments(pack<T> values, std::uint64_t position) {
        std::uint64_t sum = 0;
        ASSAY_UNROLL
        for (std::size_t i = 0; i < pack<T>::size; ++i) {
            sum += term(values.values[i], digest_keys::at((position + i) * words_per_element<T>));
        }
        return sum;
    }
};

template <class T>
struct digest_share {
    device_elements<T> x;
    std::uint64_t offset;

    ASSAY_DEVICE std::uint64_t operator()(worker own) const {
        digest_meter<T> meter{offset};
        const auto add = [&](const auto& values, std::uint64_t position) {
            meter.add(values, position);
        };
        x.read_share(own, add, add);
        return meter.total;
    }
};

template <class T>
struct statistics_share {
    device_elements<T> x;

    ASSAY_DEVICE statistics<T> operator()(worker own) const {
        return scan(own, [](const auto& /*values*/, std::uint64_t /*position*/) {});
    }

    /// Also calls `visit(value or pack, position)` once for all of the share.
    template <class Visit>
    [[nodiscard]] ASSAY_DEVICE statistics<T> scan(worker own, Visit visit) const {
        statistics<T> result;
        deviation_sums sums;
        exact_t<T> origin = 0;
        [[maybe_unused]] plain_range<std::conditional_t<real_element<T>, T, float>> plain;
        if constexpr (real_element<T>) {
            // Deviations may be taken from any value of the tensor, which need not be in the share.
            origin = exact_value(*raw(x.data));
            origin = is_finite(origin) ? origin : nearby_value(own);
        }
        const auto add = [&](const T& value) {
            if constexpr (real_element<T>) {
                plain.add(widened(value));
                sums.add(value, origin, 1);
            } else {
                add_carefully(result.range, origin, sums, value);
            }
        };
        x.read_share(
            own,
            [&](const pack<T>& values, std::uint64_t position) {
                ASSAY_UNROLL
                for (std::size_t i = 0; i < pack<T>::size; ++i) {
                    add(values.values[i]);
                }
                visit(values, position);
            },
            [&](const T& value, std::uint64_t position) {
                add(value);
                visit(value, position);
            });
        if constexpr (real_element<T>) {
            result.range = plain.result();
            if (!is_finite(sums.squares) ||
                (moment_scale(result.range) != 1 && (plain.zeros < plain.count || origin != 0))) {
                return scan_carefully(own);
            }
        }
        if (result.range.finite > 0) {
            result.spread =
                moments::of_block(result.range.finite, origin, moment_scale(result.range), sums);
        }
        return result;
    }

private:
    [[nodiscard]] ASSAY_DEVICE double nearby_value(worker own) const {
        return exact_value(
            raw(x.data)[x.axes.offset_of(std::min(own.index * pack<T>::size, x.axes.size - 1))]);
    }

    /// The origin is the first finite value.
    ASSAY_DEVICE static void add_carefully(value_range<T>& range, exact_t<T>& origin,
                                           deviation_sums& sums, const T& value) {
        range.add(value);
        if (is_finite(value)) {
            origin = range.finite == 1 ? exact_value(value) : origin;
            sums.add(value, origin, 1);
        }
    }

    /// Doubles whose squares would overflow or underflow are read once more, with a scale.
    [[nodiscard]] ASSAY_DEVICE statistics<T> scan_carefully(worker own) const {
        statistics<T> result;
        exact_t<T> origin = 0;
        deviation_sums sums;
        x.for_each_in_share_slowly(own, [&](const T& value, std::uint64_t) {
            add_carefully(result.range, origin, sums, value);
        });
        const double scale = moment_scale(result.range);
        if (std::same_as<T, double> && scale != 1) {
            sums = {};
            x.for_each_in_share_slowly(own, [&](const T& value, std::uint64_t) {
                if (is_finite(value)) {
                    sums.add(value, origin, scale);
                }
            });
        }
        if (result.range.finite > 0) {
            result.spread = moments::of_block(result.range.finite, origin, scale, sums);
        }
        return result;
    }
};

template <class T>
ASSAY_DEVICE bad_value first_bad_in_share(const device_elements<T>& x, worker own,
                                          const bad_value_rule& rule) {
    bad_value first;
    x.for_each_in_share_slowly(own, [&](const T& value, std::uint64_t position) {
        first += {rule.kind_of(value), position};
    });
    return first;
}

template <class T>
struct bad_value_share {
    device_elements<T> x;
    bad_value_rule rule;

    ASSAY_DEVICE bad_value operator()(worker own) const {
        word_t<T> most_bits = 0;
        x.for_each_in_share(own, [&](const T& value, std::uint64_t) {
            most_bits = std::max(most_bits, magnitude_bits(value));
        });
        const T most = from_bits<T>(most_bits);
        return is_finite(most) && widened(most) <= rule.above ? bad_value{}
                                                              : first_bad_in_share(x, own, rule);
    }
};

/// Finds the statistics of a contiguous tensor and, in the same pass, its digest or else its first
/// bad value.
template <class T, bool digests>
struct inspection_share {
    device_elements<T> x;
    bad_value_rule rule{};

    ASSAY_DEVICE inspection<T> operator()(worker own) const {
        inspection<T> found;
        const statistics_share<T> statistics{x};
        if constexpr (digests) {
            digest_meter<T> meter{0};
            found.values = statistics.scan(own, [&](const auto& values, std::uint64_t position) {
                meter.add(values, position);
            });
            found.digest = meter.total;
        } else {
            found.values = statistics(own);
            if constexpr (real_element<T>) {
                found.first_bad = rule.is_broken_by(found.values.range)
                                      ? first_bad_in_share(x, own, rule)
                                      : bad_value{};
            }
        }
        return found;
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
