#pragma once

// The vector form of each draw in rules/sample/draws.hpp, which turns a group of encrypted Philox
// blocks into samples in memory.

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include <assay/backend/simd/sample/philox.hpp>
#include <assay/backend/simd/vector/intrinsics.hpp>
#include <assay/rules/sample/draws.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The random bits of a `block_group`, in the order of their positions in the stream.
using group_bits = std::array<wide_words, 2 * sets_per_group>;

inline group_bits bits_in_order(const block_group& blocks) {
    group_bits bits;  // NOLINT(*-member-init): filled next
#pragma GCC unroll 8
    for (std::size_t i = 0; i < sets_per_group; ++i) {
        const batch_pair<std::uint64_t> set = interleave_low_words(blocks[i]);
        bits[2 * i] = set.first;
        bits[2 * i + 1] = set.second;
    }
    return bits;
}

/// The vector form of `Draw`. Its `store(stream, blocks, to)` writes all the samples of one
/// encrypted group to `to`, with the same bits as `Draw` gives.
template <class Draw>
class draw_lanes;

template <std::floating_point T>
class draw_lanes<real_draw<T>> {
public:
    /// Multiplying by a power of two is exact, so `unit` is usually folded into the width, which
    /// saves a multiplication. Extreme ranges cannot do that: those whose width overflows, and
    /// those so narrow that the product would be subnormal.
    explicit draw_lanes(const real_draw<T>& draw)
        : draw_{draw},
          extreme_{draw.scale != 1 || draw.width < std::numeric_limits<T>::min() / draw.unit},
          step_{extreme_ ? draw.unit : draw.width * draw.unit} {}

    void store(const philox_lanes& /*stream*/, const block_group& blocks, T* to) const {
        for_each_pair(blocks, [to](std::size_t at, const batch_pair<T>& samples) {
            samples.first.store_unaligned(to + at);
            samples.second.store_unaligned(to + at + batch<T>::size);
        });
    }

    /// Calls `put(index, samples)` for each pair of registers of samples, where `index` is the
    /// place of their first sample in the group.
    template <class Put>
    void for_each_pair(const block_group& blocks, Put put) const {
        if (extreme_) [[unlikely]] {
            finish_each(blocks, put, [this](const batch<T>& x) {
                return shifted(x * draw_.width) * draw_.scale;
            });
        } else {
            finish_each(blocks, put, [this](const batch<T>& x) { return shifted(x); });
        }
    }

private:
    template <class Put, class Finish>
    void finish_each(const block_group& blocks, Put put, Finish finish) const {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < sets_per_group; ++i) {
            put(2 * i * batch<T>::size,
                each(interleave_low_words(blocks[i]),
                     [&](const wide_words& bits) { return finish(top_bits(bits) * step_); }));
        }
    }

    /// The leading random bits of each sample, as many as T has digits, converted exactly.
    static batch<T> top_bits(const wide_words& bits) {
        if constexpr (std::same_as<T, float>) {
            return xsimd::to_float(as<std::int32_t>(as<std::uint32_t>(bits) >> 8));
        } else {
            return top_53_bits(bits);
        }
    }

    [[nodiscard]] batch<T> shifted(const batch<T>& distance) const {
        return xsimd::min(distance, batch<T>(draw_.cap)) + draw_.base;
    }

    real_draw<T> draw_;
    bool extreme_;
    T step_;
};

/// Rounds floats within the range of T to nearest, and stores them.
template <half_element T>
void store_nearest(T* to, const batch_pair<float>& x) {
    if constexpr (same_element<T, float16>) {
        store_nearest_float16(to, x.first);
        store_nearest_float16(to + lane_count, x.second);
    } else {
        store_anywhere(to, top_halves(each(x, [](const batch<float>& sample) {
                           const words bits = as<std::int32_t>(sample);
                           return wrapping_sum(bits, ((bits >> 16) & words(1)) + 0x7fff);
                       })));
    }
}

template <half_element T>
class draw_lanes<half_draw<T>> {
public:
    explicit draw_lanes(const half_draw<T>& draw)
        : wide_{draw.wide},
          least_{draw.least},
          greatest_{draw.greatest},
          rounds_to_nearest_{draw.rounds_to_nearest},
          raises_{draw.least > draw.wide.base * draw.wide.scale} {}

    void store(const philox_lanes& /*stream*/, const block_group& blocks, T* to) const {
        if (rounds_to_nearest_) {
            wide_.for_each_pair(blocks, [&](std::size_t at, const batch_pair<float>& samples) {
                store_nearest(to + at, each(samples, [&](const batch<float>& x) {
                                  return xsimd::min(xsimd::max(x, batch<float>(least_)),
                                                    batch<float>(greatest_));
                              }));
            });
        } else if (raises_) {
            wide_.for_each_pair(blocks, [&](std::size_t at, const batch_pair<float>& samples) {
                store_rounded_down(to + at, each(samples, [&](const batch<float>& x) {
                                       return xsimd::max(x, batch<float>(least_));
                                   }));
            });
        } else {
            wide_.for_each_pair(blocks, [to](std::size_t at, const batch_pair<float>& samples) {
                store_rounded_down(to + at, samples);
            });
        }
    }

private:
    static void store_rounded_down(T* to, const batch_pair<float>& x) {
        if constexpr (same_element<T, float16>) {
            store_float16(to, x.first);
            store_float16(to + lane_count, x.second);
        } else {  // truncating to bfloat16 would round a negative value up, so it is adjusted first
            store_anywhere(to, top_halves(each(x, [](const batch<float>& sample) {
                               const words bits = as<std::int32_t>(sample);
                               if constexpr (has_mask_registers) {
                                   return choose(bits < words(0), bits + 0xffff, bits);
                               }
                               return bits + ((bits >> 31) & words(0xffff));
                           })));
        }
    }

    draw_lanes<real_draw<float>> wide_;
    float least_;
    float greatest_;
    bool rounds_to_nearest_;
    bool raises_;
};

/// The low and high halves of each lane's double-width product with one factor.
template <class Bits>
struct full_product {
    batch<Bits> low;
    batch<Bits> high;
};

inline full_product<std::uint32_t> multiply_fully(const unsigned_words& x, std::uint32_t factor) {
    const wide_words even = multiply_low_halves(as<std::uint64_t>(x), wide_words(factor));
    const wide_words odd = multiply_low_halves(as<std::uint64_t>(x) >> 32, wide_words(factor));
    const wide_words half(0xffffffffU);
    return {as<std::uint32_t>((even & half) | (odd << 32)),
            as<std::uint32_t>((even >> 32) | (odd & ~half))};
}

inline full_product<std::uint64_t> multiply_fully(const wide_words& x, std::uint64_t factor) {
    const wide_words half(0xffffffffU);
    const wide_words lowest = multiply_low_halves(x, wide_words(factor));
    const wide_words middle = multiply_low_halves(x >> 32, wide_words(factor)) + (lowest >> 32);
    const wide_words cross = multiply_low_halves(x, wide_words(factor >> 32)) + (middle & half);
    const wide_words highest = multiply_low_halves(x >> 32, wide_words(factor >> 32));
    return {(lowest & half) | (cross << 32), highest + (middle >> 32) + (cross >> 32)};
}

template <std::integral T, class Bits>
class draw_lanes<integer_draw<T, Bits>> {
public:
    explicit draw_lanes(const integer_draw<T, Bits>& draw) : draw_{draw} {}

    void store(const philox_lanes& stream, const block_group& blocks, T* to) const {
        const group_bits bits = bits_in_order(blocks);
        if (store_all(bits, to)) [[unlikely]] {
            redraw(stream, blocks, bits, to);
        }
    }

private:
    using word = std::make_signed_t<Bits>;

    /// The mask of the lanes that `integer_draw` rejects, given the low halves of their products.
    /// The comparison is unsigned, but flipping the sign bits lets it use the signed one that every
    /// processor has.
    [[nodiscard]] auto rejected(const batch<Bits>& low) const {
        const batch<word> sign(std::numeric_limits<word>::min());
        return (as<word>(low) ^ sign) < (batch<word>(static_cast<word>(draw_.threshold)) ^ sign);
    }

    /// Stores the samples that these bits give, and returns whether any of them is rejected.
    bool store_all(const group_bits& bits, T* to) const {
        auto any = batch<word>(word{0}) < batch<word>(word{0});
#pragma GCC unroll 16
        for (std::size_t i = 0; i < 2 * sets_per_group; ++i) {
            const full_product<Bits> product = multiply_fully(as<Bits>(bits[i]), draw_.choices);
            store_samples(draw_.choices == 0 ? as<Bits>(bits[i]) : product.high,
                          to + i * batch<Bits>::size);
            any = any | rejected(product.low);
        }
        return xsimd::any(any);
    }

    /// Encrypts the blocks again and replaces the rejected bits, until none is rejected. Then it
    /// stores the samples.
    [[gnu::noinline, gnu::flatten]] void redraw(const philox_lanes& stream, block_group blocks,
                                                group_bits bits, T* to) const {
        do {
            stream.encrypt_noinline(blocks);
            const group_bits fresh = bits_in_order(blocks);
#pragma GCC unroll 16
            for (std::size_t i = 0; i < 2 * sets_per_group; ++i) {
                const auto is_rejected =
                    rejected(multiply_fully(as<Bits>(bits[i]), draw_.choices).low);
                bits[i] =
                    as<std::uint64_t>(choose(is_rejected, as<word>(fresh[i]), as<word>(bits[i])));
            }
        } while (store_all(bits, to));
    }

    void store_samples(const batch<Bits>& distances, T* to) const {
        if constexpr (sizeof(T) == sizeof(Bits)) {
            store_anywhere(to, distances + batch<Bits>(static_cast<Bits>(draw_.low)));
        } else {
            const auto each = to_array(distances);
            std::array<T, batch<Bits>::size> samples{};
            for (std::size_t i = 0; i < samples.size(); ++i) {
                samples[i] = draw_.above_low(each[i]);
            }
            std::memcpy(to, samples.data(), sizeof samples);
        }
    }

    integer_draw<T, Bits> draw_;
};

template <class T>
class draw_lanes<bernoulli_draw<T>> {
public:
    explicit draw_lanes(const bernoulli_draw<T>& draw)
        : last_{static_cast<std::int32_t>(draw.last) ^ sign}, hit_{same_bits<bits>(draw.hit)} {}

    void store(const philox_lanes& /*stream*/, const block_group& blocks, T* to) const {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < sets_per_group; ++i) {
            store_set(interleave_low_words(blocks[i]), to + 2 * i * lane_count);
        }
    }

private:
    using bits = unsigned_of_size<sizeof(T)>;
    static constexpr std::int32_t sign = std::numeric_limits<std::int32_t>::min();

    /// Returns `hit` in the lanes that are hits, and 0 in the others. Flipping the sign bits lets
    /// it use the signed comparison that every processor has.
    [[nodiscard]] batch_pair<std::int32_t> samples_of(const batch_pair<std::uint64_t>& set,
                                                      std::uint32_t hit) const {
        return each(set, [&](const wide_words& x) {
            return choose((as<std::int32_t>(x) ^ words(sign)) > words(last_), words(0),
                          words(static_cast<std::int32_t>(hit)));
        });
    }

    void store_set(const batch_pair<std::uint64_t>& set, T* to) const {
        if constexpr (sizeof(T) == 1) {
            // The shift puts each two neighbouring samples side by side in the top half of a word.
            const words halves = top_halves(samples_of(set, hit_ * 0x01010000U)) << 8;
            std::memcpy(static_cast<void*>(to), to_array(top_halves({halves, halves})).data(),
                        2 * lane_count);
        } else if constexpr (sizeof(T) == 2) {
            store_anywhere(to, top_halves(samples_of(set, hit_ * 0x10000U)));
        } else if constexpr (sizeof(T) == 4) {
            const batch_pair<std::int32_t> samples = samples_of(set, hit_);
            store_anywhere(to, samples.first);
            store_anywhere(to + lane_count, samples.second);
        } else {
            const batch_pair<std::int32_t> low = samples_of(set, low_half(hit_));
            const batch_pair<std::int32_t> high = samples_of(set, high_half(hit_));
            store_joined(to, low.first, high.first);
            store_joined(to + lane_count, low.second, high.second);
        }
    }

    std::int32_t last_;
    bits hit_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
