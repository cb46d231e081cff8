#pragma once

// The vector operations that xsimd lacks, written with x86 intrinsics. portable.hpp gives their
// contracts, and the forms used on other processors. No other file of this backend uses intrinsics.

#include <array>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <assay/backend/simd/vector/lanes.hpp>
#include <assay/backend/simd/vector/portable.hpp>

#if ASSAY_X86_BITS > 0
#include <immintrin.h>
#endif

// NOLINTBEGIN(portability-simd-intrinsics)
namespace assay::detail::inline ASSAY_TARGET {

#if ASSAY_X86_BITS == 512

template <class T>
words load_extended(const void* values) {
    std::conditional_t<sizeof(T) == 1, xsimd::batch<std::int8_t, xsimd::sse2>,
                       xsimd::batch<std::int8_t, xsimd::avx2>>
        packed;
    std::memcpy(&packed.data, values, sizeof packed);
    if constexpr (sizeof(T) == 1) {
        return std::is_signed_v<T> ? _mm512_cvtepi8_epi32(packed) : _mm512_cvtepu8_epi32(packed);
    } else {
        return std::is_signed_v<T> ? _mm512_cvtepi16_epi32(packed) : _mm512_cvtepu16_epi32(packed);
    }
}

inline words top_halves(const batch_pair<std::int32_t>& x) {
    const words odd = as<std::int32_t>(progression(0x30001, 0x40004));
    return _mm512_permutex2var_epi16(x.first, odd, x.second);
}

inline batch<float> load_float16(const void* from) {
    return _mm512_cvtph_ps(_mm256_loadu_si256(static_cast<const __m256i*>(from)));
}

inline void store_float16(void* to, const batch<float>& x) {
    _mm256_storeu_si256(static_cast<__m256i*>(to),
                        _mm512_maskz_cvtps_ph(0xffff, x, _MM_FROUND_TO_NEG_INF));
}

inline void store_nearest_float16(void* to, const batch<float>& x) {
    _mm256_storeu_si256(static_cast<__m256i*>(to),
                        _mm512_maskz_cvtps_ph(0xffff, x, _MM_FROUND_TO_NEAREST_INT));
}

inline batch_pair<double> widen(const batch<float>& x) {
    return {_mm512_cvtps_pd(_mm512_castps512_ps256(x)),
            _mm512_cvtps_pd(_mm512_extractf32x8_ps(x, 1))};
}

inline batch_pair<double> load_widened(const float* from) {
    return {_mm512_cvtps_pd(_mm256_loadu_ps(from)), _mm512_cvtps_pd(_mm256_loadu_ps(from + 8))};
}

#ifdef __F16C__
inline batch_pair<double> load_widened_float16(const void* from) {
    const auto* const halves = static_cast<const __m128i*>(from);
    return {_mm512_cvtps_pd(_mm256_cvtph_ps(_mm_loadu_si128(halves))),
            _mm512_cvtps_pd(_mm256_cvtph_ps(_mm_loadu_si128(halves + 1)))};
}
#endif

inline batch_pair<double> load_widened_bfloat16(const void* from) {
    const auto* const halves = static_cast<const __m128i*>(from);
    // This puts each of 8 elements in the top of a word. An index of -1 gives a zero byte.
    const __m256i to_tops = _mm256_setr_epi16(-1, 0x100, -1, 0x302, -1, 0x504, -1, 0x706, -1, 0x908,
                                              -1, 0xb0a, -1, 0xd0c, -1, 0xf0e);
    const __m256i first = _mm256_broadcastsi128_si256(_mm_loadu_si128(halves));
    const __m256i second = _mm256_broadcastsi128_si256(_mm_loadu_si128(halves + 1));
    return {_mm512_cvtps_pd(_mm256_castsi256_ps(_mm256_shuffle_epi8(first, to_tops))),
            _mm512_cvtps_pd(_mm256_castsi256_ps(_mm256_shuffle_epi8(second, to_tops)))};
}

inline words paired_products(const batch<std::int16_t>& a, const batch<std::int16_t>& b) {
    return _mm512_madd_epi16(a, b);
}

inline batch_pair<double> widen(const words& x) {
    return {_mm512_cvtepi32_pd(_mm512_castsi512_si256(x)),
            _mm512_cvtepi32_pd(_mm512_extracti32x8_epi32(x, 1))};
}

template <int half, class V>
words half_words(const batch_pair<V>& x) {
    const __m512i even =
        _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    return _mm512_permutex2var_epi32(as<std::int32_t>(x.first), words(even) + words(half),
                                     as<std::int32_t>(x.second));
}

template <class V>
word_mask less(const batch_pair<V>& a, const batch_pair<V>& b) {
    return _mm512_kunpackb((a.second < b.second).data, (a.first < b.first).data);
}

// At -O0, GCC's gathers are macros that pass an unsigned mask as a signed one.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
template <class V>
lanes<V> gather(const V* table, const words& index) {
    if constexpr (sizeof(V) == 4) {
        return as<V>(words(_mm512_i32gather_epi32(index, table, 4)));
    } else {
        return {
            as<V>(words(_mm512_i32gather_epi64(_mm512_castsi512_si256(index), table, 8))),
            as<V>(words(_mm512_i32gather_epi64(_mm512_extracti32x8_epi32(index, 1), table, 8)))};
    }
}
#pragma GCC diagnostic pop

inline batch<std::uint64_t> multiply_low_halves(const batch<std::uint64_t>& a,
                                                const batch<std::uint64_t>& b) {
    return _mm512_mul_epu32(a, b);
}

inline wide_words swap_halves(const wide_words& x) {
    return _mm512_shuffle_epi32(x, _MM_PERM_CDAB);
}

inline wide_words for_interleaving(const wide_words& x) {
    return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7), x);
}

inline batch_pair<std::uint64_t> interleave_low_words(const std::array<wide_words, 4>& x) {
    const __m512i front = _mm512_mask_shuffle_epi32(x[0], 0xaaaa, x[1], _MM_PERM_CDAB);
    const __m512i back = _mm512_mask_shuffle_epi32(x[2], 0xaaaa, x[3], _MM_PERM_CDAB);
    return {_mm512_unpacklo_epi64(front, back), _mm512_unpackhi_epi64(front, back)};
}

inline batch<double> top_53_bits(const wide_words& x) { return _mm512_cvtepi64_pd(x >> 11); }

#elif ASSAY_X86_BITS == 256

template <class T>
words load_extended(const void* values) {
    __m128i packed = _mm_setzero_si128();
    if constexpr (sizeof(T) == 1) {
        packed = _mm_loadu_si64(values);
        return std::is_signed_v<T> ? _mm256_cvtepi8_epi32(packed) : _mm256_cvtepu8_epi32(packed);
    } else {
        std::memcpy(&packed, values, sizeof packed);
        return std::is_signed_v<T> ? _mm256_cvtepi16_epi32(packed) : _mm256_cvtepu16_epi32(packed);
    }
}

inline words top_halves(const batch_pair<std::int32_t>& x) {
    return _mm256_permute4x64_epi64(_mm256_packs_epi32(x.first >> 16, x.second >> 16), 0xd8);
}

#ifdef __F16C__
inline batch<float> load_float16(const void* from) {
    return _mm256_cvtph_ps(_mm_loadu_si128(static_cast<const __m128i*>(from)));
}

inline void store_float16(void* to, const batch<float>& x) {
    _mm_storeu_si128(static_cast<__m128i*>(to), _mm256_cvtps_ph(x, _MM_FROUND_TO_NEG_INF));
}

inline void store_nearest_float16(void* to, const batch<float>& x) {
    _mm_storeu_si128(static_cast<__m128i*>(to), _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}
#endif

inline batch_pair<double> widen(const batch<float>& x) {
    return {_mm256_cvtps_pd(_mm256_castps256_ps128(x)),
            _mm256_cvtps_pd(_mm256_extractf128_ps(x, 1))};
}

inline batch_pair<double> load_widened(const float* from) {
    return {_mm256_cvtps_pd(_mm_loadu_ps(from)), _mm256_cvtps_pd(_mm_loadu_ps(from + 4))};
}

#ifdef __F16C__
inline batch_pair<double> load_widened_float16(const void* from) {
    const auto* const bytes = static_cast<const char*>(from);
    return {_mm256_cvtps_pd(_mm_cvtph_ps(_mm_loadu_si64(bytes))),
            _mm256_cvtps_pd(_mm_cvtph_ps(_mm_loadu_si64(bytes + 8)))};
}
#endif

inline batch_pair<double> load_widened_bfloat16(const void* from) {
    const __m128i packed = _mm_loadu_si128(static_cast<const __m128i*>(from));
    return {_mm256_cvtps_pd(_mm_castsi128_ps(_mm_unpacklo_epi16(_mm_setzero_si128(), packed))),
            _mm256_cvtps_pd(_mm_castsi128_ps(_mm_unpackhi_epi16(_mm_setzero_si128(), packed)))};
}

inline words paired_products(const batch<std::int16_t>& a, const batch<std::int16_t>& b) {
    return _mm256_madd_epi16(a, b);
}

inline batch_pair<double> widen(const words& x) {
    return {_mm256_cvtepi32_pd(_mm256_castsi256_si128(x)),
            _mm256_cvtepi32_pd(_mm256_extracti128_si256(x, 1))};
}

template <int half, class V>
words half_words(const batch_pair<V>& x) {
    const batch<float> picked =
        _mm256_shuffle_ps(as<float>(x.first), as<float>(x.second), half == 0 ? 0x88 : 0xdd);
    return _mm256_permute4x64_epi64(as<std::int32_t>(picked), 0xd8);
}

using portable::gather;  // as fast as AVX2's gather, and faster where microcode slows that down

inline batch<std::uint64_t> multiply_low_halves(const batch<std::uint64_t>& a,
                                                const batch<std::uint64_t>& b) {
    return _mm256_mul_epu32(a, b);
}

inline wide_words swap_halves(const wide_words& x) { return _mm256_shuffle_epi32(x, 0xb1); }

inline wide_words for_interleaving(const wide_words& x) {
    return _mm256_permute4x64_epi64(x, 0xd8);
}

inline batch_pair<std::uint64_t> interleave_low_words(const std::array<wide_words, 4>& x) {
    const __m256 front = _mm256_shuffle_ps(as<float>(x[0]), as<float>(x[1]), 0x88);
    const __m256 back = _mm256_shuffle_ps(as<float>(x[2]), as<float>(x[3]), 0x88);
    return {_mm256_castps_si256(_mm256_shuffle_ps(front, back, 0x88)),
            _mm256_castps_si256(_mm256_shuffle_ps(front, back, 0xdd))};
}

using portable::top_53_bits;

#elif ASSAY_X86_BITS == 128

/// SSE2 has no extending load, so this repeats each value across its lane and then shifts it down.
template <class T>
words load_extended(const void* values) {
    std::conditional_t<sizeof(T) == 1, std::uint32_t, std::int64_t> bits = 0;
    std::memcpy(&bits, values, sizeof bits);
    __m128i packed = _mm_cvtsi64_si128(bits);
    if constexpr (sizeof(T) == 1) {
        packed = _mm_unpacklo_epi8(packed, packed);
    }
    packed = _mm_unpacklo_epi16(packed, packed);
    constexpr int spare = 32 - 8 * sizeof(T);
    return std::is_signed_v<T> ? _mm_srai_epi32(packed, spare) : _mm_srli_epi32(packed, spare);
}

inline words top_halves(const batch_pair<std::int32_t>& x) {
    return _mm_packs_epi32(x.first >> 16, x.second >> 16);
}

inline batch_pair<double> widen(const batch<float>& x) {
    return {_mm_cvtps_pd(x), _mm_cvtps_pd(_mm_movehl_ps(x, x))};
}

inline batch_pair<double> widen(const words& x) {
    return {_mm_cvtepi32_pd(x), _mm_cvtepi32_pd(_mm_unpackhi_epi64(x, x))};
}

inline words paired_products(const batch<std::int16_t>& a, const batch<std::int16_t>& b) {
    return _mm_madd_epi16(a, b);
}

template <int half, class V>
words half_words(const batch_pair<V>& x) {
    return _mm_castps_si128(
        _mm_shuffle_ps(as<float>(x.first), as<float>(x.second), half == 0 ? 0x88 : 0xdd));
}

using portable::gather;

inline batch<std::uint64_t> multiply_low_halves(const batch<std::uint64_t>& a,
                                                const batch<std::uint64_t>& b) {
    return _mm_mul_epu32(a, b);
}

inline wide_words swap_halves(const wide_words& x) { return _mm_shuffle_epi32(x, 0xb1); }

inline wide_words for_interleaving(const wide_words& x) { return x; }

inline batch_pair<std::uint64_t> interleave_low_words(const std::array<wide_words, 4>& x) {
    const __m128 front = _mm_shuffle_ps(as<float>(x[0]), as<float>(x[1]), 0x88);
    const __m128 back = _mm_shuffle_ps(as<float>(x[2]), as<float>(x[3]), 0x88);
    return {_mm_castps_si128(_mm_shuffle_ps(front, back, 0x88)),
            _mm_castps_si128(_mm_shuffle_ps(front, back, 0xdd))};
}

using portable::top_53_bits;

#else

using portable::for_interleaving;
using portable::gather;
using portable::high_words;
using portable::interleave_low_words;
using portable::less;
using portable::load_extended;
using portable::low_words;
using portable::multiply_low_halves;
using portable::paired_products;
using portable::swap_halves;
using portable::top_53_bits;
using portable::top_halves;
using portable::widen;

#endif

#if ASSAY_X86_BITS > 0

// On x86, `half_words<0>` picks the low 32 bits of each 64-bit lane, and `half_words<1>` the high.
template <class V>
words high_words(const batch_pair<V>& x) {
    return half_words<1>(x);
}

template <class V>
words low_words(const batch_pair<V>& x) {
    return half_words<0>(x);
}

#endif

// `load_widened` loads `lane_count` floats as doubles, and its two other forms load 16-bit floats.
// Wider instruction sets convert each half as they load it, which saves a shuffle.
#if ASSAY_X86_BITS < 256
inline batch_pair<double> load_widened(const float* from) { return widen(load<float>(from)); }

inline batch_pair<double> load_widened_bfloat16(const void* from) {
    return widen(as<float>(load_extended<std::uint16_t>(from) << 16));
}
#endif

// `load_float16` converts `lane_count` float16s in memory to floats. `store_float16` does the
// reverse, rounding down, for floats within the range of float16, and `store_nearest_float16`
// rounds to nearest. These are their forms for processors without a conversion instruction.
#if ASSAY_X86_BITS < 256 || (ASSAY_X86_BITS == 256 && !defined(__F16C__))

inline batch<float> load_float16(const void* from) {
    return portable::float16_to_floats(load_extended<std::uint16_t>(from));
}

inline void store_float16(void* to, const batch<float>& x) {
    const words bits = portable::floats_to_float16(x) << 16;
    std::memcpy(to, to_array(top_halves({bits, bits})).data(), sizeof bits / 2);
}

inline void store_nearest_float16(void* to, const batch<float>& x) {
    const words bits = portable::floats_to_nearest_float16(x) << 16;
    std::memcpy(to, to_array(top_halves({bits, bits})).data(), sizeof bits / 2);
}

#endif

#if ASSAY_X86_BITS < 256 || !defined(__F16C__)
inline batch_pair<double> load_widened_float16(const void* from) {
    return widen(load_float16(from));
}
#endif

#if ASSAY_X86_BITS == 128 || ASSAY_X86_BITS == 256

/// Without mask registers, a comparison sets all the bits of a 64-bit lane or none, so either half
/// of the lane serves as the 32-bit mask.
template <class V>
word_mask less(const batch_pair<V>& a, const batch_pair<V>& b) {
    const batch_pair<V> masks{(a.first < b.first).data, (a.second < b.second).data};
    return high_words(masks).data;
}

#endif

/// Takes `yes` in the lanes where `mask` is set and `no` in the others, for lanes of 32 or 64 bits.
/// It replaces `xsimd::select`, which in xsimd 8 does not compile for integers with AVX-512 at
/// GCC's -O0.
template <class V>
batch<V> choose(const typename batch<V>::batch_bool_type& mask, const batch<V>& yes,
                const batch<V>& no) {
#if ASSAY_X86_BITS == 512
    if constexpr (std::integral<V> && sizeof(V) == 4) {
        return _mm512_mask_blend_epi32(mask.data, no.data, yes.data);
    } else if constexpr (std::integral<V>) {
        return _mm512_mask_blend_epi64(mask.data, no.data, yes.data);
    } else
#endif
    {
        return xsimd::select(mask, yes, no);
    }
}

#if ASSAY_X86_BITS == 512

/// It compresses in a register, since Zen 4 is very slow to compress straight to memory. The form
/// that zeroes the other lanes would wait there for the last value of its destination.
template <class V>
std::size_t store_where(const typename batch<V>::batch_bool_type& mask, const batch<V>& x,
                        void* to) {
    if constexpr (sizeof(V) == 4) {
        store_anywhere(to, batch<V>(_mm512_mask_compress_epi32(x, mask.data, x)));
    } else {
        store_anywhere(to, batch<V>(_mm512_mask_compress_epi64(x, mask.data, x)));
    }
    return static_cast<std::size_t>(__builtin_popcountll(mask.data));
}

#elif ASSAY_X86_BITS == 256

/// For each mask of 8 words, the numbers of the words whose bits are set, one in each byte.
inline constexpr std::array<std::uint64_t, 256> set_words = [] {
    std::array<std::uint64_t, 256> table{};
    for (std::size_t mask = 0; mask < table.size(); ++mask) {
        for (std::size_t word = 8; word-- > 0;) {
            table[mask] = (mask >> word & 1) != 0 ? table[mask] << 8 | word : table[mask];
        }
    }
    return table;
}();

/// A lane of 64 bits moves as two words, whose masks are equal.
template <class V>
std::size_t store_where(const typename batch<V>::batch_bool_type& mask, const batch<V>& x,
                        void* to) {
    const auto kept = static_cast<unsigned>(_mm256_movemask_ps(same_bits<__m256>(mask.data)));
    const words order = load_extended<std::uint8_t>(&set_words[kept]);
    store_anywhere(to, batch<V>(_mm256_permutevar8x32_epi32(x, order)));
    return static_cast<std::size_t>(__builtin_popcount(kept)) / (sizeof(V) / 4);
}

#else

using portable::store_where;

#endif

/// Converts floats that are whole numbers, of magnitudes below 2^51, to two's complement.
inline batch_pair<std::uint64_t> whole_floats_to_integers(const batch<float>& x) {
#if ASSAY_X86_BITS == 512
    return {_mm512_cvttps_epi64(_mm512_castps512_ps256(x)),
            _mm512_cvttps_epi64(_mm512_extractf32x8_ps(x, 1))};
#else
    // The sum with this has its exponent, so their bits differ by the number.
    const batch<double> rounder(0x1.8p52);
    return each(widen(x), [&](const batch<double>& half) {
        return as<std::uint64_t>(half + rounder) - as<std::uint64_t>(rounder);
    });
#endif
}

/// Sets the lanes of `x` to zero in which `mask` is clear.
template <std::floating_point V>
batch<V> zero_unless(const typename batch<V>::batch_bool_type& mask, const batch<V>& x) {
    if constexpr (has_mask_registers) {
        return choose(mask, x, batch<V>(V{0}));
    } else {
        return x & batch<V>(same_bits<typename batch<V>::register_type>(mask.data));
    }
}

/// Adds `step`, which is 1 or -1, to the lanes of `x` in which `mask` is set. The sums may wrap.
/// Without mask registers, a lane of the mask is -1 where it is set.
template <int step>
words step_where(const word_mask& mask, const words& x) {
#if ASSAY_X86_BITS == 512
    return choose(mask, wrapping_sum(x, words(step)), x);
#else
    const unsigned_words set = same_bits<unsigned_words::register_type>(mask.data);
    return as<std::int32_t>(step < 0 ? as<std::uint32_t>(x) + set : as<std::uint32_t>(x) - set);
#endif
}

inline words step_back(const word_mask& mask, const words& x) { return step_where<-1>(mask, x); }
inline words step_forward(const word_mask& mask, const words& x) { return step_where<1>(mask, x); }

/// The mask of a <= b for signed integers. Without mask registers, xsimd's takes two comparisons.
template <std::signed_integral V>
typename batch<V>::batch_bool_type at_most(const batch<V>& a, const batch<V>& b) {
    return has_mask_registers ? a <= b : ~(b < a);
}

/// Adds 1 to the lanes of `counts` in which `mask` is set. The lanes have 32 or 64 bits.
template <std::integral V>
void count_where(const typename batch<V>::batch_bool_type& mask, batch<V>& counts) {
#if ASSAY_X86_BITS == 512
    if constexpr (sizeof(V) == 4) {
        counts = _mm512_mask_add_epi32(counts, mask.data, counts, batch<V>(1));
    } else {
        counts = _mm512_mask_add_epi64(counts, mask.data, counts, batch<V>(1));
    }
#else
    counts -= batch<V>(same_bits<typename batch<V>::register_type>(mask.data));
#endif
}

template <std::floating_point V>
batch<V> square_root(const batch<V>& x) {
#if ASSAY_X86_BITS > 0
    return xsimd::sqrt(x);
#else
    return portable::square_root(x);
#endif
}

// At -O0, GCC's `_mm512_range_pd` too is a macro that passes an unsigned mask as a signed one.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
/// Returns the greater of |a| and |b|, or anything if either is a NaN.
inline batch<double> maximum_magnitude(const batch<double>& a, const batch<double>& b) {
#if ASSAY_X86_BITS == 512
    return _mm512_range_pd(a, b, 0xb);
#else
    return xsimd::max(xsimd::abs(a), xsimd::abs(b));
#endif
}
#pragma GCC diagnostic pop

/// Returns `a / b`, correctly rounded. On NEON, xsimd's operator only estimates it for floats.
inline batch<float> quotient(const batch<float>& a, const batch<float>& b) {
    return a.data / b.data;
}

/// Returns `x` unchanged, but hides its origin, and on x86 and AArch64 forces it into a register.
/// The optimiser then cannot load it again, or fuse or regroup the arithmetic on either side.
template <class V>
batch<V> in_register(const batch<V>& x) {
    typename batch<V>::register_type bits = x.data;
#if ASSAY_X86_BITS > 0
    asm("" : "+v"(bits));  // NOLINT(*-no-assembler)
#elif defined(__aarch64__)
    asm("" : "+w"(bits));  // NOLINT(*-no-assembler)
#else
    asm("" : "+m"(bits));  // NOLINT(*-no-assembler)
#endif
    return bits;
}

/// Returns `x` unchanged, and keeps the optimiser from regrouping it with the operations that
/// follow. With AVX-512 regrouping is allowed, since one instruction there combines three operands.
inline wide_words computed_first(const wide_words& x) {
    return has_mask_registers ? x : in_register(x);
}

/// The mask of a < b for 32-bit lanes. It has the same type for floats as for integers.
template <class V>
word_mask less(const batch<V>& a, const batch<V>& b) {
    return same_bits<word_mask::register_type>((a < b).data);
}

}  // namespace assay::detail::inline ASSAY_TARGET
// NOLINTEND(portability-simd-intrinsics)
