#include <thread>

#include "launches.hpp"

namespace counting_test {

using namespace support;

TEST_CASE("counts are right in one window, in several, and through the cache") {
    for_each_launch([](const tested& exec, std::int64_t size) {
        const auto values = activations<float>(size);
        const auto memory = sent(exec, values);
        for (const int bins : {5, 2048, 16380, 16381, 58108, 58109, 65536, 1 << 20}) {
            const assay::histogram<float> empty{bins, -3, 3, {.include_high = true}};
            for (const layout& place :
                 {layout{1, {size - 1}, {1}}, {0, {size / 1024, 600}, {1024, 1}}}) {
                INFO(bins, " bins of ", assay::detail::shape_text(place.shape));
                REQUIRE(assay::histogram{empty}.add(exec, place.on_tested(memory)) ==
                        assay::histogram{empty}.add(reference, place.on_host(values)));
            }
        }
    });
}

TEST_CASE("more totals than a workspace keeps reach the host") {
    const tested exec = each_tested().back();
    const auto values = activations<float>(4096);
    const assay::histogram<float> empty{5'000'000, -3, 3};
    CHECK(assay::histogram{empty}.add(exec, sent(exec, values)) ==
          assay::histogram{empty}.add(reference, values));
}

TEST_CASE_TEMPLATE("one pass gives a streaming histogram its counts and its bounds", Spacing,
                   assay::linear, assay::logarithmic) {
    for_each_launch([](const tested& exec, std::int64_t size) {
        for (const auto& [bins, abs] : {std::pair{2048, false}, {70'000, true}}) {
            assay::streaming_histogram<float, Spacing> got{bins, {.abs = abs}};
            auto expected = got;
            auto values = activations<float>(size);
            values[2] = -1e-40F;
            values[3] = -0.0F;
            // The second and the last batch move a bound within its cell. The third has a stray.
            for (const float outlier : {9.0F, 9.000001F, 100.0F, 100.0F, 100.00001F}) {
                values[1] = outlier;
                REQUIRE(got.add(exec, sent(exec, values)) == expected.add(reference, values));
                REQUIRE(facts_of(got) == facts_of(expected));
            }
        }
    });
}

TEST_CASE("a block counts one channel or many, in windows or through the cache") {
    for_each_launch([](const tested& exec, std::int64_t size) {
        const auto values = activations<assay::bfloat16>(size);
        const auto memory = sent(exec, values);
        const auto check = [&](const auto& like, const layout& place, int axis) {
            INFO(assay::detail::shape_text(place.shape));
            REQUIRE(histogram_per_channel(exec, like, place.on_tested(memory), axis) ==
                    histogram_per_channel(reference, like, place.on_host(values), axis));
        };
        for (const int bins : {5, 2048, 70'000, 400'000}) {
            const assay::histogram<assay::bfloat16> like{bins, -1, 1};
            check(like, {0, {size / 3, 3}, {3, 1}}, 1);
            check(like, {0, {3, size / 3}, {size / 3, 1}}, 0);
        }
        const assay::streaming_histogram<assay::bfloat16> stream{256, {.abs = true}};
        check(stream, {0, {size / 128, 128}, {128, 1}}, 1);
        check(stream, {0, {size / 128, 75}, {128, 1}}, 1);
        check(stream, {0, {300, size / 300}, {size / 300, 1}}, 0);
    });
}

TEST_CASE("each channel reads its own cuts and search table") {
    for_each_launch([](const tested& exec, std::int64_t size) {
        const auto values = activations<float>(size);
        const auto memory = sent(exec, values);
        const layout place{0, {3, size / 3}, {1, 3}};
        engine random{3};
        std::vector<assay::histogram<float, assay::irregular>> got;
        for (const std::size_t edge_count : {4U, 90U, 20U}) {
            doubles edges = values_between<double>(random, edge_count, -1, 1);
            std::ranges::sort(edges);
            got.emplace_back(edges);
        }
        auto expected = got;
        add_per_channel(exec, got, place.on_tested(memory), 0);
        add_per_channel(reference, expected, place.on_host(values), 0);
        CHECK(got == expected);

        // Only the middle one of these has no formula, and so needs its cuts.
        std::vector<assay::histogram<float>> linear{{8, -1, 1}, {100, 0, 1e-50}, {9, 0, 3}};
        auto linear_expected = linear;
        add_per_channel(exec, linear, place.on_tested(memory), 0);
        add_per_channel(reference, linear_expected, place.on_host(values), 0);
        CHECK(linear == linear_expected);
    });
}

TEST_CASE("calls from several threads at once do not share their memory") {
    const tested exec = each_tested().back();
    const auto values = activations<float>(4096);
    const auto memory = sent(exec, values);
    std::array<int, 4> right{};
    {
        std::array<std::jthread, 4> threads;
        for (std::size_t i = 0; i < right.size(); ++i) {
            threads[i] = std::jthread([&, i] {
                const assay::histogram<float> empty{10 + i, -3, 3};
                const auto expected = assay::histogram{empty}.add(reference, values);
                for (int call = 0; call < 20; ++call) {
                    right[i] += assay::histogram{empty}.add(exec, memory) == expected ? 1 : 0;
                }
            });
        }
    }
    CHECK(right == std::array{20, 20, 20, 20});
}

}  // namespace counting_test
