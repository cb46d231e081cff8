// compare and the errors of rows, for every pair of element types, against sums in long double.

#include "../support/bin_oracle.hpp"
#include "../support/guarded_page.hpp"
#include "../support/row_checks.hpp"

namespace compare_test {

using namespace support;

namespace {

/// Some elements, and their exact values.
struct sample {
    assay::any_view view;
    std::vector<long double> values;
};

template <class T>
sample sample_of(std::vector<T> elements) {
    const auto owner = std::make_shared<const std::vector<T>>(std::move(elements));
    sample made{{*owner, owner}, {}};
    for (const T& element : *owner) {
        made.values.push_back(static_cast<long double>(assay::detail::widened(element)));
    }
    return made;
}

/// Returns `make(T{})` for each element type.
template <class Make>
std::vector<sample> of_each_type(const Make& make) {
    return {sample_of(make(float{})),          sample_of(make(double{})),
            sample_of(make(assay::float16{})), sample_of(make(assay::bfloat16{})),
            sample_of(make(std::int8_t{})),    sample_of(make(std::uint8_t{})),
            sample_of(make(std::int16_t{})),   sample_of(make(std::uint16_t{})),
            sample_of(make(std::int32_t{})),   sample_of(make(std::uint32_t{})),
            sample_of(make(std::int64_t{})),   sample_of(make(std::uint64_t{}))};
}

assay::comparison plain_comparison(const sample& expected, const sample& got) {
    assay::comparison c{.count = got.values.size()};
    std::array<long double, 4> sums{};
    for (std::size_t i = 0; i < c.count; ++i) {
        const long double e = expected.values[i];
        const long double g = got.values[i];
        if (!std::isfinite(e) || !std::isfinite(g)) {
            c.nonfinite_mismatches += e == g || (std::isnan(e) && std::isnan(g)) ? 0U : 1U;
            continue;
        }
        const auto distance = static_cast<double>(std::abs(g - e));
        if (c.finite++ == 0 || distance > c.max_absolute) {
            c.max_absolute = distance;
            c.worst = i;
        }
        sums = {sums[0] + e * e, sums[1] + g * g, sums[2] + e * g, sums[3] + (g - e) * (g - e)};
    }
    if (sums[3] > 0) {
        c.relative_l2 = static_cast<double>(std::sqrt(sums[3] / sums[0]));
        c.snr_db = static_cast<double>(-10 * std::log10(sums[3] / sums[0]));
        c.cosine =
            sums[0] * sums[1] > 0 ? static_cast<double>(sums[2] / std::sqrt(sums[0] * sums[1])) : 0;
    }
    return c;
}

bool is_near(double got, double expected, double margin = 5e-324) {
    return got == expected || std::abs(got - expected) <= 1e-11 * std::abs(expected) + margin;
}

void check_pair(const sample& expected, const sample& got, int threads = 1) {
    INFO(got.values.size(), " of ", expected.view.type(), " and ", got.view.type());
    const assay::comparison right = plain_comparison(expected, got);
    const assay::comparison plain = assay::compare(assay::scalar{}, expected.view, got.view);
    const assay::comparison c = assay::compare(vectors(threads), expected.view, got.view);
    REQUIRE(counts{c.count, c.finite, c.nonfinite_mismatches, c.worst} ==
            counts{right.count, right.finite, right.nonfinite_mismatches, plain.worst});
    REQUIRE(counts{plain.finite, plain.nonfinite_mismatches} ==
            counts{c.finite, c.nonfinite_mismatches});
    REQUIRE(c.max_absolute == plain.max_absolute);
    // The oracle rounds a difference twice, which can change its last bit, and so break a tie.
    REQUIRE((c.worst == right.worst || c.max_absolute > 0x1p52));
    for (const assay::comparison& each : {plain, c}) {
        REQUIRE(is_near(each.max_absolute, right.max_absolute));
        REQUIRE(is_near(each.relative_l2, right.relative_l2));
        REQUIRE(is_near(each.snr_db, right.snr_db, 1e-10));
        REQUIRE(is_near(each.cosine, right.cosine, 1e-12));
    }
}

using assay::detail::differences_by_row;
using assay::detail::row_rule;

void add_masked(assay::detail::masked_pairs& masked, double e, double g) {
    masked = masked.count == 0 ? assay::detail::masked_pairs{0, e, e, g, g} : masked;
    masked = {masked.count + 1, std::min(masked.expected_low, e), std::max(masked.expected_high, e),
              std::min(masked.got_low, g), std::max(masked.got_high, g)};
}

assay::detail::row_difference plain_row(std::span<const long double> expected,
                                        std::span<const long double> got, const row_rule& rule,
                                        assay::detail::masked_pairs& masked) {
    assay::detail::row_difference row;
    std::array<long double, 4> sums{};
    for (std::size_t i = 0; i < got.size(); ++i) {
        const long double e = expected[i];
        const long double g = got[i];
        if (rule.has_masks && e <= -9000 && g <= -9000) {
            add_masked(masked, static_cast<double>(e), static_cast<double>(g));
        } else if (!std::isfinite(e) || !std::isfinite(g)) {
            row.mismatches += e == g || (std::isnan(e) && std::isnan(g)) ? 0U : 1U;
        } else {
            const std::size_t large = std::abs(e) >= rule.large ? 1 : 0;
            row.large += large;
            sums[2 * large] += e * e;
            sums[2 * large + 1] += (g - e) * (g - e);
        }
    }
    const auto norm = [&](std::size_t i) { return static_cast<double>(std::sqrt(sums[i])); };
    return {norm(0), norm(1), norm(2), norm(3), row.large, row.mismatches};
}

void check_rows_of(const sample& expected, const sample& got, const row_rule& rule,
                   int threads = 1) {
    const std::size_t size = got.values.size();
    INFO(size, " of ", expected.view.type(), " and ", got.view.type(), " in rows of ", rule.length);
    differences_by_row right;
    for (std::size_t at = 0, length = 0; at < size; at += length) {
        length = std::min<std::size_t>(rule.length, size - at);
        right.rows.push_back(plain_row({&expected.values[at], length}, {&got.values[at], length},
                                       rule, right.masked));
    }
    const auto first = assay::detail::numbers_of(expected.view);
    const auto second = assay::detail::numbers_of(got.view);
    const auto whole = compute_differences(assay::scalar{}, first, second);
    for (const differences_by_row& found :
         {compute_row_differences(assay::scalar{}, first, second, rule),
          compute_row_differences(vectors(threads), first, second, rule)}) {
        check_rows(found, right);
        check_whole(found.whole, whole);
    }
}

std::vector<sample> in_each_type(const doubles& values) {
    return of_each_type([&]<class T>(T) { return converted<T>(values); });
}

row_rule any_rule(engine& random) {
    const counts lengths{1, 3, 8, 37, 64, 700, 2048, 2049, 5000, greatest<std::uint64_t>};
    const doubles large{1, 64, 64, 0x1p20, 0x1p127, inf<double>};
    return {lengths[random() % lengths.size()], large[random() % large.size()], random() % 4 > 0};
}

/// A backend of the user's own, which has no kernel for rows.
struct own_backend {};

}  // namespace
}  // namespace compare_test

template <>
inline constexpr bool assay::detail::is_backend<compare_test::own_backend> = true;

namespace compare_test {

TEST_CASE("every pair of types is compared, with any bits and with close values") {
    engine random{1};
    for (const std::size_t size : {0U, 1U, 37U, 2100U}) {
        const auto any = [&]<class T>(T) { return any_values<T>(random, size); };
        const auto close = [&]<class T>(T) { return values_between<T>(random, size, 99, 102); };
        for (const auto& [firsts, seconds] :
             {std::pair{of_each_type(any), of_each_type(any)},
              std::pair{of_each_type(close), of_each_type(close)}}) {
            for (const sample& expected : firsts) {
                check_pair(expected, expected);
                for (const sample& got : seconds) {
                    check_pair(expected, got);
                }
            }
        }
    }
}

TEST_CASE("the figures keep their digits at any magnitude") {
    engine random{2};
    const doubles sizes{0, 1e-320, 1e-200, 1e-140, 1, 1e140, 1e200, greatest<double>};
    for (const double first : sizes) {
        for (const double second : sizes) {
            doubles expected = values_between<double>(random, 4200, -second, second);
            std::ranges::copy(values_between<double>(random, 2048, -first, first),
                              expected.begin());
            doubles got = expected;
            got[7] *= 0.75;
            check_pair(sample_of(expected), sample_of(got));
            check_pair(sample_of(expected),
                       sample_of(values_between<double>(random, 4200, -first, first)));
        }
    }
    using wide = std::vector<std::int64_t>;
    const assay::comparison c =
        assay::compare(vectors(), wide{1, 1LL << 62}, wide{1, (1LL << 62) + 1});
    CHECK(doubles{c.max_absolute, c.relative_l2} == doubles{1, 0x1p-62});
}

TEST_CASE_TEMPLATE("the extremes of bytes overflow no sum", T, std::int8_t, std::uint8_t) {
    using limits = std::numeric_limits<T>;
    for (const std::size_t size : {16U, 64U, 96U, 70'001U}) {
        const sample least = sample_of(std::vector<T>(size, limits::min()));
        const sample most = sample_of(std::vector<T>(size, limits::max()));
        check_pair(least, most);
        check_pair(most, least);
        for (std::size_t at = size - std::min<std::size_t>(size, 64); at < size && size < 99;
             ++at) {
            std::vector<T> one_off(size, limits::max());
            one_off[at] = static_cast<T>(at);
            check_pair(most, sample_of(one_off));
        }
    }
}

TEST_CASE("bools are compared as 0 and 1") {
    std::array<bool, 200> expected{};
    std::array<bool, 200> got{};
    expected.fill(true);
    std::fill_n(got.begin(), 150, true);
    const assay::comparison c =
        assay::compare(vectors(), std::span{expected}.first(192), std::span{got}.first(192));
    CHECK(counts{c.finite, c.worst} == counts{192, 150});
    CHECK(is_near(c.relative_l2, std::sqrt(42.0 / 192)));
}

TEST_CASE_TEMPLATE("masks that come and go are left out", T, assay::float16, assay::bfloat16, float,
                   double) {
    engine random{7};
    const std::vector<T> specials = special_values<T>();
    for (const std::size_t size : {48U, 2048U, 20'480U, 20'496U, 20'501U}) {
        std::vector<T> expected = values_between<T>(random, size, -4, 4);
        std::vector<T> got = values_between<T>(random, size, -4, 4);
        for (std::size_t i = 0; i < size; ++i) {
            if (i < 2048 ? i > 9 : i > 14'000 && i % 3 == 0) {
                expected[i] = got[i] = -inf<T>;
            }
        }
        check_pair(sample_of(expected), sample_of(got));
        // Every special value meets every other, but for the extremes, which would hide the rest.
        for (std::size_t i = 0; i < 36; ++i) {
            expected[size - 1 - i] = i == 2 ? specials.back() : specials[i / 6];
            got[size - 1 - i] = specials[i % 6];
        }
        check_pair(sample_of(expected), sample_of(got));
    }
}

TEST_CASE("the first of equal differences is the worst, on any number of threads") {
    std::vector<float> expected(100'000, 1);
    expected[0] = quiet_nan<float>;
    expected[1] = expected[70'000] = -inf<float>;
    std::vector<float> got = expected;
    CHECK(assay::compare(vectors(), expected, got).worst == 2);
    got[70'000] = inf<float>;
    for (std::size_t at = got.size() - 1; at > 2; at -= at / 2) {
        got[at] = at % 2 == 0 ? 3 : -1;
        check_pair(sample_of(expected), sample_of(got), 1 + static_cast<int>(at % 3));
    }
}

TEST_CASE("rows are measured for every pair of types") {
    engine random{3};
    for (const trouble kind : all_troubles) {
        const auto [expected, got] = troubled_pairs(random, 2100, kind);
        const std::vector<sample> seconds = in_each_type(got);
        for (const sample& first : in_each_type(expected)) {
            for (const sample& second : seconds) {
                check_rows_of(first, second, any_rule(random));
            }
        }
    }
    const auto any = [&]<class T>(T) { return any_values<T>(random, 300); };
    const std::vector<sample> seconds = of_each_type(any);
    for (const sample& first : of_each_type(any)) {
        for (const sample& second : seconds) {
            check_rows_of(first, second, any_rule(random));
        }
    }
}

TEST_CASE("rows of any length are measured, on any number of threads") {
    engine random{4};
    for (std::size_t i = 0; i < 400; ++i) {
        const std::size_t size = i < 10 ? 100'003 : (i - 10) * (i % 3 == 0 ? 23 : 1);
        const auto [expected, got] =
            troubled_pairs(random, size, all_troubles[i % all_troubles.size()]);
        const row_rule rule = any_rule(random);
        const int threads = 2 + static_cast<int>(i % 2);
        check_rows_of(sample_of(converted<float>(expected)), sample_of(converted<float>(got)), rule,
                      threads);
        check_rows_of(sample_of(expected), sample_of(got), rule, threads);
    }
}

TEST_CASE("rows are those of the row-major order in any layout") {
    engine random{5};
    const auto laid_out = [](const sample& x, const std::vector<float>& memory, std::int64_t down,
                             std::int64_t across) {
        sample made{assay::view(memory.data(), {70, 90}, {down, across}), {}};
        for (std::int64_t i = 0; i < 6300; ++i) {
            made.values.push_back(
                x.values[static_cast<std::size_t>(i / 90 * down + i % 90 * across)]);
        }
        return made;
    };
    for (const trouble kind : all_troubles) {
        const auto [expected, got] = troubled_pairs(random, 20'000, kind);
        const std::array memory{converted<float>(expected), converted<float>(got)};
        for (const auto& [down, across] : {std::pair{1, 70}, {200, 2}, {100, 1}, {0, 1}}) {
            const sample second = laid_out(sample_of(memory[1]), memory[1], down, across);
            check_rows_of(laid_out(sample_of(memory[0]), memory[0], down, across), second,
                          {90, 64});
            check_rows_of(laid_out(sample_of(memory[0]), memory[0], 90, 1), second,
                          any_rule(random));
        }
    }
}

TEST_CASE("each row keeps its digits at any magnitude, whatever its neighbours hold") {
    engine random{6};
    const doubles sizes{0, 1e-315, 1e-200, 1e-140, 1e-43, 1, 3e38, 1e140, 1e200, greatest<double>};
    for (const double first : sizes) {
        for (const double second : sizes) {
            const std::size_t length = random() % 4 == 0 ? 2500 : 50;
            doubles expected = values_between<double>(random, 3 * length, -second, second);
            std::ranges::copy(values_between<double>(random, length, -first, first),
                              expected.begin());
            doubles got = expected;
            got[7] *= -0.75;
            got[length] = 0;
            expected.back() = first / 2;
            got.back() = first / 4;
            const row_rule rule{length, 64, random() % 2 == 0};
            check_rows_of(sample_of(expected), sample_of(got), rule);
            check_rows_of(sample_of(converted<float>(expected)), sample_of(converted<float>(got)),
                          rule);
        }
    }
}

TEST_CASE("rows of integers beyond 2^53 are exact") {
    using wide = std::vector<std::int64_t>;
    constexpr std::int64_t huge = std::int64_t{1} << 60;
    check_rows_of(sample_of(wide{huge, huge - 1, 1 - huge, 5}),
                  sample_of(wide{huge + 1, huge, 0, 5}), {1, 0x1p60});
    check_rows_of(sample_of(wide{-huge, 5}), sample_of(wide{1 - huge, 5}), {2, 64});
}

TEST_CASE("a host backend without a kernel for rows gets the plain loop") {
    const doubles expected{0, 0, 1};
    const doubles got{3, 4, 1};
    const auto found =
        compute_row_differences(own_backend{}, numbers_in(expected), numbers_in(got), {2});
    REQUIRE(found.rows.size() == 2);
    CHECK(found.rows[0].error == 5);
}

TEST_CASE("compare reads nothing past either end of a page") {
    const guarded_page page;
    const auto floats = page.values<const float>();
    const auto bytes = page.values<const std::uint8_t>();
    for (std::size_t size = 0; size <= 70; ++size) {
        CHECK(assay::compare(vectors(), floats.last(size), bytes.last(size)).finite == size);
        CHECK(assay::compare(vectors(), bytes.first(size), floats.first(size)).finite == size);
        CHECK(assay::compare(vectors(), bytes.first(size), bytes.last(size)).finite == size);
        for (const auto& x :
             {numbers_in(floats.last(size)), numbers_in(page.values<const double>().last(size))}) {
            CHECK(compute_row_differences(vectors(), x, x, {5}).whole.finite == size);
        }
    }
}

}  // namespace compare_test
