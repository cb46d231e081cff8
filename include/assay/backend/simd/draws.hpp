#pragma once

// The vector form of each draw: it turns a set of encrypted blocks into samples in memory.

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include <assay/backend/simd/intrinsics.hpp>
#include <assay/backend/simd/philox.hpp>
#include <assay/rules/draws.hpp>

namespace assay::detail::inline ASSAY_TARGET {

template <class Draw>
class draw_lanes;

template <std::floating_point T>
class draw_lanes<real_draw<T>> {
public:
    /// Scaling by a power of two is exact, so most ranges fold the unit into the width.
    explicit draw_lanes(const real_draw<T>& draw)
        : draw_{draw},
          extreme_{draw.scale != 1 || draw.width < std::numeric_limits<T>::min() / draw.unit},
          step_{extreme_ ? draw.unit : draw.width * draw.unit} {}

    void store(const philox_lanes& /*stream*/, const block_set& blocks, T* to) const {
        const twin<std::uint64_t> bits = interleave_low_words(blocks);
        store_samples(bits.first, to);
        store_samples(bits.second, to + batch<T>::size);
    }

private:
    void store_samples(const wide_words& bits, T* to) const {
        const batch<T> scaled = top_bits(bits) * step_;
        if (extreme_) [[unlikely]] {
            (shifted(scaled * draw_.width) * draw_.scale).store_unaligned(to);
        } else {
            shifted(scaled).store_unaligned(to);
        }
    }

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

/// Both halves of each lane's product with one factor.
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

    void store(const philox_lanes& stream, const block_set& blocks, T* to) const {
        twin<std::uint64_t> bits = interleave_low_words(blocks);
        if (any_rejected(bits)) [[unlikely]] {
            bits = redraw(stream, blocks, bits);
        }
        store_samples(as<Bits>(bits.first), to);
        store_samples(as<Bits>(bits.second), to + batch<Bits>::size);
    }

private:
    using word = std::make_signed_t<Bits>;

    /// Flipping the sign bits lets the signed comparison, which every processor has, do the work.
    [[nodiscard]] auto rejected(const wide_words& bits) const {
        const batch<word> sign(std::numeric_limits<word>::min());
        return (as<word>(multiply_fully(as<Bits>(bits), draw_.choices).low) ^ sign) <
               (batch<word>(static_cast<word>(draw_.threshold)) ^ sign);
    }

    [[nodiscard]] bool any_rejected(const twin<std::uint64_t>& bits) const {
        return xsimd::any(rejected(bits.first) | rejected(bits.second));
    }

    [[nodiscard, gnu::noinline]] twin<std::uint64_t> redraw(const philox_lanes& stream,
                                                            block_set blocks,
                                                            twin<std::uint64_t> bits) const {
        const auto replace = [this](const wide_words& old, const wide_words& fresh) {
            return as<std::uint64_t>(choose(rejected(old), as<word>(fresh), as<word>(old)));
        };
        for (std::array<block_set, 1> sets{blocks}; any_rejected(bits);) {
            stream.encrypt(sets);
            const twin<std::uint64_t> fresh = interleave_low_words(sets[0]);
            bits = {replace(bits.first, fresh.first), replace(bits.second, fresh.second)};
        }
        return bits;
    }

    void store_samples(const batch<Bits>& bits, T* to) const {
        const auto distances =
            to_array(draw_.choices == 0 ? bits : multiply_fully(bits, draw_.choices).high);
        std::array<T, batch<Bits>::size> samples{};
        for (std::size_t i = 0; i < samples.size(); ++i) {
            samples[i] = draw_.above_low(distances[i]);
        }
        std::memcpy(to, samples.data(), sizeof samples);
    }

    integer_draw<T, Bits> draw_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
