#include "tested.hpp"

namespace sampling_conformance {

using namespace support;

namespace {

/// `fill(exec, out)` must write the same bits, and leave the same gaps, in every layout.
template <class T, class Fill>
void check_fills(const Fill& fill) {
    for (const tested& exec : each_tested()) {
        for (const layout& place : layouts()) {
            std::vector<T> expected(layout_room, static_cast<T>(7));
            auto memory = sent(exec, expected);
            fill(reference, place.on_host(expected));
            fill(exec, place.on_tested(memory));
            REQUIRE(same_bytes(fetched(exec, memory), expected));
        }
    }
}

}  // namespace

TEST_CASE_TEMPLATE("reals", T, float, double) {
    constexpr double vast = greatest<T> * 0.9;
    for (const assay::uniform_options& options : std::vector<assay::uniform_options>{
             {.low = -5, .high = 10, .seed = 10, .diagonal = {.count = 784, .step = 784}},
             {.low = -0.3, .high = 0.9, .subsequence = 1ULL << 40, .offset = (1ULL << 34) - 9},
             {.low = 16777216, .high = 16777218, .offset = 0 - std::uint64_t{layout_room}},
             {.low = -vast, .high = vast, .offset = 2},
             {.high = 1e-40}}) {
        check_fills<T>(
            [&](const auto& exec, const auto& out) { assay::fill_uniform(exec, out, options); });
    }
}

TEST_CASE_TEMPLATE("normal samples", T, float, double, assay::bfloat16) {
    for (const assay::normal_options& options :
         std::vector<assay::normal_options>{{.mean = 0.3, .stddev = 0.02, .seed = 10},
                                            {.low = 2.5, .high = 9, .offset = (1ULL << 34) - 9},
                                            {.mean = 3, .stddev = 0.2, .high = 0},
                                            {.stddev = 1e6, .low = -1, .high = 1}}) {
        check_fills<T>(
            [&](const auto& exec, const auto& out) { assay::fill_normal(exec, out, options); });
    }
}

TEST_CASE("integers, also where half the draws are rejected") {
    check_fills<std::int8_t>([](const auto& exec, const auto& out) {
        assay::fill_uniform_int(exec, out, {.low = -3, .offset = 1});
    });
    for (const std::int64_t high : {std::int64_t{1} << 31, std::int64_t{3} << 61}) {
        check_fills<std::int64_t>([&](const auto& exec, const auto& out) {
            assay::fill_uniform_int(exec, out, {.low = -9, .high = high});
        });
    }
}

TEST_CASE_TEMPLATE("masks", T, std::uint8_t, assay::bfloat16, double) {
    check_fills<T>([](const auto& exec, const auto& out) {
        assay::fill_bernoulli(exec, out, {.p = 0.9, .offset = (1ULL << 34) - 12});
    });
    for (const tested& exec : each_tested()) {
        const assay::bernoulli_options shard{.shard = {{9, 70}, {1, 7}}};
        CHECK(fetched(exec, assay::bernoulli<T>(exec, {4, 33}, shard)) ==
              assay::bernoulli<T>(reference, {4, 33}, shard));
    }
}

TEST_CASE("permutations") {
    check_fills<std::int32_t>([](const auto& exec, const auto& out) {
        assay::fill_permutation(exec, out, layout_room + 1, {.seed = 3, .offset = 1});
    });
    for (const tested& exec : each_tested()) {
        for (const std::uint64_t n : {1ULL, 5ULL, (1ULL << 32) + 1, 1ULL << 63}) {
            const assay::permutation_options last{.offset = n - std::min<std::uint64_t>(n, 500)};
            CHECK(fetched(exec, assay::permutation<std::int64_t>(exec, n, last)) ==
                  assay::permutation<std::int64_t>(reference, n, last));
        }
    }
}

TEST_CASE("shards and selected rows") {
    for (const tested& exec : each_tested()) {
        for (const int width : {1, 3, 8, 61}) {
            const assay::uniform_options shard{
                .seed = 3, .diagonal = {99, 70}, .shard = {{9, 5, 70}, {1, 2, 7}}};
            const auto block = fetched(exec, assay::uniform<float>(exec, {4, 3, width}, shard));
            CHECK(block == assay::uniform<float>(reference, {4, 3, width}, shard));

            std::vector<std::int64_t> rows{5, 4'000'000'000, 0, 5};
            rows.resize(width == 3 ? 200 : 4, 77);
            assay::selected_rows<float> expected{
                1LL << 40, rows, xt::zeros<float>({static_cast<int>(rows.size()), width})};
            assay::selected_rows<float, assay::result_tensor<float, tested>> table{
                1LL << 40, rows, sent(exec, expected.values)};
            assay::fill_uniform(reference, expected, {.diagonal = {6, width}});
            assay::fill_uniform(exec, table, {.diagonal = {6, width}});
            CHECK(fetched(exec, table.values) == expected.values);
        }
    }
}

}  // namespace sampling_conformance
