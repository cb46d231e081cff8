// compare, for every pair of element types, against sums in long double.

#include "../support/bin_oracle.hpp"
#include "../support/guarded_page.hpp"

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

}  // namespace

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

TEST_CASE("compare reads nothing past either end of a page") {
    const guarded_page page;
    const auto floats = page.values<const float>();
    const auto bytes = page.values<const std::uint8_t>();
    for (std::size_t size = 0; size <= 70; ++size) {
        CHECK(assay::compare(vectors(), floats.last(size), bytes.last(size)).finite == size);
        CHECK(assay::compare(vectors(), bytes.first(size), floats.first(size)).finite == size);
    }
}

}  // namespace compare_test
