// Initialising weights that are the same on every machine, however the model is split.

#include <cmath>
#include <cstdint>
#include <vector>

#include <doctest/doctest.h>

#include <assay/assay.hpp>

namespace sampling_example {

TEST_CASE("the four calls") {
    const assay::simd exec{};
    std::vector<double> out(10);
    // [calls]
    const auto w = assay::uniform<float>(exec, {1000, 784}, {.low = -5, .high = 10, .seed = 10});
    assay::fill_uniform(exec, out, {.seed = 10, .subsequence = 1});
    auto dice = assay::uniform_int<int>(exec, {600}, {.low = 1, .high = 6});
    assay::fill_uniform_int(exec, dice, {.low = 1, .high = 6, .seed = 10});
    // [end]
    CHECK(w(0, 0) == 9.752924F);
    CHECK(assay::summarize(exec, out).zeros == 0);
    CHECK(dice(0) == 6);
}

TEST_CASE("initialise a dense layer near the identity") {
    const auto weights = assay::uniform<float>(
        assay::simd{}, {16, 16},
        {.low = -0.5, .high = 0.5, .seed = 1, .diagonal = {.count = 16, .step = 16, .value = 1}});

    // The same seed with another subsequence gives each tensor of a model numbers of its own.
    std::vector<float> bias(16);
    assay::fill_uniform(assay::simd{}, bias,
                        {.low = -0.01, .high = 0.01, .seed = 1, .subsequence = 1});

    std::vector<float> input(16);
    input[3] = 1;
    for (std::size_t unit = 0; unit < 16; ++unit) {
        float output = bias[unit];
        for (std::size_t i = 0; i < 16; ++i) {
            output += input[i] * weights(i, unit);
        }
        CHECK((output > 0.9F) == (unit == 3));  // only its own unit passes the input on in full
    }
}

TEST_CASE("split a layer's columns between two devices") {
    const auto whole = assay::uniform<float>(assay::simd{}, {100, 64}, {.seed = 7});

    const auto right = assay::uniform<float>(
        assay::simd{}, {100, 32}, {.seed = 7, .shard = {.whole = {100, 64}, .start = {0, 32}}});

    CHECK(right(0, 0) == whole(0, 32));
    CHECK(right(99, 31) == whole(99, 63));
}

TEST_CASE("initialise a sharded embedding table row by row") {
    constexpr std::int64_t height = 4'000'000'000;  // never stored whole
    constexpr int width = 64;
    const assay::uniform_options init{.low = -0.05, .high = 0.05, .seed = 2024};

    // One worker makes the rows that its batch mentions.
    assay::selected_rows<float> seen{height, {17, 3'999'999'999}, xt::zeros<float>({2, width})};
    assay::fill_uniform(assay::simd{}, seen, init);

    // Another meets one of them later, and gets the same row without asking.
    assay::uniform_options at_row = init;
    at_row.offset = 3'999'999'999 * width;
    const auto row = assay::uniform<float>(assay::simd{}, {width}, at_row);

    for (int column = 0; column < width; ++column) {
        CHECK(row(column) == seen.values(1, column));
    }
}

TEST_CASE("roll dice") {
    const auto dice = assay::uniform_int<int>(assay::simd{}, {6000}, {.low = 1, .high = 6});

    assay::histogram<int> faces{6, 1, 7};
    faces.add(assay::simd{}, dice);

    for (const std::uint64_t count : faces.counts()) {
        CHECK(static_cast<double>(count) == doctest::Approx(1000).epsilon(0.15));
    }
}

}  // namespace sampling_example
