#include <iomanip>
#include <sstream>
#include <thread>

#include "../support/common.hpp"

namespace histogram_test {

using namespace support;
using irregular = assay::histogram<double, assay::irregular>;

TEST_CASE_TEMPLATE("a value on an edge lands where the edges say", Backend, BACKENDS) {
    assay::histogram<double> whole{49, 0, 49};
    whole.add(Backend{}, doubles{1, 2, 27});
    CHECK(counts{whole.counts()[1], whole.counts()[2], whole.counts()[27]} == counts{1, 1, 1});

    assay::histogram<double> tenths{10, 0, 1};
    tenths.add(Backend{}, doubles{0.3, 0.6, 0.7});
    CHECK(to_vector(tenths.counts()) == counts{0, 0, 0, 1, 0, 0, 1, 1, 0, 0});
}

TEST_CASE_TEMPLATE("elements are compared in full", Backend, BACKENDS) {
    assay::histogram<float> floats{2, 0.7, 1.7};  // 0.7F is below 0.7
    CHECK(slots_of(floats.add(Backend{}, std::vector{0.7F, 1.0F})) == counts{1, 1, 0, 0, 0});

    assay::histogram<std::int8_t> bytes{4, -128, 128};
    bytes.add(Backend{}, std::vector<std::int8_t>{-128, -65, -64, -1, 0, 127});
    CHECK(slots_of(bytes) == counts{0, 2, 2, 1, 1, 0, 0});

    assay::histogram<long long, assay::irregular> wide{doubles{0, 0x1p62, 0x1p63}};
    CHECK(slots_of(wide.add(Backend{}, std::vector{(1LL << 62) - 1, 1LL << 62})) ==
          counts{0, 1, 1, 0, 0});
}

TEST_CASE_TEMPLATE("outliers stay out of the end bins", Backend, BACKENDS) {
    const doubles x{-5, 0.5, 2, 4, 9};
    CHECK(slots_of(irregular{doubles{0, 1, 3, 4}}.add(Backend{}, x)) == counts{1, 1, 1, 0, 2, 0});
    irregular closed{{0, 1, 3, 4}, {.include_high = true}};
    CHECK(slots_of(closed.add(Backend{}, x)) == counts{1, 1, 1, 1, 1, 0});
}

TEST_CASE("bad bins, bounds and edges are named") {
    using linear = assay::histogram<float>;
    CHECK_REFUSED("at least 1 bin", linear{0, 0, 1});
    CHECK_REFUSED("bins is -3", linear{-3, 0, 1});
    CHECK_REFUSED("bins is 16777217", linear{(1 << 24) + 1, 0, 1});
    CHECK_REFUSED("bins is 18446744073709551615", linear{greatest<std::uint64_t>, 0, 1});
    CHECK_REFUSED("low is nan", linear{1, quiet_nan<double>, 1});
    CHECK_REFUSED("high is inf", linear{1, 0, inf<double>});
    CHECK_REFUSED("low is 1, but must be less than high", linear{1, 1, 1});
    CHECK_REFUSED("low is 0, but must be positive",
                  assay::histogram<float, assay::logarithmic>{1, 0, 1});
    CHECK_REFUSED("got 0 edges", irregular{doubles{}});
    CHECK_REFUSED("got 1 edge,", irregular{doubles{1}});
    CHECK_REFUSED("every edge is 2", irregular{doubles{2, 2}});
    CHECK_REFUSED("edges[2] is 1, but edges must not decrease", irregular{doubles{0, 3, 1}});
    CHECK_REFUSED("edges[1] is inf", irregular{doubles{0, inf<double>}});
    CHECK_REFUSED("edges[1] is 9007199254740993", irregular{std::vector{0LL, (1LL << 53) + 1}});
}

TEST_CASE("merging needs equal edges and options, and a refusal changes nothing") {
    assay::histogram<double> h{2, 0, 2};
    h.add(assay::simd{}, doubles{-1, 0, 1, 1, 2, quiet_nan<double>});
    const auto before = h;
    CHECK_REFUSED("one has 2 bins and the other 3", h += {3, 0, 2});
    CHECK_REFUSED("edges[1] is 1 in one and 1.5 in the other", h += {2, 0, 3});
    CHECK_REFUSED("include_high", h += {2, 0, 2, {.include_high = true}});
    CHECK_REFUSED("abs", h += {2, 0, 2, {.abs = true}});
    CHECK_REFUSED("threads", h.add(assay::simd{.threads = -2}, doubles{1}));
    CHECK(h == before);
    CHECK(h.total() == 6);

    h += h;
    CHECK(h != before);
    CHECK(slots_of(h) == counts{2, 2, 4, 2, 2});
    CHECK(assay::histogram<double>{2, 0, 2} != assay::histogram<double>{2, 0, 2, {.abs = true}});
}

TEST_CASE("a count is refused before it can wrap") {
    assay::histogram<double> h{1, 0, 1};
    const doubles one{0.5};
    for (int bit = 0; bit < 64; ++bit) {
        h += h;
        h.add(assay::simd{}, one);
    }
    CHECK_REFUSED("do not fit a 64-bit count", h += h);
    CHECK_REFUSED("do not fit a 64-bit count", h.add(assay::simd{}, one));
    CHECK(h.counts()[0] == greatest<std::uint64_t>);
    CHECK(h.quantile(1) < 1);
}

TEST_CASE("the ranges of a temporary own their data") {
    static_assert(std::ranges::contiguous_range<decltype(std::declval<irregular&>().edges())>);
    double sum = 0;
    for (const double edge : assay::histogram<float>{2, 0, 2}.edges()) {
        sum += edge;
    }
    CHECK(sum == 3);
    CHECK(assay::histogram<float>{2, 0, 2}.counts() == counts{0, 0});
}

TEST_CASE("a quantile lies in the bin of its rank") {
    engine random{1};
    doubles x = values_between<double>(random, 1000, 0, 10);
    assay::histogram<double> h{37, 0, 10};
    h.add(assay::simd{}, x).add(assay::simd{}, doubles(500, quiet_nan<double>));
    std::ranges::sort(x);
    double previous = 0;
    for (int step = 0; step <= 400; ++step) {
        const double q = step / 400.0;
        const double value = x[static_cast<std::size_t>(std::max(1.0, std::ceil(q * 1000))) - 1];
        REQUIRE(std::ranges::upper_bound(h.edges(), h.quantile(q)) ==
                std::ranges::upper_bound(h.edges(), value));
        REQUIRE(h.quantile(q) >= previous);
        previous = h.quantile(q);
    }
}

TEST_CASE("a quantile interpolates, and is refused outside the bins") {
    assay::histogram<double> h{2, 0, 8, {.include_high = true}};
    CHECK_REFUSED("holds no values", h.quantile(0.5));
    h.add(assay::simd{}, doubles{1, 1, 1, 1, 5, 5, 5, 8});
    CHECK(doubles{h.quantile(0), h.quantile(0.25), h.quantile(0.625), h.quantile(1)} ==
          doubles{0, 2, 5, 8});
    CHECK_REFUSED("q is 1.5", h.quantile(1.5));
    CHECK_REFUSED("q is nan", h.quantile(quiet_nan<double>));
    h.add(assay::simd{}, doubles{-inf<double>, 9});
    CHECK_REFUSED("rank 1 of 10 lies in the underflow", h.quantile(0.1));
    CHECK_REFUSED("rank 10 of 10 lies in the overflow", h.quantile(0.95));

    assay::histogram<double> widest{1, -greatest<double>, greatest<double>};
    CHECK(widest.add(assay::simd{}, doubles{1, 2}).quantile(0.5) == 0);
}

TEST_CASE("printing shows bars, the range and what fell outside") {
    assay::histogram<double> h{5, 0, 5, {.include_high = true}};
    h.add(assay::simd{}, doubles(100, 0.5))
        .add(assay::simd{}, doubles{5, -1, inf<double>, 7, quiet_nan<double>});
    CHECK(h.to_string({.rows = 3, .width = 4}) ==
          "105 values, 5 bins over [0, 5], 2 to a row\n"
          "  [0, 2) 100 ####\n"
          "  [2, 4)   0\n"
          "  [4, 5]   1 .\n"
          "  underflow or -inf: 1, overflow or +inf: 2, NaN: 1");
    CHECK_REFUSED("rows is 0", h.to_string({.rows = 0}));

    std::ostringstream out;
    out << std::hex << std::setprecision(1) << h;
    CHECK(out.str() == h.to_string());
    CHECK(std::ranges::count(assay::histogram<float>{2048, 0, 1}.to_string(), '\n') == 33);
    CHECK(assay::histogram<float>{2, 1000, 1000.02}.to_string().find("[1000.01, 1000.02)") !=
          std::string::npos);
}

TEST_CASE("assigning a histogram of the same size keeps spans valid, and a move leaves no bins") {
    assay::histogram<float> h{4, 0, 1};
    const assay::histogram<float> other{4, 0, 2};
    const std::span<const double> edges = h.edges();
    h = other;
    CHECK(edges.data() == h.edges().data());
    CHECK(edges.back() == 2);

    assay::histogram<float> taken = std::move(h);
    CHECK(h.bins() == 0);  // NOLINT(*-use-after-move)
    CHECK_THROWS_AS(taken += h, assay::error);
    h = other;
    CHECK(h == other);
}

TEST_CASE("threads that ask a new histogram for its edges all get the same ones") {
    for (int round = 0; round < 20; ++round) {
        const assay::histogram<float> h{100'000, -3.3, 4.1};
        std::array<std::span<const double>, 3> seen;
        {
            const std::jthread copier{[&] { CHECK(assay::histogram<float>{h} == h); }};
            const std::jthread first{[&] { seen[0] = h.edges(); }};
            const std::jthread second{[&] { seen[1] = h.edges(); }};
            seen[2] = h.edges();
        }
        CHECK(seen[0].data() == seen[2].data());
        CHECK(seen[1].data() == seen[2].data());
        CHECK(seen[2].back() == 4.1);
    }
}

}  // namespace histogram_test
