#pragma once

// The vector types of the simd backend, and basic operations on them. A lane is one element of a
// vector, and a word is 32 bits. A kernel takes as many elements at a time as a register has words,
// so 64-bit elements fill two registers.

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

#include <assay/backend/simd/target.hpp>
#include <assay/backend/simd/tuning.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// One register of lanes of type V. To repeat a scalar in every lane, use parentheses: xsimd 8
/// takes braces for a list of all the lanes.
template <class V>
using batch = xsimd::batch<V, arch>;
using words = batch<std::int32_t>;
using unsigned_words = batch<std::uint32_t>;
using wide_words = batch<std::uint64_t>;
using word_mask = words::batch_bool_type;

inline constexpr std::size_t lane_count = words::size;

/// Two registers that act as one vector. `first` has the lower lanes.
template <class V>
struct batch_pair {
    batch<V> first;
    batch<V> second;
};

/// A vector of `lane_count` values of type V: one register, or a pair for 64-bit types.
template <class V>
using lanes = std::conditional_t<sizeof(V) == 8, batch_pair<V>, batch<V>>;

/// Applies `f` to each register of a pair, or to a single register, and returns the results.
template <class V, class F>
auto each(const batch_pair<V>& x, F f) {
    return batch_pair<typename decltype(f(x.first))::value_type>{f(x.first), f(x.second)};
}

template <class V, class F>
auto each(const batch<V>& x, F f) {
    return f(x);
}

/// A vector with `value` in all `lane_count` lanes.
template <class V>
lanes<V> splat(V value) {
    if constexpr (sizeof(V) == 8) {
        return {batch<V>(value), batch<V>(value)};
    } else {
        return batch<V>(value);
    }
}

/// Does what std::bit_cast does. That one is compiled without the wide instruction sets of the
/// dispatch backend, so it cannot take or return their registers.
template <class To, class From>
[[gnu::always_inline]] inline To same_bits(const From& x) {
    return __builtin_bit_cast(To, x);
}

/// Reinterprets a register's bits as lanes of type `To`. xsimd's own cast is not used, because its
/// template arguments changed between releases.
template <class To, class From>
batch<To> as(const batch<From>& x) {
    return same_bits<typename batch<To>::register_type>(x.data);
}

/// Adds signed lanes, wrapping on overflow. Plain `+` must not overflow, because on NEON it is
/// C++'s signed addition.
template <std::signed_integral V>
batch<V> wrapping_sum(const batch<V>& a, const batch<V>& b) {
    return as<V>(as<std::make_unsigned_t<V>>(a) + as<std::make_unsigned_t<V>>(b));
}

/// Loads one register from memory of any type and alignment.
template <class V>
batch<V> load(const void* from) {
    typename batch<V>::register_type bits;
    std::memcpy(&bits, from, sizeof bits);
    return bits;
}

/// Stores one register to memory of any type and alignment. It is not named `store`, because such a
/// call would find xsimd's function, which needs aligned memory.
template <class V>
void store_anywhere(void* to, const batch<V>& x) {
    const typename batch<V>::register_type bits = x.data;
    std::memcpy(to, &bits, sizeof bits);
}

template <class V>
std::array<V, batch<V>::size> to_array(const batch<V>& x) {
    return same_bits<std::array<V, batch<V>::size>>(x.data);
}

/// The compiler's built-in vector of `size` lanes, used for shuffles that xsimd lacks in some
/// widths or releases.
template <class V, std::size_t size>
struct plain_vector {
    using type [[gnu::vector_size(size * sizeof(V))]] = V;

    /// Reduces the lanes to one value, by repeatedly combining the two halves with `join`.
    template <class Join>
    static V fold(const type& x, Join join) {
        if constexpr (size == 2) {
            return join(x[0], x[1]);
        } else {
            return [&]<std::size_t... i>(std::index_sequence<i...>) {
                return plain_vector<V, size / 2>::fold(
                    join(__builtin_shufflevector(x, x, i...),
                         __builtin_shufflevector(x, x, (size / 2 + i)...)),
                    join);
            }(std::make_index_sequence<size / 2>{});
        }
    }
};

/// Reduces a register's lanes to one value. `join` must accept two values, and also two built-in
/// vectors of them. The lanes are not combined from left to right.
template <class V, class Join>
V fold_lanes(const batch<V>& x, Join join) {
    using plain = plain_vector<V, batch<V>::size>;
    return plain::fold(same_bits<typename plain::type>(x.data), join);
}

template <class V>
V sum_of_lanes(const batch<V>& x) {
    return fold_lanes(x, [](auto a, auto b) { return a + b; });
}

/// Stores `lane_count` values of 64 bits, whose halves are the lanes of `low` and `high`.
inline void store_joined(void* to, const words& low, const words& high) {
    using plain = plain_vector<std::int32_t, lane_count>::type;
    const auto a = same_bits<plain>(low.data);
    const auto b = same_bits<plain>(high.data);
    [&]<std::size_t... i>(std::index_sequence<i...>) {
        const plain front = __builtin_shufflevector(a, b, (i / 2 + i % 2 * lane_count)...);
        const plain back =
            __builtin_shufflevector(a, b, ((lane_count + i) / 2 + i % 2 * lane_count)...);
        std::memcpy(to, &front, sizeof front);
        std::memcpy(static_cast<std::byte*>(to) + sizeof front, &back, sizeof back);
    }(std::make_index_sequence<lane_count>{});
}

/// As many registers as hold four doubles, in their first lanes.
using four_doubles = std::array<batch<double>, batch<double>::size == 2 ? 2 : 1>;

/// Lane i of the result is the sum of the lanes i and `i ^ step`. They are those of `a` if the bit
/// `step` of i is clear, and otherwise those of `b`.
template <std::size_t step, class V, std::size_t... i>
batch<V> sum_partners(const batch<V>& a, const batch<V>& b, std::index_sequence<i...> /*lanes*/) {
    constexpr std::size_t size = sizeof...(i);
    using plain = typename plain_vector<V, size>::type;
    const auto first = same_bits<plain>(a.data);
    const auto second = same_bits<plain>(b.data);
    const plain sum = __builtin_shufflevector(first, second, (i + i / step % 2 * size)...) +
                      __builtin_shufflevector(first, second, ((i ^ step) + i / step % 2 * size)...);
    return same_bits<typename batch<V>::register_type>(sum);
}

/// Returns the sum of the lanes of each register, with far fewer shuffles than four separate sums.
template <std::same_as<double> V>
four_doubles four_sums(const std::array<batch<V>, 4>& x) {
    constexpr std::make_index_sequence<batch<V>::size> all{};
    const batch<V> front = sum_partners<1>(x[0], x[1], all);
    const batch<V> back = sum_partners<1>(x[2], x[3], all);
    if constexpr (batch<V>::size == 2) {
        return std::array{front, back};
    } else if constexpr (batch<V>::size == 4) {
        return std::array{sum_partners<2>(front, back, all)};
    } else {
        static_assert(batch<V>::size == 8);
        const batch<V> halves = sum_partners<2>(front, back, all);
        return std::array{sum_partners<4>(halves, halves, all)};
    }
}

/// The lanes start, start + step, start + 2 * step, ... modulo 2^32.
inline unsigned_words progression(std::uint32_t start, std::uint32_t step) {
    std::array<std::uint32_t, lane_count> steps{};
    for (std::uint32_t lane = 0; lane < lane_count; ++lane) {
        steps[lane] = lane * step;
    }
    return load<std::uint32_t>(steps.data()) + unsigned_words(start);
}

/// Prefetches the memory of `count` elements, `distance` bytes after `values`. That may lie
/// past the end of the tensor, which is safe because a prefetch cannot fault.
template <std::size_t count, class T>
void prefetch_ahead(const T* values, std::size_t distance = tuning::prefetch_bytes) {
    const auto address = std::bit_cast<std::uintptr_t>(values) + distance;
#pragma GCC unroll 4
    for (std::size_t line = 0; line < count * sizeof(T); line += 64) {
        __builtin_prefetch(std::bit_cast<const void*>(address + line));
    }
}

/// Calls the C library's memcpy. Where GCC knows that the size is small, its default tuning uses
/// `rep movs` instead, which takes tens of nanoseconds to start.
inline void copy_few_bytes(void* to, const void* from, std::size_t size) {
    asm("" : "+r"(size));  // NOLINT(*-no-assembler)
    std::memcpy(to, from, size);
}

/// Copies `tail`, which has at most `size` elements, to `to`, and pads the copy with `filler`.
/// Vector code can then load it whole without reading past the tensor.
template <std::size_t size, class T>
void copy_padded(std::span<const T> tail, T filler, std::array<T, size>& to) {
#pragma GCC unroll 32
    for (std::size_t i = 0; i < size; ++i) {
        to[i] = filler;
    }
    copy_few_bytes(to.data(), tail.data(), tail.size_bytes());
}

/// Calls `visit(values)` with a pointer to each group of `size` elements of `run`. The last group
/// is padded with `filler`. Set `prefetch` for a loop with much arithmetic; it slows a loop that
/// only waits for memory.
template <std::size_t size, bool prefetch = false, class T, class Visit>
void for_each_group(std::span<const T> run, T filler, Visit visit) {
    const std::size_t whole = run.size() / size * size;
    std::array<T, size> last;  // NOLINT(*-member-init): filled if it is used
    if (whole < run.size()) {
        copy_padded(run.subspan(whole), filler, last);
    }
    // The padded group goes through the same loop, so that `visit` is compiled only once.
    const T* next = run.data();
    const T* end = next + whole;
    for (bool has_last = whole < run.size();; has_last = false) {
        for (; next != end; next += size) {
            if constexpr (prefetch) {
                prefetch_ahead<size>(next);
            }
            visit(next);
        }
        if (!has_last) {
            return;
        }
        next = last.data();
        end = next + size;
    }
}

}  // namespace assay::detail::inline ASSAY_TARGET
