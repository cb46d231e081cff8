// Built with -ffast-math, so special values are made and examined as integers.

#include <array>
#include <cstring>
#include <numeric>

#include "../support/common.hpp"

using namespace support;

#ifndef __FAST_MATH__
#error "this file checks nothing without -ffast-math"
#endif

namespace {

/// {1, NaN, -inf}, repeated.
template <class T>
std::vector<T> one_nan_and_infinity(std::size_t repeats) {
    using layout = assay::detail::float_layout<T>;
    using word = assay::detail::stored_word_t<T>;
    std::vector<T> x(3 * repeats, 1);
    for (std::size_t i = 0; i < x.size(); i += 3) {
        const std::array bits{assay::detail::opaque<word>(layout::quiet_nan),
                              assay::detail::opaque<word>(layout::infinity | ~layout::magnitude)};
        std::memcpy(static_cast<void*>(&x[i + 1]), bits.data(), sizeof bits);
    }
    return x;
}

template <class T, class Backend>
void check_special_values(const Backend& exec) {
    for (const std::uint64_t n : {1U, 1000U}) {
        const std::vector<T> x = one_nan_and_infinity<T>(n);
        const assay::summary s = assay::summarize(exec, x);
        CHECK(counts{s.nan, s.pos_inf, s.neg_inf, s.zeros} == counts{n, 0, n, 0});
        CHECK(doubles{s.min, s.max, s.mean} == doubles{1, 1, 1});
        CHECK(assay::first_nonfinite(exec, x) == 1);
        CHECK(assay::first_nonfinite(exec, assay::view(&x[2], {2}, {-1})) == 0);

        const counts expected{n, n, 0, 0, n};
        CHECK(slots_of(assay::histogram<T>{2, 0, 4}.add(exec, x)) == expected);
        CHECK(slots_of(assay::histogram<T, assay::logarithmic>{2, 0.5, 8}.add(exec, x)) ==
              expected);
        CHECK(slots_of(assay::histogram<T, assay::irregular>{doubles{0, 2, 3}}.add(exec, x)) ==
              expected);
        CHECK(slots_of(assay::self_binning_histogram(exec, {.bins = 2}, x)) == expected);
        CHECK(slots_of(assay::histogram<T>{2, 0, 4, {.abs = true}}.add(exec, x)) ==
              counts{0, n, 0, n, n});
        CHECK(slots_of(assay::streaming_histogram<T>{8}.add(exec, x).add(exec, x)) ==
              counts{2 * n, 2 * n, 0, 2 * n});
        CHECK(slots_of(assay::streaming_histogram<T, assay::logarithmic>{8}.add(exec, x)) ==
              counts{n, n, 0, n});
    }
}

/// Each row pairs the three values with each other in all nine ways, many times over.
template <class T, class Backend>
void check_special_rows(const Backend& exec) {
    std::vector<T> got = one_nan_and_infinity<T>(900);
    std::vector<T> expected = got;
    for (std::size_t i = 0; i < got.size(); ++i) {
        std::memcpy(&expected[i], &got[i / 3 % 3], sizeof(T));
    }
    const auto numbers = [](const auto& x) {
        return assay::detail::untyped_of(assay::detail::memory_of(x));
    };
    const auto found = compute_row_differences(exec, numbers(expected), numbers(got), {81, 2});
    CHECK(counts{found.whole.finite, found.whole.mismatches, found.masked.count,
                 found.rows[0].mismatches} == counts{300, 1800, 300, 54});
    CHECK(!assay::detail::is_finite_value(found.masked.got_high));
    CHECK(doubles{found.rows[0].expected, found.rows[0].error} == doubles{3, 0});
}

template <class T, class Spacing>
void check_nothing_is_lost(const std::vector<T>& x, double low, double high) {
    assay::histogram<T, Spacing> h{100, low, high};
    const counts slots = slots_of(h.add(assay::simd{}, x));
    CHECK(std::accumulate(slots.begin(), slots.end(), std::size_t{0}) == x.size());
    CHECK(h.nan() == assay::summarize(assay::scalar{}, x).nan);

    std::vector<T> within;
    std::ranges::copy_if(x, std::back_inserter(within), [&](T v) { return std::abs(v) <= high; });
    assay::streaming_histogram<T, Spacing> s{100};
    const counts streamed = slots_of(s.add(assay::simd{}, within).add(assay::simd{}, x));
    CHECK(std::accumulate(streamed.begin(), streamed.end(), std::size_t{0}) ==
          within.size() + x.size());
}

}  // namespace

TEST_CASE_TEMPLATE("samples stay inside their range", T, float, double) {
    for (const auto& [low, high] : {std::pair{5.0, 10.0}, {1 - 0x1p-22, 1.0}, {-3e38, 3e38}}) {
        const auto x = assay::uniform<T>(assay::simd{}, {10000}, {.low = low, .high = high});
        CHECK(assay::summarize(assay::simd{}, x).finite() == 10000);
        CHECK(std::ranges::min(x) >= low);
        CHECK(std::ranges::max(x) < high);
    }
}

TEST_CASE_TEMPLATE("NaN and infinity are still found and counted", Backend, BACKENDS) {
    check_special_values<float>(Backend{});
    check_special_values<double>(Backend{});
    check_special_values<assay::float16>(Backend{});
    check_special_values<assay::bfloat16>(Backend{});
    check_special_rows<float>(Backend{});
    check_special_rows<double>(Backend{});
}

TEST_CASE_TEMPLATE("digests hold", Backend, BACKENDS) {
    std::vector<std::uint32_t> bits(300, 0xff800001);  // a NaN, then a subnormal and -0
    bits[100] = 1;
    bits[200] = 0x80000000;
    std::vector<float> x(bits.size());
    std::memcpy(x.data(), bits.data(), bits.size() * sizeof(float));
    std::ranges::replace(bits, 0xff800001, 0x7fc00000U);
    CHECK(assay::digest(Backend{}, x) == assay::digest(Backend{}, bits));
}

TEST_CASE("quantiles leave out NaN, and tell zeros, subnormals and infinities apart") {
    const std::vector<std::uint32_t> ascending{0xff800000, 0x80000001, 0x80000000, 0, 1};
    std::vector<float> x(60, std::bit_cast<float>(assay::detail::opaque(0xffc00000U)));
    for (std::size_t i = 0; i < x.size(); i += 6) {
        std::memcpy(&x[i], ascending.data(), 5 * sizeof(float));
    }
    const std::vector<float> found = assay::quantiles(assay::simd{}, x, {0.2, 0.4, 0.6, 0.8, 1});
    std::vector<std::uint32_t> bits(found.size());
    std::memcpy(bits.data(), found.data(), found.size() * sizeof(float));
    CHECK(bits == ascending);
    CHECK_REFUSED("q[0] is nan",
                  assay::quantiles(assay::simd{}, x, {one_nan_and_infinity<double>(1)[1]}));
}

TEST_CASE_TEMPLATE("every value reaches some slot", T, float, double) {
    engine random{1};
    const counts noise = any_values<std::uint64_t>(random, 50'000);
    std::vector<T> x(noise.size() * 8 / sizeof(T));
    std::memcpy(x.data(), noise.data(), x.size() * sizeof(T));
    for (const double high : {1e-300, 1e-40, 1.0, 3e38, greatest<double>}) {
        check_nothing_is_lost<T, assay::linear>(x, -high, high);
        check_nothing_is_lost<T, assay::logarithmic>(x, high / 1e6, high);
    }
    CHECK(assay::self_binning_histogram(assay::simd{}, {.bins = 100}, x).total() == x.size());
}

TEST_CASE("a bound that is not finite is still refused") {
    const std::vector<double> x = one_nan_and_infinity<double>(1);
    CHECK_REFUSED("high is nan", assay::histogram<float>{1, 0, x[1]});
    CHECK_REFUSED("low is -inf", assay::histogram<float>{1, x[2], 0});
}
