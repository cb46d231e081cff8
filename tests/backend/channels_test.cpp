#include "../support/bin_oracle.hpp"

namespace channel_kernels_test {

using namespace support;

namespace {

/// Values of which some are special, some are any bits, and many lie at or beside whole numbers.
template <class T>
std::vector<T> hostile_values(engine& random, std::size_t size) {
    std::vector<T> pool = any_values<T>(random, 20);
    std::ranges::copy(special_values<T>(), std::back_inserter(pool));
    for (int whole = -20; whole < 80; ++whole) {
        pool.insert(pool.end(),
                    {neighbour<T>(whole, -1), neighbour<T>(whole, 0), neighbour<T>(whole, 1)});
    }
    std::vector<T> values(size);
    std::ranges::generate(values, [&] { return pool[random() % pool.size()]; });
    return values;
}

/// Calls `check(view)` with tensors whose last axis has interleaved channels.
template <class T, class Check>
void for_each_layout(engine& random, const Check& check) {
    const std::vector<T> memory = hostile_values<T>(random, 700'000);
    const T* const first = memory.data() + 1;
    check(assay::view(first, {4400, 1, 150}));  // with few bins, several bands and strips
    check(assay::view(first, {257, 1, 600}));
    check(assay::view(first, {1030, 1, 16}));
    check(assay::view(first, {7, 41, 37}, {3000, 64, 1}));
    check(assay::view(first, {300, 1, 35}, {71, 1, 2}));
    check(assay::view(first + 90'000, {300, 1, 70}, {-200, 1, -1}));
    check(assay::view(first + 90'000, {300, 1, 33}, {-200, 1, 1}));
}

}  // namespace

TEST_CASE_TEMPLATE("interleaved channels with hostile values equal the scalar backend's", T,
                   std::uint8_t, assay::float16, float, double) {
    engine random{3};
    for_each_layout<T>(random, [&](const auto& x) {
        // All the first edges are floats. In the second round, one histogram needs its plan.
        for (const int odd_bins : {64, 3001}) {
            std::vector<assay::histogram<T>> fast;
            for (std::int64_t i = 0; i < x.shape()[2]; ++i) {
                const auto low = static_cast<double>(i % 7 - 9);
                fast.push_back({i == 5 ? odd_bins : 32, low, low + 64, {i % 2 == 0, i % 3 == 0}});
            }
            std::vector<assay::histogram<T>> plain = fast;
            assay::add_per_channel(vectors(odd_bins == 64 ? 1 : 3), fast, x, 2);
            assay::add_per_channel(assay::scalar{}, plain, x, 2);
            REQUIRE(fast == plain);
        }
    });
}

TEST_CASE_TEMPLATE("long interleaved channels that share their bins equal the scalar backend's", T,
                   std::uint8_t, float) {
    engine random{5};
    std::vector<T> values = hostile_values<T>(random, 1'200'000);
    const auto check = [&](const assay::histogram<T>& like, std::size_t width, int threads) {
        const auto x = assay::view(values.data() + 1, {(values.size() - 1) / width, width});
        REQUIRE(assay::histogram_per_channel(vectors(threads), like, x, 1) ==
                assay::histogram_per_channel(assay::scalar{}, like, x, 1));
    };
    check({32, -8, 56}, 3, 2);
    check({7, -3.3, 70, {true, true}}, 37, 3);
    check({4300, 0, 50}, 8, 1);       // each column needs a copy of its own
    std::ranges::fill(values, T{1});  // enough to wrap 16-bit counters
    check({4, 0, 4}, 2, 1);
}

TEST_CASE_TEMPLATE("the ranges of interleaved channels equal the scalar backend's", T,
                   assay::float16, assay::bfloat16, float) {
    const auto fields_of = [](const auto& r) {
        return std::pair{counts{r.finite, r.nan, r.pos_inf, r.neg_inf, r.zeros},
                         doubles{r.min, r.max, r.bounds.least, r.bounds.greatest}};
    };
    const auto check = [&](const auto& view) {
        const assay::detail::channel_input<T> x{"test", view, -1};
        for (const bool abs : {false, true}) {
            const auto fast = find_value_range_per_channel(vectors(abs ? 1 : 3), *x, {abs});
            const auto plain = find_value_range_per_channel(assay::scalar{}, *x, {abs});
            REQUIRE(std::ranges::equal(fast, plain, {}, fields_of, fields_of));
        }
    };
    engine random{4};
    for_each_layout<T>(random, check);
    // With so few rows, channels differ in their extremes, and some have no finite value.
    const std::vector<T> few = hostile_values<T>(random, 3300);
    for (const int rows : {1, 2, 3, 30}) {
        check(assay::view(few.data(), {rows, 1, 3300 / rows}));
    }
}

TEST_CASE_TEMPLATE("interleaved channels of every width and length", T, std::uint8_t,
                   assay::float16, float, double) {
    engine random{1};
    const assay::histogram<T> like{50, 0, 100};
    for (const std::size_t width : {2U, 3U, 4U, 15U, 16U, 17U, 67U, 130U}) {
        for (const std::size_t length : {2U, 15U, 16U, 33U, 1024U, 2500U}) {
            const auto values = values_between<T>(random, width * length, 0, 120);
            const auto all = assay::histogram_per_channel(
                vectors(3), like, assay::view(values.data(), {length, width}), -1);
            REQUIRE(all.size() == width);
            for (std::size_t channel = 0; channel < width; ++channel) {
                std::vector<T> own(length);
                for (std::size_t row = 0; row < length; ++row) {
                    own[row] = values[row * width + channel];
                }
                REQUIRE(slots_of(all[channel]) == search_edges(like, std::span<const T>{own}));
            }
        }
    }
}

TEST_CASE_TEMPLATE("short batches per channel equal one batch of each channel", Spacing,
                   assay::linear, assay::logarithmic) {
    using histogram = assay::streaming_histogram<float, Spacing>;
    engine random{2};
    constexpr std::size_t width = 19;
    for (const bool abs : {false, true}) {
        std::vector<histogram> channels(width, histogram{50, {.abs = abs}});
        std::vector<float> all;
        for (const std::size_t rows : {1U, 32U, 0U, 5U, 256U, 257U, 32U, 32U}) {
            const double reach = std::exp2(between(random, -3, 3));
            auto batch = values_between<float>(random, rows * width, -reach, reach);
            if (rows == 5) {
                std::ranges::copy(special_values<float>(), batch.begin() + 3);
            }
            assay::add_per_channel(vectors(2), channels, assay::view(batch.data(), {rows, width}),
                                   1);
            all.insert(all.end(), batch.begin(), batch.end());
        }
        for (std::size_t channel = 0; channel < width; ++channel) {
            histogram whole{50, {.abs = abs}};
            whole.add(assay::scalar{}, assay::view(&all[channel], {all.size() / width}, {width}));
            REQUIRE(channels[channel] == whole);
            REQUIRE(channels[channel].total() == whole.total());
        }
    }
}

}  // namespace channel_kernels_test
