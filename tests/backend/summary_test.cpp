// summarize, first_nonfinite, digest and the range of self-binning, over every element type.

#include "../support/bin_oracle.hpp"
#include "../support/guarded_page.hpp"

namespace summary_test {

using namespace support;

#define ELEMENTS                                                                         \
    float, double, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, \
        std::uint32_t, std::int64_t, std::uint64_t

namespace {

/// Two passes in long double.
template <class T>
assay::summary plain_summary(std::span<const T> values) {
    assay::summary s{.count = values.size()};
    std::vector<long double> finite;
    for (const T value : values) {
        const auto x = static_cast<long double>(value);
        s.zeros += x == 0 ? 1U : 0U;
        if (std::isfinite(x)) {
            finite.push_back(x);
        } else if (std::isnan(x)) {
            ++s.nan;
        } else {
            ++(x > 0 ? s.pos_inf : s.neg_inf);
        }
    }
    if (finite.empty()) {
        return s;
    }
    const long double least = std::ranges::min(finite);
    const auto n = static_cast<long double>(finite.size());
    long double above = 0;
    long double squares = 0;
    std::ranges::for_each(finite, [&](long double x) { above += (x - least) / n; });
    std::ranges::for_each(
        finite, [&](long double x) { squares += (x - least - above) * (x - least - above); });
    s.min = static_cast<double>(least) + 0.0;
    s.max = static_cast<double>(std::ranges::max(finite)) + 0.0;
    s.mean = static_cast<double>(least + above);
    s.stddev = static_cast<double>(std::sqrt(squares / n));
    return s;
}

counts exact_fields(const assay::summary& s) {
    return {s.count,
            s.nan,
            s.pos_inf,
            s.neg_inf,
            s.zeros,
            std::bit_cast<std::uint64_t>(s.min),
            std::bit_cast<std::uint64_t>(s.max)};
}

void check_summary(const assay::summary& got, const assay::summary& expected) {
    REQUIRE(exact_fields(got) == exact_fields(expected));
    if (expected.finite() == 0) {
        REQUIRE((std::isnan(got.mean) && std::isnan(got.stddev)));
        return;
    }
    const double tolerance = 1e-11 * expected.stddev + 5e-324;
    REQUIRE(std::abs(got.mean - expected.mean) <= tolerance + 4e-16 * std::abs(expected.mean));
    REQUIRE(std::abs(got.stddev - expected.stddev) <= tolerance);
}

template <class T>
void check_all(const assay::backend auto& exec, std::span<const T> values) {
    INFO(values.size(), " values");
    const assay::summary expected = plain_summary(values);
    check_summary(assay::summarize(assay::scalar{}, values), expected);
    check_summary(assay::summarize(exec, values), expected);
    REQUIRE(assay::first_nonfinite(exec, values) ==
            assay::first_nonfinite(assay::scalar{}, values));
    const assay::digest_options shard{.offset = 65500};  // the keys change at 65536
    REQUIRE(assay::digest(exec, values, shard) == assay::digest(assay::scalar{}, values, shard));
    const auto both = compute_statistics_and_digest(exec, assay::detail::memory_of(values));
    check_summary(assay::detail::summary_of(both.values), expected);
    REQUIRE(both.digest == assay::digest(assay::scalar{}, values));
    for (const bool abs : {false, true}) {
        const auto memory = assay::detail::memory_of(values);
        const auto a = find_value_range(exec, memory, {.abs = abs});
        const auto b = find_value_range(assay::scalar{}, memory, {.abs = abs});
        REQUIRE(counts{a.finite, a.nan, a.pos_inf, a.neg_inf, a.zeros} ==
                counts{b.finite, b.nan, b.pos_inf, b.neg_inf, expected.zeros});
        REQUIRE((a.finite == 0 ||
                 (a.bounds.least == expected.min && a.bounds.greatest == expected.max)));
        REQUIRE((a.min == b.min && a.max == b.max));
    }
}

}  // namespace

TEST_CASE_TEMPLATE("summaries at every length and alignment", T, ELEMENTS) {
    engine random{1};
    std::vector<T> values = any_values<T>(random, 210);
    std::ranges::copy(special_values<T>(), values.begin() + 9);
    for (std::size_t start = 0; start <= std::max<std::size_t>(64 / sizeof(T), 24); ++start) {
        for (std::size_t size = 0; size <= 140; ++size) {
            check_all<T>(vectors(), {values.data() + start, size});
        }
    }
}

TEST_CASE_TEMPLATE("summaries of long inputs, on any number of threads", T, ELEMENTS) {
    engine random{2};
    for (const int threads : {1, 2, 3}) {
        check_all<T>(vectors(threads), any_values<T>(random, 100'003));
        check_all<T>(vectors(threads), values_between<T>(random, 100'003, 0, 3));
    }
    std::vector<T> nearly_constant(20'000, greatest<T>);
    nearly_constant[9999] = neighbour<T>(greatest<T>, -1);
    check_all<T>(vectors(), nearly_constant);
}

TEST_CASE_TEMPLATE("blocks of very different sizes merge", T, float, double) {
    engine random{3};
    const double tiny = std::numeric_limits<T>::min();
    const doubles sizes{0, tiny / 64, std::sqrt(tiny), 1e-30, 1, greatest<T> / 1e30, greatest<T>};
    for (const double first : sizes) {
        for (const double second : sizes) {
            std::vector<T> values = values_between<T>(random, 8192 + 5000, -second, second);
            std::ranges::copy(values_between<T>(random, 4096, -first, first), values.begin());
            std::fill_n(values.begin() + 4096, 4096, quiet_nan<T>);
            check_all<T>(vectors(), values);
        }
    }
}

TEST_CASE_TEMPLATE("the first of several bad values is found anywhere", T, float, double) {
    std::vector<T> values(100'000, greatest<T>);
    CHECK_FALSE(assay::first_nonfinite(vectors(3), values));
    for (std::size_t at = values.size(); at-- > 0; at -= at > 150 ? at / 7 : 0) {
        values[at] = std::array{quiet_nan<T>, inf<T>, -inf<T>, -quiet_nan<T>}[at % 4];
        REQUIRE(assay::first_nonfinite(vectors(), values) == at);
        REQUIRE(assay::first_nonfinite(vectors(3), values) == at);
        REQUIRE(assay::first_nonfinite(assay::scalar{}, values) == at);
    }
}

TEST_CASE_TEMPLATE("no kernel reads past either end of a page", T, float, double, std::uint8_t) {
    const guarded_page page;
    const std::span<const T> zeros = page.values<const T>();
    for (std::size_t size = 0; size <= zeros.size(); size += size < 70 ? 1 : 67) {
        for (const std::span<const T> part : {zeros.first(size), zeros.last(size)}) {
            check_all(vectors(), part);
            check_against_search(assay::histogram<T>{3, -1, 1}, vectors(), part);
        }
    }
}

}  // namespace summary_test
