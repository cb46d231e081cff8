// The kernels of normal samples against the definition, and against each other.

#include <cstring>
#include <numbers>

#include "../support/guarded_page.hpp"
#include "../support/sample_oracle.hpp"

namespace normal_kernel_test {

using namespace support;

namespace {

constexpr double open = inf<double>;
constexpr std::array<std::pair<double, double>, 13> intervals{{{-open, open},
                                                               {-2, 2},
                                                               {0, open},
                                                               {-open, -3},
                                                               {10, open},
                                                               {-10.5, -10},
                                                               {-6, 0.001},
                                                               {-1, 1000},
                                                               {5, 5.25},
                                                               {10.2, open},
                                                               {-40, -30},
                                                               {-0.003, 0.004},
                                                               {0, 0.005}}};

long double below(long double z) { return std::erfc(-z / std::numbers::sqrt2_v<long double>) / 2; }

/// Returns about how far `z` is from the `u`-quantile of the interval, by one step of Newton's
/// method. It works from the nearer end of the distribution, where probabilities keep their digits.
long double quantile_error(long double z, long double u, long double low, long double high) {
    const long double side = z > 0 ? -1 : 1;
    const long double wanted = (1 - u) * below(side * low) + u * below(side * high);
    return std::abs(below(side * z) - wanted) / (std::exp(-z * z / 2) * 0.3989422804014327L);
}

/// Returns the integral of the density from `a` to `a + t`, over the density at `a`. The density is
/// exp(-s (a + s / 2)), whose Taylor series this sums over short steps.
long double mass_up_to(long double a, long double t) {
    const int steps = 1 + static_cast<int>(t * (a + t + 1));
    const long double h = t / steps;
    long double mass = 0;
    for (int i = 0; i < steps; ++i) {
        const long double s = h * i;
        long double term = std::exp(-s * (a + s / 2));
        long double previous = 0;
        for (int n = 1; n < 30; ++n) {
            mass += term * h / n;
            previous = std::exchange(term, -h * ((a + s) * term + h * previous) / n);
        }
    }
    return mass;
}

}  // namespace

TEST_CASE_TEMPLATE("a normal sample is the quantile of Random123's words", T, float, double) {
    constexpr int width = 8 * sizeof(T);
    constexpr int used = std::min(width, 53);
    engine random{1};
    for (const auto& [low, high] : intervals) {
        const oracle words{random(), random()};
        const std::uint64_t offset = (1ULL << 34) - 301;
        const auto x = assay::normal<T>(vectors(), {1001},
                                        {.low = low,
                                         .high = high,
                                         .seed = words.seed,
                                         .subsequence = words.subsequence,
                                         .offset = offset});
        for (std::size_t i = 0; i < x.size(); ++i) {
            const long double z = x.data()[i];
            const long double u =
                std::ldexp((words.bits(offset + i, width) >> (width - used)) + 0.5L, -used);
            REQUIRE(quantile_error(z, u, low, high) <=
                    (width == 32 ? 1e-6 : 1e-13) * std::max(1.0L, std::abs(z)));
        }
    }
}

// The error is measured beside the sample's distance from the bound, and not beside the deviation.
TEST_CASE_TEMPLATE("a sample near a bound keeps its digits", T, float, double) {
    constexpr int width = 8 * sizeof(T);
    constexpr int used = std::min(width, 53);
    constexpr double narrow = width == 32 ? 0x1.fp-8 : 0x1.fp-21;
    for (const auto& [a, length] : std::vector<std::pair<double, double>>{{10.001, open},
                                                                          {12, 0.1},
                                                                          {15, 5},
                                                                          {1e4, open},
                                                                          {1e15, 1e-15},
                                                                          {0, narrow},
                                                                          {1, narrow},
                                                                          {9, narrow},
                                                                          {3, 1e-25}}) {
        const auto x = assay::normal<T>(vectors(), {300}, {.mean = -a, .low = 0, .high = length});
        const long double all = mass_up_to(a, std::min(length, 50 / a));
        for (std::size_t i = 0; i < x.size(); ++i) {
            const long double t = x.data()[i];
            const long double u =
                std::ldexp((oracle{}.bits(i, width) >> (width - used)) + 0.5L, -used);
            const long double error = (mass_up_to(a, t) - u * all) / std::exp(-t * (a + t / 2));
            REQUIRE(std::abs(error) <= (width == 32 ? 1e-6 : 1e-13) * t);
        }
    }
}

TEST_CASE("far tails have their means, and narrow intervals are nearly uniform") {
    constexpr std::size_t count = 1'000'000;
    const auto check_mean = [](const auto& x, double mean, double deviation) {
        CHECK(std::abs(assay::summarize(vectors(), x).mean - mean) <
              5 * deviation / std::sqrt(count));
    };
    check_mean(assay::normal<double>(vectors(), {count}, {.low = 12}), 12.08221, 0.082);
    check_mean(
        assay::normal<float>(vectors(), {count}, {.mean = -3, .stddev = 0.2, .low = 0, .high = 1}),
        0.01321737, 0.0132);
    for (const auto& [stddev, low] : {std::pair{1e6, -1.0}, {1e9, 0.0}, {3e38, 0.0}}) {
        const auto x =
            assay::normal<float>(vectors(), {count}, {.stddev = stddev, .low = low, .high = 1});
        const auto flat = assay::uniform<float>(vectors(), {count}, {.low = low, .high = 1});
        CHECK(std::ranges::equal(x, flat, [](float a, float b) { return std::abs(a - b) < 1e-6; }));
    }
}

TEST_CASE_TEMPLATE("normal samples are finite and within their bounds at the ends of the type", T,
                   float, double) {
    constexpr double most = greatest<T>;
    constexpr double tiny = std::numeric_limits<T>::denorm_min();
    for (const assay::normal_options& options : std::vector<assay::normal_options>{
             {.mean = -most, .stddev = 5e-324, .low = most / 2},
             {.mean = -most, .stddev = most / 6, .low = most * 0.9},
             {.mean = most, .stddev = 1, .low = -most, .high = -most},
             {.stddev = most, .low = -9 * tiny, .high = 9 * tiny},
             {.mean = 1, .stddev = tiny, .high = 0}}) {
        const auto x = assay::normal<T>(vectors(), {500}, options);
        CHECK(x == assay::normal<T>(assay::scalar{}, {500}, options));
        CHECK(std::ranges::all_of(x, [&](double v) {
            return std::isfinite(v) && options.low <= v && v <= options.high;
        }));
    }
}

TEST_CASE_TEMPLATE("normal samples keep their bounds, with the same bits on both backends", T,
                   float, double, assay::float16, assay::bfloat16) {
    engine random{2};
    for (int round = 0; round < 200; ++round) {
        const auto [low, high] = intervals[random() % intervals.size()];
        const double stddev = std::exp2(between(random, -20, 10));
        // A narrow interval holds a value of a 16-bit type only if it holds 0.
        const double mean = high - low < 0.01 ? 0 : between(random, -3, 3) * stddev;
        const assay::normal_options options{.mean = mean,
                                            .stddev = stddev,
                                            .low = mean + low * stddev,
                                            .high = mean + high * stddev,
                                            .seed = random(),
                                            .offset = random() % 9};
        const auto x = assay::normal<T>(vectors(), {1 + random() % 3000}, options);
        const auto expected = assay::normal<T>(assay::scalar{}, {x.size()}, options);
        REQUIRE(std::memcmp(x.data(), expected.data(), x.size() * sizeof(T)) == 0);
        REQUIRE(std::ranges::all_of(x, [&](double v) {
            return std::isfinite(v) && options.low <= v && v <= options.high;
        }));
    }
}

TEST_CASE_TEMPLATE("a normal fill writes its own elements only, at every length", T, float,
                   double) {
    const auto whole = to_vector(assay::normal<T>(assay::scalar{}, {500}));
    const guarded_page page;
    const std::span<T> memory = page.values<T>();
    for (std::size_t size = 0; size <= 420; ++size) {
        const std::span<const T> expected{whole.data() + size % 5, size};
        for (const std::span<T> out : {memory.first(size), memory.last(size)}) {
            std::ranges::fill(memory, T{-9});
            assay::fill_normal(vectors(), out, {.offset = size % 5});
            REQUIRE(std::ranges::equal(out, expected));
            REQUIRE(std::ranges::count(memory, T{-9}) == memory.size() - size);
        }
    }
}

TEST_CASE_TEMPLATE("a 16-bit sample is the nearest to the float sample", T, assay::float16,
                   assay::bfloat16) {
    for (const double scale : {0x1p-20, 1.0, 1024.0}) {
        const auto wide = assay::normal<float>(assay::scalar{}, {5000}, {.stddev = scale});
        const auto narrow = assay::normal<T>(vectors(), {5000}, {.stddev = scale});
        CHECK(std::ranges::equal(wide, narrow, [](float a, T b) { return T{a} == b; }));

        const assay::uniform_options options{
            .low = scale / 2, .high = scale, .round_to_nearest = true};
        const auto shares = assay::uniform<float>(assay::scalar{}, {5000}, options);
        // What would round up to `high` gets the value before it.
        const T greatest_sample = T::from_bits(static_cast<std::uint16_t>(
            std::bit_cast<std::uint16_t>(T{static_cast<float>(scale)}) - 1));
        const auto is_rounded = [&](float a, T b) {
            return std::min<float>(T{a}, greatest_sample) == b;
        };
        CHECK(
            std::ranges::equal(shares, assay::uniform<T>(vectors(), {5000}, options), is_rounded));
        CHECK(std::ranges::equal(shares, assay::uniform<T>(assay::scalar{}, {5000}, options),
                                 is_rounded));
    }
}

TEST_CASE("the number of threads changes no normal sample") {
    const assay::normal_options options{.low = -2,
                                        .offset = (1ULL << 34) - 100001,
                                        .shard = {.whole = {301, 1000}, .start = {0, 3}}};
    const auto expected = to_vector(assay::normal<float>(assay::scalar{}, {301, 701}, options));
    for (const int threads : {2, 3}) {
        CHECK(to_vector(assay::normal<float>(vectors(threads), {301, 701}, options)) == expected);
    }
}

}  // namespace normal_kernel_test
