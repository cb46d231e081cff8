// Joint and weighted histograms against the definition, and against exact arithmetic.

#include <numeric>
#include <utility>

#include "../support/common.hpp"
#include "../support/exact_sum_oracle.hpp"
#include "../support/guarded_page.hpp"

namespace points_test {

using namespace support;

namespace {

constexpr assay::scalar scalar{};

bool same_number(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

/// Kinds 0 to 3 are finite: any bits, ordinary, subnormal, and a few digits that make ties.
template <class W>
W weight_of_kind(engine& random, int kind) {
    const W sign = random() % 2 == 0 ? 1 : -1;
    const W any = any_value<W>(random);
    switch (kind) {
        case 0: return std::isfinite(any) ? any : sign * greatest<W>;
        case 1: return random() % 9 == 0 ? sign * 0 : static_cast<W>(between(random, -1, 1));
        case 2:
            return sign * std::numeric_limits<W>::denorm_min() *
                   static_cast<W>(random() >> (40 + random() % 24));
        case 3: return std::ldexp(sign, static_cast<int>(random() % 3 * 53 + random() % 2) - 50);
        default: return random() % 200 == 0 ? sign * inf<W> : any;
    }
}

}  // namespace

TEST_CASE("each point is counted in the cell that its axes give") {
    const assay::axis<float> a{5, -1.25, 1.25, {.include_high = true}};
    const assay::axis<std::int16_t, assay::irregular> b{{0, 3, 3, 10, 500}, {.abs = true}};
    const assay::axis<double, assay::logarithmic> c{3, 0.01, 10};
    engine random{1};
    const guarded_page page;
    for (const std::size_t size : {0U, 1U, 63U, 64U, 1023U, 1024U}) {
        const std::span<float> x = page.values<float>().last(size);
        std::vector<std::int16_t> y;
        doubles z;
        counts expected(60);
        const auto bin = [](const auto& along, double value, bool is_closed) {
            const auto edges = along.edges();
            return is_closed && value == edges.back()
                       ? 4
                       : std::ranges::upper_bound(edges, value) - edges.begin() - 1;
        };
        for (float& value : x) {
            value = random() % 20 == 0 ? quiet_nan<float>
                                       : static_cast<float>(random() % 25) / 8 - 1.5F;
            y.push_back(static_cast<std::int16_t>(between(random, -12, 12)));
            z.push_back(std::exp(between(random, -5, 3)));
            const auto i = bin(a, value, true);
            const auto j = bin(b, std::abs(y.back()), false);
            const auto k = bin(c, z.back(), false);
            if (i >= 0 && i < 5 && k >= 0 && k < 3) {
                ++expected[static_cast<std::size_t>((i * 4 + j) * 3 + k)];
            }
        }
        const auto h = assay::joint_histogram{a, b, c}.add(vectors(), x, y, z);
        CHECK(to_vector(h.counts()) == expected);
        CHECK(std::accumulate(expected.begin(), expected.end(), h.outside()) == size);
        CHECK(h == assay::joint_histogram{a, b, c}.add(scalar, x, y, z));
        const auto alone = assay::histogram<float>{5, -1.25, 1.25, a.options()}.add(scalar, x);
        counts slots = alone.counts_per_edge();
        slots.insert(slots.begin(), alone.underflow());
        slots.push_back(alone.nan());
        CHECK(to_vector(h.project<0>().counts_with_flow()) == slots);
    }
}

TEST_CASE_TEMPLATE("each sum is the exact one, rounded once, in any order and split", W, float,
                   double) {
    const assay::weighted_histogram empty{{.squares = true}, assay::axis<float>{3, 0, 3}};
    engine random{2};
    for (int round = 0; round < 60; ++round) {
        // The longest batches take every plane of their type, without looking at the weights first.
        std::vector<W> weights(round < 2 ? 30'000 : 1 + random() % (round % 2 == 0 ? 600 : 12));
        std::vector<float> x(weights.size());
        std::array<std::array<exact_sum, 2>, 4> expected;
        const unsigned cells = round % 7 == 6 ? 1 : 4;  // a block in one cell has code of its own
        for (std::size_t i = 0; i < x.size(); ++i) {
            const bool cancels = i > 0 && random() % 3 == 0;
            weights[i] = cancels ? -weights[i - 1] : weight_of_kind<W>(random, round % 5);
            x[i] = cancels ? x[i - 1] : static_cast<float>(random() % cells);
            expected[static_cast<std::size_t>(x[i])][0].add(weights[i]);
            expected[static_cast<std::size_t>(x[i])][1].add(weights[i], 2);
        }
        auto whole = empty;
        whole.add(vectors(), weights, x);
        for (std::size_t cell = 0; cell < 3; ++cell) {
            REQUIRE(same_number(whole.sums()(cell), expected[cell][0].rounded()));
            REQUIRE(same_number(whole.squares()(cell), expected[cell][1].rounded()));
        }
        REQUIRE(same_number(whole.outside(), expected[3][0].rounded()));

        std::ranges::reverse(weights);
        std::ranges::reverse(x);
        const std::size_t split = random() % x.size();
        auto first = empty;
        auto second = empty;
        first.add(scalar, std::span{weights}.first(split), std::span{x}.first(split));
        first +=
            second.add(vectors(), std::span{weights}.subspan(split), std::span{x}.subspan(split));
        REQUIRE(first == whole);
    }
}

TEST_CASE_TEMPLATE("weights of every binade are cut exactly", W, float, double) {
    // A vector with one tiny weight is left to scalar code, so each binade fills whole vectors.
    using limits = std::numeric_limits<W>;
    engine random{4};
    std::vector<W> weights;
    for (int exponent = limits::min_exponent - 3; exponent < limits::max_exponent; ++exponent) {
        for (int i = 0; i < 32; ++i) {
            const auto digits =
                static_cast<W>(i == 0 ? 2 - limits::epsilon() : between(random, 1, 1.9));
            const W weight = i % 7 == 3 ? 0 : std::ldexp(digits, exponent);
            weights.push_back(random() % 2 == 0 ? weight : -weight);
        }
    }
    const auto x = assay::normal<float>(scalar, {weights.size()});
    assay::weighted_histogram got{{.squares = true}, assay::axis<float>{8, -2, 2}};
    auto expected = got;
    CHECK(got.add(vectors(), weights, x) == expected.add(scalar, weights, x));
}

TEST_CASE("cells that are found a block ahead are those of the points") {
    const assay::axis<float> across{16, -2, 2, {.include_high = true}};
    const assay::axis<float> up{3, 0, 3, {.abs = true}};
    engine random{5};
    for (const std::size_t size : {2047U, 2048U, 2049U, 5120U}) {
        std::vector<float> x(size);
        std::ranges::generate(x, [&] {
            return random() % 50 == 0 ? quiet_nan<float>
                                      : static_cast<float>(random() % 41) / 8 - 2.5F;
        });
        std::vector<float> y = to_vector(assay::normal<float>(scalar, {size}, {.stddev = 2}));
        if (size > 3072) {  // a block in one cell finds nothing ahead
            std::ranges::fill(std::span{x}.subspan(2048, 1024), 1.0F);
            std::ranges::fill(std::span{y}.subspan(2048, 1024), 1.0F);
        }
        CHECK(assay::joint_histogram{across}.add(vectors(), x) ==
              assay::joint_histogram{across}.add(scalar, x));
        CHECK(assay::joint_histogram{up, across}.add(vectors(), y, x) ==
              assay::joint_histogram{up, across}.add(scalar, y, x));
        CHECK(assay::weighted_histogram{up}.add(vectors(), x, y) ==
              assay::weighted_histogram{up}.add(scalar, x, y));
    }
}

TEST_CASE_TEMPLATE("integer weights are exact", W, std::int8_t, std::uint8_t, std::int16_t,
                   std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t) {
    const assay::weighted_histogram empty{{.squares = true}, assay::axis<float>{3, 0, 3}};
    engine random{3};
    // Blocks whose weights, or whose squares, have at most 39 bits have code of their own.
    for (const int bits : {3, 20, 21, 40, 41, 64}) {
        std::vector<W> weights(1 + random() % 4000);
        std::vector<float> x(weights.size());
        std::array<std::array<exact_sum, 2>, 3> expected;
        for (std::size_t i = 0; i < x.size(); ++i) {
            const std::uint64_t any = random() % 9 == 0 ? std::uint64_t{1} << 63 : random();
            weights[i] = std::is_signed_v<W>
                             ? static_cast<W>(static_cast<std::int64_t>(any) >> (64 - bits))
                             : static_cast<W>(any >> (64 - bits));
            const std::size_t cell = i < 1024 ? 1 : random() % 3;
            x[i] = static_cast<float>(cell);
            const bool is_negative = std::cmp_less(weights[i], 0);
            const auto own = static_cast<std::uint64_t>(+weights[i]);
            expected[cell][0].add_digits(is_negative ? 0 - own : own, 0, is_negative, 1);
            expected[cell][1].add_digits(is_negative ? 0 - own : own, 0, is_negative, 2);
        }
        auto got = empty;
        auto plain = empty;
        REQUIRE(got.add(vectors(), weights, x) == plain.add(scalar, weights, x));
        for (std::size_t cell = 0; cell < 3; ++cell) {
            REQUIRE(got.sums()(cell) == expected[cell][0].rounded());
            REQUIRE(got.squares()(cell) == expected[cell][1].rounded());
        }
    }
}

TEST_CASE("a cell takes more weights than a limb can hold, on any number of threads") {
    // This weight fills all 39 bits of its piece, so 2^24 of them fill a limb.
    constexpr float weight = 0x1.fffffep38F;
    constexpr std::int64_t size = 7 << 20;
    const float middle = 0.5F;
    const auto weights = assay::view(&weight, {size}, {0});
    const auto x = assay::view(&middle, {size}, {0});
    for (const int bins : {1, 1 << 19}) {  // with many cells, weights go straight into the sums
        assay::weighted_histogram h{assay::axis<float>{bins, 0.5, 1}};
        for (int batch = 0; batch < 3; ++batch) {
            h.add(vectors(1 + batch), weights, x);
        }
        CHECK(h.sums()(0) == double{weight} * 3 * size);
    }
    assay::weighted_histogram h{assay::axis<float>{1, 0.5, 1}};
    h.add(vectors(2), assay::view(&weight, {3 * size}, {0}), assay::view(&middle, {3 * size}, {0}));
    CHECK(h.sums()(0) == double{weight} * 3 * size);
    const auto spread = assay::normal<float>(vectors(), {300'001});
    const assay::joint_histogram empty{assay::axis<float>{64, -2, 2}};
    auto expected = empty;
    auto got = empty;
    CHECK(got.add(vectors(2), spread) == expected.add(scalar, spread));
    assay::joint_histogram j{assay::axis<float>{1, 0.5, 1}};
    CHECK(j.add(vectors(3), x).counts()(0) == size);
}

}  // namespace points_test
