// Checks the edges of each spacing against exact arithmetic and against the C library.

#include <array>
#include <cmath>
#include <initializer_list>
#include <numbers>
#include <utility>

#include "../support/common.hpp"

namespace edges_test {

using namespace support;

namespace {

/// The exact sign of the sum of weight * value. The terms are added as in long addition, with one
/// column for each power of two.
int sign_of_sum(std::initializer_list<std::pair<std::int64_t, double>> terms) {
    std::array<std::int64_t, 2200> columns{};
    for (const auto& [weight, value] : terms) {
        int exponent = 0;
        auto digits =
            static_cast<std::int64_t>(std::ldexp(std::frexp(std::abs(value), &exponent), 53));
        const int lowest = exponent + 1080;
        for (auto column = static_cast<std::size_t>(lowest); digits != 0; digits /= 2, ++column) {
            columns[column] += digits % 2 * (value < 0 ? -weight : weight);
        }
    }
    std::int64_t carry = 0;
    bool any_digit = false;
    for (const std::int64_t column : columns) {
        carry += column;
        any_digit = any_digit || (carry & 1) != 0;
        carry >>= 1;
    }
    return carry < 0 ? -1 : static_cast<int>(carry > 0 || any_digit);
}

/// Checks that `edge` is the double nearest the exact edge `i`. The exact value must lie between
/// the midpoints on either side of `edge`, and may equal one only if the last bit of `edge` is 0.
void check_nearest(double edge, double low, double high, std::int64_t i, std::int64_t bins) {
    const bool even = std::bit_cast<std::uint64_t>(edge) % 2 == 0;
    for (const int side : {-1, 1}) {
        const double next = std::nextafter(edge, side * greatest<double>);
        const int sign =
            sign_of_sum({{2 * (bins - i), low}, {2 * i, high}, {-bins, edge}, {-bins, next}});
        INFO("edge ", i, " of ", bins, " over ", low, ", ", high);
        REQUIRE((sign == -side || (sign == 0 && even)));
    }
}

struct reciprocal {
    static double forward(double x) { return 1 / x; }
    static double inverse(double y) { return 1 / y; }
};

struct mismatched {
    static double forward(double x) { return std::log(x); }
    static double inverse(double y) { return std::exp2(y); }
};

struct not_monotone {
    static double forward(double x) { return x; }
    static double inverse(double y) { return y + 3 * std::sin(y * std::numbers::pi); }
};

}  // namespace

TEST_CASE("linear edges are the literals that people would write") {
    CHECK(assay::histogram<double>{10, 0, 1}.edges() ==
          doubles{0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1});
    const doubles edges = assay::histogram<float>{49, 0, 49}.edges();
    for (std::size_t i = 0; i < edges.size(); ++i) {
        CHECK(edges[i] == static_cast<double>(i));
    }
    CHECK_FALSE(std::signbit(assay::histogram<float>{3, -0.2, 0.1}.edges()[2]));
}

TEST_CASE("a bound far too small to see still breaks a tie") {
    const double high = 1 + 0x1p-52;  // 3/4 of it lies halfway between two doubles
    CHECK(assay::histogram<double>{4, 1e-300, high}.edges()[3] == 0.75 + 0x1p-52);
    CHECK(assay::histogram<double>{4, -1e-300, high}.edges()[3] == 0.75 + 0x1p-53);
}

TEST_CASE("every linear edge is the nearest double, ties to even") {
    engine random{1};
    for (int round = 0; round < 1500; ++round) {
        // Every third pair of bounds has few digits, which makes ties and exact zeros common.
        const auto digits = [&] {
            return round % 3 == 0 ? std::rint(between(random, -20, 20)) / 32
                                  : between(random, -1, 1);
        };
        const int exponent = std::array{0, -1022, -1060, 1024, 500}[random() % 5];
        const int gap = static_cast<int>(random() % std::array{1U, 4U, 130U, 2000U}[random() % 4]);
        const auto [low, high] =
            std::minmax({std::ldexp(digits(), exponent), std::ldexp(digits(), exponent - gap)});
        const auto bins =
            static_cast<std::int64_t>(round % 2 == 0 ? 2U << random() % 12 : 2 + random() % 60);
        if (low == high) {
            continue;
        }
        const doubles edges = assay::histogram<std::int8_t>{bins, low, high}.edges();
        REQUIRE((edges.front() == low && edges.back() == high && std::ranges::is_sorted(edges)));
        for (std::int64_t i = 1; i < bins; i += 1 + bins / 16 / 2 * 2) {
            check_nearest(edges[static_cast<std::size_t>(i)], low, high, i, bins);
        }
    }
}

TEST_CASE("edges hold up at the most bins") {
    constexpr std::int64_t bins = 1 << 24;
    const doubles edges = assay::detail::make_edges(assay::linear{}, bins - 1, -0.1, 1e-7);
    CHECK(std::ranges::is_sorted(edges));
    for (std::int64_t i = bins - 2; i > 0; i -= i > bins - 40 ? 1 : 100'003) {
        check_nearest(edges[static_cast<std::size_t>(i)], -0.1, 1e-7, i, bins - 1);
    }
    const doubles ratios = assay::detail::make_edges(assay::logarithmic{}, bins, 0x1p-8, 0x1p8);
    CHECK(ratios[bins / 16 * 15] == 128);
}

TEST_CASE("logarithmic edges hit round numbers") {
    using log_histogram = assay::histogram<double, assay::logarithmic>;
    CHECK(log_histogram{3, 1, 1000}.edges() == doubles{1, 10, 100, 1000});
    CHECK(log_histogram{6, 1e-3, 1e3}.edges() == doubles{1e-3, 1e-2, 1e-1, 1, 10, 100, 1000});
    CHECK(log_histogram{2, 1, 2}.edges()[1] == std::sqrt(2.0));
    const doubles powers = log_histogram{2097, 0x1p-1074, 0x1p1023}.edges();
    for (std::size_t i = 0; i < powers.size(); ++i) {
        REQUIRE(powers[i] == std::ldexp(1, static_cast<int>(i) - 1074));
    }
}

TEST_CASE("logarithmic edges agree with the C library") {
    engine random{2};
    for (int round = 0; round < 300; ++round) {
        const double low = std::exp2(between(random, -1000, 900));
        const double high = low * (1 + std::exp2(between(random, -50, 100)));
        const std::size_t bins = 1 + random() % 100;
        const doubles edges = assay::histogram<float, assay::logarithmic>{bins, low, high}.edges();
        REQUIRE(std::ranges::is_sorted(edges));
        for (std::size_t i = 0; i <= bins; ++i) {
            const long double expected = low * std::pow(1.0L * high / low, 1.0L * i / bins);
            REQUIRE(std::fabs(edges[i] / expected - 1) < 1.2e-16L);
        }
        const double y = between(random, -1000, 1000);
        REQUIRE(std::fabs(assay::logarithmic::inverse(y) / std::exp2(1.0L * y) - 1) < 1.2e-16L);
        REQUIRE(std::fabs(assay::logarithmic::forward(low) / std::log2(1.0L * low) - 1) < 1.2e-16L);
    }
    CHECK(assay::logarithmic::inverse(1024) == inf<double>);
    CHECK(assay::logarithmic::inverse(-1e300) == 0);
    CHECK_REFUSED("x is 0", assay::logarithmic::forward(0));
}

TEST_CASE("a user's mapping may decrease, but its inverse must undo it") {
    CHECK(assay::histogram<float, reciprocal>{3, 1, 4}.edges() == doubles{1, 4.0 / 3, 2, 4});
    CHECK_REFUSED("to inf and 1", assay::histogram<float, reciprocal>{3, 0, 1});
    CHECK_REFUSED("inverse must undo forward", assay::histogram<float, mismatched>{3, 1, 100});
    CHECK_REFUSED("puts edge 2", assay::histogram<float, not_monotone>{8, 0, 4});
}

TEST_CASE("one logarithmic edge is compared as if all had been made") {
    const auto check_bins = [](std::size_t bins, double low, double high) {
        INFO(bins, " bins over ", low, ", ", high);
        const doubles edges = assay::detail::make_edges(assay::logarithmic{}, bins, low, high);
        for (std::size_t i = 1; i < bins; i += 1 + bins / 100) {
            for (const int steps : {-1, 0, 1}) {
                const double x = assay::detail::step_float(edges[i], steps);
                REQUIRE(assay::detail::is_below_log_edge(x, i, bins, low, high) == (steps < 0));
            }
        }
    };
    check_bins(assay::detail::most_bins_for_powers, 0x1.1p-1020, 0x1.fp1019);
    check_bins(assay::detail::most_bins_for_powers - 1, 0x1p1000, 0x1.fp1019);
    check_bins(60, 1e-3, 1e3);
    check_bins(96, 0.75, 0x3p30);
    // Some of these edges lie within 2^-100 of a tie between two doubles.
    for (int step = 1; step < 16; step += 2) {
        check_bins(2, 1, 1 + step * 0x1p-52);
        check_bins(6, 3, 3 + step * 0x3p-51);
    }
    engine random{7};
    for (int round = 0; round < 100; ++round) {
        const double low = std::exp2(between(random, -300, 300));
        check_bins(2 + random() % 3000, low, low * (1 + std::exp2(between(random, -20, 40))));
    }
}

}  // namespace edges_test
