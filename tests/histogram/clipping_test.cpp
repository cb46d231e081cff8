#include "../support/common.hpp"

namespace clipping_test {

using namespace support;

namespace {

constexpr assay::simd exec{};

/// Laplace's distribution, whose tails make clipping pay.
doubles two_tailed(std::size_t size) {
    engine random{1};
    doubles values(size);
    std::ranges::generate(
        values, [&] { return std::log(1 - between(random, 0, 1)) * (random() % 3 == 0 ? 1 : -1); });
    return values;
}

double real_error(const doubles& values, double threshold, int bits, bool is_signed) {
    const double top = std::exp2(is_signed ? bits - 1 : bits) - 1;
    double sum = 0;
    for (const double x : values) {
        const double level = std::clamp(std::round(x / threshold * top), is_signed ? -top : 0, top);
        sum += std::pow(x - level * threshold / top, 2);
    }
    return sum / static_cast<double>(values.size());
}

}  // namespace

TEST_CASE("a percentile of magnitudes, from signed or absolute bins") {
    doubles values = two_tailed(100'000);
    const auto both = assay::streaming_histogram<double>{2048}.add(exec, values);
    const auto folded = assay::streaming_histogram<double>{2048, {.abs = true}}.add(exec, values);
    std::ranges::transform(values, values.begin(), [](double x) { return std::abs(x); });
    std::ranges::sort(values);
    for (const double percent : {1.0, 50.0, 99.0, 99.99, 100.0}) {
        const double exact = values[static_cast<std::size_t>(std::round(percent * 1000)) - 1];
        CHECK(std::abs(assay::percentile_threshold(both, percent) - exact) <=
              both.edges()[1] - both.edges()[0]);
        CHECK(assay::percentile_threshold(folded, percent) ==
              doctest::Approx(folded.quantile(percent / 100)).epsilon(1e-9));
    }
}

TEST_CASE("a bin across zero is folded") {
    const auto h = assay::histogram<double>{1, -1, 3}.add(exec, doubles(8, 0.0));
    CHECK(assay::percentile_threshold(h, 50) == doctest::Approx(1));
    CHECK(assay::percentile_threshold(h, 75) == doctest::Approx(2));
    CHECK(assay::quantization_error(h, 0) == doctest::Approx(7.0 / 3));
    CHECK(assay::quantization_error(h, 3, {.bits = 2, .is_signed = false}) ==
          doctest::Approx(0.25 / 3 + 0.75 / 12));
}

TEST_CASE("the modelled error is the real one, and the least threshold has the least") {
    const doubles values = two_tailed(50'000);
    const auto h = assay::streaming_histogram<double>{4096}.add(exec, values);
    for (const auto& [bits, is_signed] : {std::pair{2, true}, {4, true}, {8, true}, {4, false}}) {
        const assay::quantizer levels{bits, is_signed};
        const double least =
            real_error(values, assay::least_error_threshold(h, levels), bits, is_signed);
        for (int step = 1; step <= 60; ++step) {
            const double real = real_error(values, step * 0.25, bits, is_signed);
            // Within a bin the values are not quite even, which is worth up to 1 % at this size.
            REQUIRE(std::abs(assay::quantization_error(h, step * 0.25, levels) / real - 1) < 0.01);
            REQUIRE(least < real * 1.01);
        }
    }
}

TEST_CASE("constant, zero and vast values") {
    const auto of = [](const doubles& values) {
        return assay::streaming_histogram<double>{64}.add(exec, values);
    };
    CHECK(assay::least_error_threshold(of({-3, -3})) == 3);
    CHECK(assay::percentile_threshold(of({-3, -3}), 100) == 3);
    CHECK(assay::quantization_error(of({5, 5}), 4) == doctest::Approx(1));
    CHECK(assay::least_error_threshold(of({0, 0})) <= 5e-324);
    CHECK(assay::least_error_threshold(of({-1e308, 1e308})) > 9e307);
    const auto zeros = assay::self_binning_histogram(exec, {.bins = 3}, doubles{0, 0});
    CHECK(doubles{assay::least_error_threshold(zeros), assay::percentile_threshold(zeros, 99),
                  assay::quantization_error(zeros, 1)} == doubles{0, 0, 0});
}

TEST_CASE("values in no bin are refused where they matter") {
    const auto h = assay::histogram<double>{4, 0, 4}.add(exec, doubles{0.5, 1.5, 2.5, 99});
    CHECK(assay::percentile_threshold(h, 50) == doctest::Approx(2));
    CHECK_REFUSED("depends on the 1 value in the underflow", assay::percentile_threshold(h, 76));
    CHECK_REFUSED("1 value in the underflow and overflow", assay::least_error_threshold(h));
    const auto below = assay::histogram<double>{4, -1, 3}.add(exec, doubles{0.5, 2.5, -2});
    CHECK_REFUSED("depends on the 1 value", assay::percentile_threshold(below, 60));

    using logarithmic = assay::streaming_histogram<double, assay::logarithmic>;
    const doubles half_zero{0, 0, 1, 2};
    CHECK(assay::percentile_threshold(logarithmic{64, {.abs = true}}.add(exec, half_zero), 100) >
          2);
    CHECK(assay::percentile_threshold(logarithmic{64, {.abs = true}}.add(exec, half_zero), 50) ==
          0);
    CHECK_REFUSED("no value lies in a bin", assay::least_error_threshold(logarithmic{64}));
    CHECK_REFUSED("percent is 0", assay::percentile_threshold(h, 0));
    CHECK_REFUSED("percent is nan", assay::percentile_threshold(h, quiet_nan<double>));
    CHECK_REFUSED("bits is 1", assay::least_error_threshold(h, {.bits = 1}));
    CHECK_REFUSED("threshold is -1", assay::quantization_error(h, -1));
}

}  // namespace clipping_test
