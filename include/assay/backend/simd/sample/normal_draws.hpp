#pragma once

// The vector form of rules/sample/normal_draws.hpp, with the same operations in the same order.

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include <assay/backend/simd/sample/draws.hpp>
#include <assay/rules/sample/normal_draws.hpp>

namespace assay::detail::inline ASSAY_TARGET {

template <class T>
[[gnu::always_inline]] inline batch<T> unfused_product(const batch<T>& a, const batch<T>& b) {
    return in_register(a * b);
}

/// Returns `a * b + c` for two vectors in step, so that each fills the other's waits.
template <class T>
[[gnu::always_inline]] inline batch_pair<T> unfused_step(const batch_pair<T>& a,
                                                         const batch_pair<T>& b,
                                                         const batch_pair<T>& c) {
    return {unfused_product(a.first, b.first) + c.first,
            unfused_product(a.second, b.second) + c.second};
}

template <const auto& coefficients, std::size_t first, class T>
[[gnu::always_inline]] inline batch_pair<T> alternate_term_lanes(const batch_pair<T>& square) {
    constexpr T coefficient = coefficients[first];
    const batch_pair<T> own{batch<T>(coefficient), batch<T>(coefficient)};
    if constexpr (first + 2 < coefficients.size()) {
        return unfused_step(alternate_term_lanes<coefficients, first + 2>(square), square, own);
    } else {
        return own;
    }
}

template <const auto& coefficients, class T>
[[gnu::always_inline]] inline batch_pair<T> polynomial_lanes(const batch_pair<T>& x) {
    const batch_pair<T> square{unfused_product(x.first, x.first),
                               unfused_product(x.second, x.second)};
    return unfused_step(alternate_term_lanes<coefficients, 1>(square), x,
                        alternate_term_lanes<coefficients, 0>(square));
}

/// What the vector forms of the normal draws share. They turn batches of random bits into samples.
/// Each stage runs over the whole batch before the next starts, since the processor cannot overlap
/// enough of the long chains by itself.
template <std::floating_point T>
class normal_stages {
public:
    static void store(const philox_lanes& /*stream*/, const block_group& blocks, void* to) {
        const group_bits bits = bits_in_order(blocks);
#pragma GCC unroll 16
        for (std::size_t i = 0; i < bits.size(); ++i) {
            store_anywhere(static_cast<std::byte*>(to) + i * sizeof(wide_words), bits[i]);
        }
    }

protected:
    using vector = batch<T>;
    using unsigned_word = typename normal_draw<T>::bits_type;
    using unsigned_lanes = batch<unsigned_word>;
    static constexpr std::size_t width = vector::size;

    static batch_pair<T> pair_at(const T* from) { return {load<T>(from), load<T>(from + width)}; }

    /// Stores the samples, clamped to the least and the greatest value that `draw` allows.
    template <class Draw>
    static void store_within(const Draw& draw, T* to, const vector& samples) {
        store_anywhere(to,
                       xsimd::min(xsimd::max(samples, vector(draw.least)), vector(draw.greatest)));
    }

    /// Converts the bits that a sample uses. The halves of a float's are exact, so their sum is
    /// rounded once whether or not it is fused.
    static vector to_real(const unsigned_lanes& bits) {
        if constexpr (std::same_as<T, float>) {
            return in_register(
                xsimd::fma(xsimd::to_float(as<std::int32_t>(bits >> 16)), vector(0x1p16F),
                           xsimd::to_float(as<std::int32_t>(bits & unsigned_lanes(0xffffU)))));
        } else {
            return in_register(top_53_bits(bits));
        }
    }

    static vector split_fraction_of(const vector& y) {
        const unsigned_lanes fraction(unsigned_word{layout::fraction});
        return in_register(as<T>((above_root(y) & fraction) + unsigned_lanes(root_bits)) - T{1});
    }

    /// `f` holds the fractions of `y`, as for `minus_log2`.
    static batch_pair<T> minus_log2_of(const batch_pair<T>& y, const batch_pair<T>& f) {
        const batch_pair<T> variable =
            each(f, [](const vector& x) { return sizeof(T) == 4 ? x : x / (x + T{2}); });
        const batch_pair<T> sum = polynomial_lanes<normal_coefficients<T>::logarithm>(each(
            variable, [](const vector& x) { return sizeof(T) == 4 ? x : unfused_product(x, x); }));
        return {
            minus_exponent(above_root(y.first)) - unfused_product(variable.first, sum.first),
            minus_exponent(above_root(y.second)) - unfused_product(variable.second, sum.second)};
    }

private:
    using layout = float_layout<T>;
    static constexpr auto root_bits = static_cast<unsigned_word>(root_of_half_bits<T>);

    static unsigned_lanes above_root(const vector& y) {
        return as<unsigned_word>(y) - unsigned_lanes(root_bits);
    }

    /// A double's exponent is not positive here, so negating it gives a number that fits in the
    /// fraction of 2^52.
    static vector minus_exponent(const unsigned_lanes& bits) {
        if constexpr (std::same_as<T, float>) {
            return xsimd::to_float(words(0) - (as<std::int32_t>(bits) >> layout::fraction_bits));
        } else {
            const unsigned_lanes negated =
                (unsigned_lanes(unsigned_word{layout::fraction}) - bits) >> layout::fraction_bits;
            return in_register(in_register(as<T>(negated | as<unsigned_word>(vector(0x1p52)))) -
                               0x1p52);
        }
    }
};

template <std::floating_point T>
class draw_lanes<normal_draw<T>> : public normal_stages<T> {
    using stages = normal_stages<T>;
    using stages::pair_at, stages::width;
    using typename stages::unsigned_lanes, typename stages::unsigned_word, typename stages::vector;

public:
    explicit draw_lanes(const normal_draw<T>& draw) : draw_{draw} {}

    /// Replaces the bits that `store` wrote with their samples. `size` fills an even number of
    /// vectors, and is at most `tuning::normal_batch`.
    [[gnu::flatten, gnu::noinline]] void finish(T* values, std::size_t size) const {
        const normal_draw<T> draw = draw_;
        // NOLINTNEXTLINE(*-member-init): written first
        alignas(64) std::array<T, tuning::normal_batch> logarithms;
        for (std::size_t i = 0; i < size; i += width) {
            const unsigned_lanes bits =
                load<unsigned_word>(values + i) ^ unsigned_lanes(draw.mirror);
            const unsigned_lanes above = lanes_above(bits, draw.last_below);
            const vector base = as<T>((as<unsigned_word>(vector(draw.below)) & ~above) |
                                      (as<unsigned_word>(vector(draw.above)) & above));
            const vector q =
                base + unfused_product(stages::to_real(bits ^ above) + T{0.5}, vector(draw.step));
            store_anywhere(&logarithms[i], unfused_product(q, vector(T{1}) - q));
            // The sign goes on this factor, which changes no digit of the product.
            store_anywhere(values + i, as<unsigned_word>(vector(T{1}) - (q + q)) ^
                                           (~above & unsigned_lanes(sign_bit)));
        }
        for (std::size_t i = 0; i < size; i += 2 * width) {
            const batch_pair<T> y = pair_at(&logarithms[i]);
            const batch_pair<T> found = stages::minus_log2_of(
                y, {stages::split_fraction_of(y.first), stages::split_fraction_of(y.second)});
            store_anywhere(&logarithms[i], in_register(found.first) - T{2});
            store_anywhere(&logarithms[i + width], in_register(found.second) - T{2});
        }
        for (std::size_t i = 0; i < size; i += 2 * width) {
            const batch_pair<T> w = pair_at(&logarithms[i]);
            const vector tail_from(fitted::tail_from);
            batch_pair<T> ratio = polynomial_lanes<fitted::centre>(
                each(w, [](const vector& x) { return x - fitted::centre_middle; }));
            if (xsimd::any(xsimd::max(w.first, w.second) >= tail_from)) [[unlikely]] {
                const batch_pair<T> tail =
                    polynomial_lanes<fitted::tail>(each(w, [&](const vector& x) {
                        return square_root(xsimd::max(x, tail_from)) - fitted::tail_middle;
                    }));
                ratio = {choose(w.first >= tail_from, tail.first, ratio.first),
                         choose(w.second >= tail_from, tail.second, ratio.second)};
            }
            const auto write = [&](T* at, const vector& own) {
                const vector sample =
                    unfused_product(vector(draw.stddev), unfused_product(own, load<T>(at))) +
                    draw.mean;
                stages::store_within(draw, at, sample);
            };
            write(values + i, ratio.first);
            write(values + i + width, ratio.second);
        }
    }

private:
    using fitted = normal_coefficients<T>;
    static constexpr int word_bits = 8 * sizeof(T);
    static constexpr unsigned_word sign_bit = unsigned_word{1} << (word_bits - 1);

    /// Returns all ones in the lanes that are above `limit`, and zeros in the others.
    static unsigned_lanes lanes_above(const unsigned_lanes& bits, unsigned_word limit) {
        using word = word_t<T>;
        const auto is_above = as<word>(bits ^ unsigned_lanes(sign_bit)) >
                              batch<word>(static_cast<word>(limit ^ sign_bit));
        if constexpr (has_mask_registers) {
            return as<unsigned_word>(choose(is_above, batch<word>(word{-1}), batch<word>(word{0})));
        } else {
            return same_bits<typename unsigned_lanes::register_type>(is_above.data);
        }
    }

    normal_draw<T> draw_;
};

template <std::floating_point T>
class draw_lanes<near_bound_draw<T>> : public normal_stages<T> {
    using stages = normal_stages<T>;
    using stages::pair_at, stages::width;
    using typename stages::unsigned_lanes, typename stages::unsigned_word, typename stages::vector;

public:
    explicit draw_lanes(const near_bound_draw<T>& draw) : draw_{draw} {}

    /// It has the contract of the other `finish`.
    [[gnu::flatten, gnu::noinline]] void finish(T* values, std::size_t size) const {
        const near_bound_draw<T> draw = draw_;
        // NOLINTNEXTLINE(*-member-init): written first
        alignas(64) std::array<T, tuning::normal_batch> fractions;
        for (std::size_t i = 0; i < size; i += width) {
            const unsigned_lanes bits =
                load<unsigned_word>(values + i) ^ unsigned_lanes(draw.mirror);
            const vector minus_before =
                unfused_product(stages::to_real(bits) + T{0.5}, vector(-draw.step));
            const vector after =
                unfused_product(stages::to_real(~bits) + T{0.5}, vector(draw.step)) + draw.beyond;
            store_anywhere(values + i, after);
            store_anywhere(&fractions[i], choose(after > vector(draw.near_one), minus_before,
                                                 stages::split_fraction_of(after)));
        }
        for (std::size_t i = 0; i < size; i += 2 * width) {
            const batch_pair<T> found =
                stages::minus_log2_of(pair_at(values + i), pair_at(&fractions[i]));
            store_anywhere(values + i, in_register(found.first) * draw.scale);
            store_anywhere(values + i + width, in_register(found.second) * draw.scale);
        }
        for (std::size_t i = 0; i < size; i += 2 * width) {
            const batch_pair<T> x = pair_at(values + i);
            batch_pair<T> sum{vector(draw.coefficients.back()), vector(draw.coefficients.back())};
#pragma GCC unroll 16
            for (std::size_t term = 2; term <= draw.terms; ++term) {
                const vector own(draw.coefficients[draw.terms - term]);
                sum = unfused_step(sum, x, {own, own});
            }
            const auto write = [&](T* at, const vector& share) {
                const vector sample = unfused_product(vector(draw.reach), share) + draw.bound;
                stages::store_within(draw, at, sample);
            };
            write(values + i, unfused_product(sum.first, x.first));
            write(values + i + width, unfused_product(sum.second, x.second));
        }
    }

private:
    near_bound_draw<T> draw_;
};

/// Writes groups of samples for a draw that first stores its random bits. `store_bits(to, groups)`
/// writes the bits of the next `groups` groups.
template <std::size_t group_size, class T, class Lanes, class StoreBits>
void write_in_batches(const Lanes& lanes, T* to, std::uint64_t groups, StoreBits store_bits) {
    constexpr std::uint64_t most = tuning::normal_batch / group_size;
    while (groups > 0) {
        const std::uint64_t taken = groups < most ? groups : most;
        const std::size_t size = taken * group_size;
        if constexpr (half_element<T>) {
            // NOLINTNEXTLINE(*-member-init): written first
            alignas(64) std::array<float, tuning::normal_batch> wide;
            store_bits(wide.data(), taken);
            lanes.finish(wide.data(), size);
            for (std::size_t i = 0; i < size; i += 2 * lane_count) {
                store_nearest(to + i, {load<float>(&wide[i]), load<float>(&wide[i + lane_count])});
            }
        } else {
            store_bits(to, taken);
            lanes.finish(to, size);
        }
        to += size;
        groups -= taken;
    }
}

template <half_element T, class Wide>
class draw_lanes<half_normal_draw<T, Wide>> : public draw_lanes<Wide> {
public:
    explicit draw_lanes(const half_normal_draw<T, Wide>& draw) : draw_lanes<Wide>{draw.wide} {}
};

/// Whether the vector form of a draw works in two stages, `store` and `finish`.
template <class Draw>
concept has_two_stages = requires { &draw_lanes<Draw>::finish; };

/// Stores the random bits of `groups` groups of consecutive blocks, from number `block`. The
/// blocks' numbers must share their high word.
template <class = void>
[[gnu::flatten, gnu::noinline]] void store_random_bits(const philox_lanes& stream, void* to,
                                                       std::uint64_t block, std::uint64_t groups) {
    stream.for_each_group(block, groups, [&](const block_group& blocks) {
        normal_stages<float>::store(stream, blocks, to);
        to = static_cast<std::byte*>(to) + sizeof(group_bits);
    });
}

}  // namespace assay::detail::inline ASSAY_TARGET
