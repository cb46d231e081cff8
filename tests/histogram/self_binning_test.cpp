#include "../support/bin_oracle.hpp"

namespace self_binning_test {

using namespace support;
using assay::linear;
using assay::logarithmic;
using assay::self_binning_histogram;

namespace {

template <class Backend, class T>
struct on {
    using backend = Backend;
    using element = T;
};

template <class Histogram>
void check_result(const Histogram& h, const doubles& edges, const counts& per_edge) {
    CHECK(h.counts_per_edge() == per_edge);
    REQUIRE(h.edges().size() == edges.size());
    for (std::size_t i = 0; i < edges.size(); ++i) {
        CHECK(std::abs(h.edges()[i] - edges[i]) <= 0.01 * std::abs(edges[i]) + 1e-5);
    }
}

}  // namespace

#define BACKENDS_AND_FLOATS                                                      \
    on<assay::scalar, float>, on<assay::scalar, double>, on<assay::simd, float>, \
        on<assay::simd, double>

TEST_CASE_TEMPLATE("Caffe2's own cases", Case, BACKENDS_AND_FLOATS) {
    using values = std::vector<typename Case::element>;
    const typename Case::backend exec{};
    const values x1{-2, -2, 0, 0, 0, 1, 2, 3, 4, 6, 9};
    const values x2{-5, -3, 7, 7, 0, 1, 2, -3, 4, 6, 9};
    const assay::self_binning_options five{.bins = 5};
    const assay::self_binning_options five_abs{.bins = 5, .abs = true};
    const doubles magnitudes{0, 1.8, 3.6, 5.4, 7.2, 9};
    const doubles ratios{1e-24, 9.8e-20, 9.6e-15, 9.4e-10, 9.2e-5, 9};

    check_result(self_binning_histogram(exec, five, x1), {-2, 0.2, 2.4, 4.6, 6.8, 9},
                 {5, 2, 2, 1, 1, 0});
    check_result(self_binning_histogram(exec, five_abs, x1), magnitudes, {4, 4, 1, 1, 1, 0});
    check_result(self_binning_histogram<logarithmic>(exec, five, x1), ratios, {5, 0, 0, 0, 6, 0});
    check_result(self_binning_histogram<logarithmic>(exec, five_abs, x1), ratios,
                 {3, 0, 0, 0, 8, 0});
    check_result(self_binning_histogram(exec, five, x1, x2), {-5, -2.2, 0.6, 3.4, 6.2, 9},
                 {3, 6, 5, 4, 4, 0});
    check_result(self_binning_histogram(exec, five_abs, x1, x2), magnitudes, {6, 7, 3, 4, 2, 0});
    check_result(self_binning_histogram<logarithmic>(exec, five, x1, x2), ratios,
                 {9, 0, 0, 0, 13, 0});
    check_result(self_binning_histogram<logarithmic>(exec, five_abs, x1, x2), ratios,
                 {4, 0, 0, 0, 18, 0});

    check_result(self_binning_histogram(exec, {.bins = 1}, x1), {-2, 9}, {11, 0});
    check_result(self_binning_histogram(exec, {.bins = 1, .abs = true}, x1), {0, 9}, {11, 0});
    check_result(self_binning_histogram<logarithmic>(exec, {.bins = 1}, x1), {1e-24, 9}, {11, 0});

    const auto hundred = self_binning_histogram(exec, {.bins = 100}, x1);
    CHECK(std::ranges::is_sorted(hundred.edges()));
    CHECK(slots_of(hundred) == search_edges(hundred, std::span{x1}));
    const auto hundred_log = self_binning_histogram<logarithmic>(exec, {.bins = 100}, x1);
    counts expected = search_edges(hundred_log, std::span{x1});
    std::swap(expected[0], expected[1]);  // values below log_start
    CHECK(std::ranges::is_sorted(hundred_log.edges()));
    CHECK(slots_of(hundred_log) == expected);

    CHECK(self_binning_histogram(exec, five, std::vector{x1, x2}) ==
          self_binning_histogram(exec, five, x1, x2));
    CHECK_REFUSED("at least 1 bin", self_binning_histogram(exec, {.bins = 0}, x1));
    CHECK_REFUSED("at least 1 bin", self_binning_histogram<logarithmic>(exec, {}, x1));
    CHECK_REFUSED("log_start is 0",
                  self_binning_histogram<logarithmic>(exec, {.bins = 1, .log_start = 0}, x1));
}

TEST_CASE_TEMPLATE("constant and empty data", Case, BACKENDS_AND_FLOATS) {
    using T = typename Case::element;
    using values = std::vector<T>;
    const typename Case::backend exec{};
    const auto check_each = [&](int bins, const auto& x, double edge, double log_edge,
                                std::uint64_t first) {
        counts expected(static_cast<std::size_t>(bins) + 1);
        expected[0] = first;
        const auto a = self_binning_histogram(exec, {.bins = bins}, x);
        const auto b = self_binning_histogram<logarithmic>(exec, {.bins = bins}, x);
        CHECK(to_vector(a.edges()) == doubles(expected.size(), edge));
        CHECK(to_vector(b.edges()) == doubles(expected.size(), log_edge));
        CHECK((a.counts_per_edge() == expected && b.counts_per_edge() == expected));
    };
    check_each(3, values(5, 0), 0, 1e-24, 5);
    check_each(3, values(5, 1), 1, 1, 5);
    check_each(1, values{}, 0, 0, 0);
    check_each(10, values{}, 0, 0, 0);
    check_each(10, std::vector<values>{}, 0, 0, 0);
    check_each(2, values{quiet_nan<T>, -inf<T>}, 0, 0, 0);
    check_each(1'000'000, values{0, 0}, 0, 1e-24, 2);

    const auto h =
        self_binning_histogram(exec, {.bins = 3}, values{-T{0}, inf<T>, quiet_nan<T>, -inf<T>, 0});
    CHECK(slots_of(h) == counts{1, 2, 0, 0, 1, 1});
    CHECK_FALSE(std::signbit(h.edges()[0]));
    CHECK(h.quantile(0.5) == 0);
    CHECK(h.to_string({.width = 2})
              .starts_with("5 values, 3 bins over [0, 0]\n  [0, 0] 2 ##\n  under"));
    CHECK(slots_of(self_binning_histogram<logarithmic>(exec, {.bins = 1}, values{-3, -1})) ==
          counts{0, 2, 0, 0});
}

TEST_CASE_TEMPLATE("ranges at the limits of floating point", Backend, BACKENDS) {
    const Backend exec{};
    const auto tiny = self_binning_histogram(exec, {.bins = 1'000'000}, doubles{0, 1e-302});
    CHECK(std::ranges::is_sorted(tiny.edges()));
    CHECK((tiny.counts()[0] == 1 && tiny.counts()[999'900] == 1));

    CHECK(self_binning_histogram(exec, {.bins = 4}, std::vector{-3e38F, -1e38F, 1e37F, 3e38F})
              .counts() == counts{1, 1, 1, 1});
    const auto wide =
        self_binning_histogram(exec, {.bins = 4}, doubles{-1.7e308, -6e307, 6e306, 1.7e308});
    CHECK(wide.counts_per_edge() == counts{1, 1, 1, 1, 0});
    CHECK(wide.edges().back() == doctest::Approx(1.70034e308).epsilon(1e-12));

    const auto widest = self_binning_histogram(
        exec, {.bins = 2}, doubles{-greatest<double>, greatest<double>, inf<double>});
    CHECK(slots_of(widest) == counts{0, 1, 1, 1, 0});
    CHECK(widest.options().include_high);

    CHECK(self_binning_histogram(exec, {.bins = 4}, std::vector{1000.0F, 1000.01F, 1000.02F})
              .counts() == counts{1, 1, 0, 1});
    CHECK(self_binning_histogram(exec, {.bins = 1}, doubles{1, 1 + 0x1p-52}).edges() ==
          doubles{1, 1 + 0x1p-51});
}

TEST_CASE_TEMPLATE("NaN and infinity do not move the range", Backend, BACKENDS) {
    const doubles x{quiet_nan<double>, 1, 3, inf<double>, -inf<double>};
    CHECK(slots_of(self_binning_histogram(Backend{}, {.bins = 2}, x)) == counts{1, 1, 1, 1, 1});
    CHECK(slots_of(self_binning_histogram<logarithmic>(Backend{}, {.bins = 2}, x)) ==
          counts{1, 1, 1, 1, 1});
    CHECK(slots_of(self_binning_histogram(Backend{}, {.bins = 2, .abs = true}, x)) ==
          counts{0, 1, 1, 2, 1});
}

TEST_CASE_TEMPLATE("large integers stay inside their range", Backend, BACKENDS) {
    constexpr std::int64_t most = greatest<std::int64_t>;
    using values = std::vector<std::int64_t>;
    const auto close = self_binning_histogram(Backend{}, {.bins = 1}, values{most - 1, most});
    CHECK(to_vector(close.edges()) == doubles{0x1p63 - 1024, 0x1p63});
    CHECK(slots_of(close) == counts{0, 2, 0, 0});
    CHECK(self_binning_histogram(Backend{}, {.bins = 1}, values{most}).edges() ==
          doubles(2, 0x1p63 - 1024));
    const auto magnitudes =
        self_binning_histogram(Backend{}, {.bins = 2, .abs = true}, values{-most - 1, -1});
    CHECK(slots_of(magnitudes) == counts{0, 1, 1, 0, 0});
}

TEST_CASE_TEMPLATE("random matrices bin alike on every backend", Spacing, linear, logarithmic) {
    engine random{1};
    for (const std::size_t side : {1U, 7U, 100U, 1000U}) {
        const auto values = values_between<float>(random, side * side, -3, 1000);
        const auto x = assay::view(values.data(), {side, side});
        const auto expected = self_binning_histogram<Spacing>(assay::scalar{}, {.bins = 1000}, x);
        CHECK(expected.total() == side * side);
        CHECK(self_binning_histogram<Spacing>(assay::simd{}, {.bins = 1000}, x) == expected);
        CHECK(self_binning_histogram<Spacing>(assay::simd{.threads = 0}, {.bins = 1000}, x) ==
              expected);
    }
}

}  // namespace self_binning_test
