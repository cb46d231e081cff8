#include "../support/grid_oracle.hpp"
#include "../support/text.hpp"

namespace streaming_test {

using namespace support;

namespace {

using floats = std::vector<float>;
constexpr assay::simd exec{};

template <class Spacing = assay::linear, class T>
auto streamed(int bins, const std::vector<T>& values, assay::streaming_options options = {}) {
    return assay::streaming_histogram<T, Spacing>{bins, options}.add(exec, values);
}

}  // namespace

TEST_CASE("the pinned grids") {
    const auto linear = streamed(4, floats{-1.5, 0, 0.25, 3});
    CHECK(to_vector(linear.edges()) == doubles{-2, 0, 2, 4});
    CHECK(slots_of(linear) == counts{0, 1, 2, 1, 0, 0});

    const auto logarithmic = streamed<assay::logarithmic>(4, floats{-1, 0, 1, 1.7F, 3.5});
    CHECK(to_vector(logarithmic.edges()) == doubles{1, 1.5, 2, 3, 4});
    CHECK(slots_of(logarithmic) == counts{2, 1, 1, 0, 1, 0, 0});

    CHECK(streamed(9, floats{1, 1}).edges() == doubles{1, 1 + 0x1p-52});
    CHECK(streamed(9, floats{0, -0.0F}).edges() == doubles{0, 5e-324});
    CHECK(streamed(2, floats{-3, 1}, {.abs = true}).edges() == doubles{0, 2, 4});
    CHECK(streamed(4, std::vector<bool>{true, false}).edges() == doubles{0, 0.5, 1, 1.5});
}

TEST_CASE("edges stay finite, and logarithmic ones positive") {
    constexpr double most = greatest<double>;
    const auto vast = streamed(2, doubles{-most, most, inf<double>});
    CHECK(to_vector(vast.edges()) == doubles{-most, 0, most});
    CHECK(slots_of(vast) == counts{0, 1, 1, 1, 0});
    CHECK(vast.options().include_high);
    CHECK(vast.quantile(0.6) <= most);

    const auto wide = streamed<assay::logarithmic>(2, doubles{0, 5e-324, most});
    CHECK(to_vector(wide.edges()) == doubles{5e-324, 2, most});
    CHECK(slots_of(wide) == counts{1, 1, 1, 0, 0});
}

TEST_CASE("without a finite value there are no edges") {
    const auto s = streamed(8, floats{quiet_nan<float>, inf<float>, -inf<float>, inf<float>});
    CHECK((s.edges().empty() && s.counts().empty() && s.bins() == 0));
    CHECK(slots_of(s) == counts{1, 2, 1});
    CHECK(s.counts_per_edge() == counts{2});
    CHECK(slots_of(s.to_histogram()) == counts{1, 0, 2, 1});
    CHECK_HOLDS(s.to_string(), "4 values, no bins\n  underflow or -inf: 1");
    CHECK_REFUSED("no value lies in a bin", s.quantile(0.5));
    CHECK_REFUSED("holds no values", streamed(8, floats{}).quantile(0.5));
}

TEST_CASE_TEMPLATE("any order, split and merge gives one result", Spacing, assay::linear,
                   assay::logarithmic) {
    using stream = assay::streaming_histogram<float, Spacing>;
    engine random{1};
    for (int round = 0; round < 60; ++round) {
        floats values(3000);
        const double spread = between(random, 0, 30);
        std::ranges::generate(values, [&] {
            return between(random, -0.2, 1) * std::exp2(between(random, -spread, spread));
        });
        std::copy_n(special_values<float>().begin(), round % 14, values.begin());
        const stream empty{2 + random() % 300, {.abs = round % 3 == 0}};
        const stream whole = stream{empty}.add(exec, values);
        check_stream(whole, values);

        std::ranges::shuffle(values, random);
        std::vector<stream> shards(1 + random() % 5, empty);
        for (std::span<const float> rest{values}; !rest.empty();) {
            const std::size_t size =
                std::min<std::size_t>(rest.size(), random() % (4U << round % 10));
            shards[random() % shards.size()].add(exec, rest.first(size));
            rest = rest.subspan(size);
        }
        stream merged = empty;
        for (const stream& shard : shards) {
            merged += shard;
        }
        REQUIRE(merged == whole);
        REQUIRE(to_vector(merged.edges()) == to_vector(whole.edges()));
    }
}

TEST_CASE("a late huge outlier only merges bins") {
    engine random{2};
    floats values = values_between<float>(random, 50'000, -1, 1);
    auto s = streamed(2048, values);
    s.add(exec, floats{3e38F});
    values.push_back(3e38F);
    check_stream(s, values);
    CHECK(s.counts()[0] + s.counts()[1] == 50'000);
}

TEST_CASE("quantiles keep their documented bounds") {
    engine random{3};
    floats values(20'000);
    std::ranges::generate(values, [&] { return std::exp2(between(random, -9, 7)); });
    const auto linear = streamed(500, values);
    const auto logarithmic = streamed<assay::logarithmic>(500, values);
    std::ranges::sort(values);
    const double least = values.front();
    const double most = values.back();
    for (int step = 0; step <= 1000; ++step) {
        const double q = step / 1000.0;
        const double exact =
            values[static_cast<std::size_t>(std::max(std::ceil(q * 20'000), 1.0)) - 1];
        REQUIRE(std::abs(linear.quantile(q) - exact) < 2 * (most - least) / 499);
        REQUIRE(std::abs(logarithmic.quantile(q) - exact) / exact <
                2 * (std::log2(most / least) + 0.09) / 499);
    }
}

TEST_CASE_TEMPLATE("the ordinary histogram goes on with the same bins", Spacing, assay::linear,
                   assay::logarithmic) {
    engine random{4};
    floats values = values_between<float>(random, 999, -3, 900);
    values[5] = quiet_nan<float>;
    values[6] = inf<float>;
    auto s = streamed<Spacing>(64, values);
    auto h = s.to_histogram();
    CHECK(h.quantile(0.5) == s.quantile(0.5));
    CHECK(h.to_string() == s.to_string());
    s += s;
    CHECK(h.add(exec, values) == s.to_histogram());
    CHECK(h.total() == 1998);
}

TEST_CASE("a refused call changes nothing") {
    using stream = assay::streaming_histogram<float>;
    CHECK_REFUSED("bins is 1, but there must be at least 2 bins", stream{1});
    CHECK_REFUSED("at most 16777216", stream{(1 << 24) + 1});
    const stream before = streamed(8, floats{1, 2});
    stream s = before;
    CHECK_REFUSED("one allows 8 bins and the other 9", s += streamed(9, floats{99}));
    CHECK_REFUSED("only one has the option abs", s += streamed(8, floats{99}, {.abs = true}));
    CHECK_REFUSED("threads is -1", s.add(assay::simd{.threads = -1}, floats{99}));
    const auto fails_late = xt::make_lambda_xfunction(
        [](float x) { return x < 70'000 ? x : throw assay::error{"late"}; },
        xt::arange<float>(1e5));
    CHECK_REFUSED("late", s.add(exec, fails_late));
    CHECK(s == before);

    for (int doubling = 0; doubling < 62; ++doubling) {
        s += s;
    }
    CHECK_REFUSED("do not fit a 64-bit count", s += s);
    s.reset();
    CHECK(s == stream{8});
    CHECK(s.add(exec, xt::arange<float>(1e5)).edges().back() == 114'688);
}

}  // namespace streaming_test
