// Turning a recommender's ragged features into model input.

#include <cstdint>
#include <vector>

#include <doctest/doctest.h>

#include <assay/assay.hpp>

namespace gathering_example {

namespace {

constexpr assay::simd exec{};

// Three users, each with 2 profile values and then 3 item scores. The second has no profile.
const std::vector<float> logged{0.5, 31, 7, 8, 9, 4, 5, 6, 0.25, 58, 1, 2, 3};
const xt::xtensor<int, 2> logged_lengths{{2, 3}, {0, 3}, {2, 3}};

}  // namespace

TEST_CASE("each form, with new results and into memory that exists") {
    const std::vector<float>& data = logged;
    const auto ranges = assay::ranges_from_lengths(exec, logged_lengths);
    const std::vector<int> keys{1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
    SUBCASE("flat") {
        // [flat]
        auto [values, lengths] = assay::gather_ranges(exec, data, ranges);
        const std::uint64_t needed = assay::gathered_size(exec, ranges);  // checks the lengths only
        const std::uint64_t written =
            assay::gather_ranges_into(exec, values, lengths, data, ranges);
        // [end]
        CHECK((needed == 13 && written == 13));
    }
    SUBCASE("padded") {
        // [padded]
        auto [values, lengths] = assay::gather_padded(exec, data, ranges, {.width = 2, .fill = -1});
        assay::gather_padded_into(exec, values, lengths, data, ranges,
                                  {.width = 2, .keep_last = true});
        // [end]
        CHECK(values(0, 1, 1) == 9);
    }
    SUBCASE("dense") {
        // [dense]
        assay::dense_gatherer gather{{2, 3}, {.max_mismatched_ratio = 0.05}};  // features' lengths
        auto rows = gather(exec, data, ranges);       // rows[f] is (examples, length of f)
        gather.into(exec, rows, data, ranges, keys);  // each range in the stable order of its keys
        // [end]
        CHECK(rows[0](0, 0) == 31);
    }
}

TEST_CASE("prepare a recommender batch") {
    const auto ranges = assay::ranges_from_lengths(exec, logged_lengths);
    // The log lists scores as they came; their item numbers put them in the model's order.
    const std::vector<long> keys{0, 1, 30, 10, 20, 10, 20, 30, 0, 1, 30, 20, 10};

    assay::dense_gatherer gather{{2, 3}};
    const auto rows = gather(exec, logged, ranges, keys);

    CHECK(rows[0] == xt::xtensor<float, 2>{{0.5, 31}, {0, 0}, {0.25, 58}});
    CHECK(rows[1] == xt::xtensor<float, 2>{{8, 9, 7}, {4, 5, 6}, {3, 2, 1}});
    CHECK(gather.stats()[0].empty == 1);
}

TEST_CASE("react to a broken feature") {
    // The model was trained on 4 scores, but the service upstream now sends 3.
    assay::dense_gatherer gather{{2, 4}, {.min_observation = 100, .max_mismatched_ratio = 0.05}};
    const auto ranges = assay::ranges_from_lengths(exec, logged_lengths);
    assay::dense_rows<float, assay::simd> rows;

    std::vector<std::size_t> alerts;
    for (int batch = 0; batch < 3; ++batch) {
        try {
            gather.into(exec, rows, logged, ranges);
        } catch (const assay::data_quality_error& error) {
            alerts.push_back(error.feature());  // 6 of 100 is too many: the second batch
            gather.reset();                     // count afresh; the rows hold zeros meanwhile
        }
    }

    CHECK(alerts == std::vector<std::size_t>{1});
    CHECK(rows[1] == xt::zeros<float>({3, 4}));
}

TEST_CASE("keep each user's latest clicks, padded to one width") {
    const std::vector<int> clicks{7, 0, 3, 9, 0};
    const auto ranges = assay::ranges_from_offsets(exec, std::vector{0, 4, 4, 5});

    const auto [items, lengths] =
        assay::gather_padded(exec, clicks, ranges, {.width = 3, .fill = -1, .keep_last = true});

    CHECK(items == xt::xtensor<int, 3>{{{0, 3, 9}}, {{-1, -1, -1}}, {{0, -1, -1}}});
    CHECK(lengths == xt::xtensor<int, 2>{{4}, {0}, {1}});
}

TEST_CASE("pad sequences of embeddings on the left") {
    // [rows]
    const xt::xtensor<float, 2> tokens{{1, 2}, {3, 4}, {5, 6}};  // 3 rows of 2 values
    const auto ranges = assay::ranges_from_offsets(exec, std::vector{0, 2, 3});
    const auto [values, lengths] =  // values is (2 examples, 1 feature, width 2, 2 values)
        assay::gather_padded(exec, tokens, ranges, {.width = 2, .pad_left = true});
    // [end]
    CHECK(values == xt::xtensor<float, 4>{{{{1, 2}, {3, 4}}}, {{{0, 0}, {5, 6}}}});
}

TEST_CASE("read a batch in TorchRec's layout") {
    // [torchrec]
    // 2 features of 3 examples. All of the first feature comes first.
    const std::vector<std::int64_t> values{10, 11, 12, 20, 21, 22, 23};
    const std::vector<int> offsets{0, 2, 2, 3, 4, 5, 7};  // the lengths are 2, 0, 1 and 1, 1, 2
    const auto by_feature = assay::ranges_from_offsets(exec, offsets, {.features = 3});
    // The same memory as (examples, features, 2), with no copy.
    const auto ranges = assay::view(by_feature.data(), {3, 2, 2}, {2, 6, 1});
    const auto padded = assay::gather_padded(exec, values, ranges, {.width = 2, .fill = -1});
    // [end]
    CHECK(padded.values == xt::xtensor<std::int64_t, 3>{
                               {{10, 11}, {20, -1}}, {{-1, -1}, {21, -1}}, {{12, -1}, {22, 23}}});
}

TEST_CASE("pick ranges and lay them end to end") {
    const xt::xtensor<int, 3> ranges{{{2, 3}, {0, 1}}, {{10, 2}, {0, 0}}};  // (start, length)

    const auto [values, lengths] = assay::gather_ranges(exec, logged, ranges);

    CHECK(values == xt::xtensor<float, 1>{7, 8, 9, 0.5, 1, 2});
    CHECK(lengths == xt::xtensor<int, 1>{4, 2});
}

}  // namespace gathering_example
