#include "../support/common.hpp"

namespace permutation_test {

using namespace support;

namespace {

constexpr assay::scalar exec{};

}  // namespace

TEST_CASE("bad arguments of a permutation are refused, and nothing is written") {
    std::vector<std::int8_t> out(4, 7);
    const auto fill = [&](assay::integer<std::uint64_t> n,
                          const assay::permutation_options& options) {
        assay::fill_permutation(exec, out, n, options);
    };
    CHECK_REFUSED("n is -1", fill(-1, {}));
    CHECK_REFUSED("must be at most 9223372036854775808", fill((1ULL << 63) + 1, {}));
    CHECK_REFUSED("n is 129, but int8 cannot hold 128", fill(129, {}));
    CHECK_REFUSED("n is 3, so a count of 4 from the offset 0 runs past", fill(3, {}));
    CHECK_REFUSED("a count of 4 from the offset 7 runs past", fill(10, {.offset = 7}));
    CHECK_REFUSED("offset is 11, but must be at most 10", fill(10, {.offset = 11}));
    CHECK_REFUSED("count is 3, but the output has 4 elements", fill(10, {.count = 3}));
    CHECK_REFUSED("subsequence is -1", fill(10, {.subsequence = -1}));
    CHECK(out == std::vector<std::int8_t>(4, 7));
    CHECK_REFUSED("count is -1", assay::permutation<int>(exec, 10, {.count = -1}));
    CHECK_REFUSED("runs past", assay::permutation<int>(exec, 10, {.offset = 1, .count = ~0ULL}));
    CHECK_THROWS_AS(std::ignore = assay::permutation<std::int64_t>(exec, 1ULL << 63), assay::error);
    CHECK_THROWS_AS(std::ignore = assay::permutation<std::int64_t>(exec, 1ULL << 62), assay::error);
}

TEST_CASE("a permutation gives the entries that are asked for") {
    const auto whole = to_vector(assay::permutation<int>(exec, 128, {.seed = 5}));
    CHECK(to_vector(assay::permutation<int>(exec, 128, {.seed = 5, .offset = 125})) ==
          std::vector<int>(whole.begin() + 125, whole.end()));
    CHECK(to_vector(assay::permutation<int>(exec, 128, {.seed = 5, .offset = 9, .count = 2})) ==
          std::vector<int>{whole[9], whole[10]});
    CHECK(std::ranges::equal(assay::permutation<std::int8_t>(exec, 128, {.seed = 5}), whole));
    CHECK(assay::permutation<int>(exec, 128, {.count = 0}).size() == 0);
    CHECK(assay::permutation<int>(exec, 128, {.offset = 128}).size() == 0);
    CHECK(assay::permutation<int>(exec, 0).size() == 0);
}

}  // namespace permutation_test
