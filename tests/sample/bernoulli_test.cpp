#include "../support/common.hpp"

namespace bernoulli_test {

using namespace support;

namespace {

constexpr assay::scalar exec{};

}  // namespace

TEST_CASE("bad options of a mask are refused, and nothing is written") {
    std::vector<int> out(4, 7);
    CHECK_REFUSED("p is -0.1, but must be from 0 to 1",
                  assay::fill_bernoulli(exec, out, {.p = -0.1}));
    CHECK_REFUSED("p is 1.5", assay::fill_bernoulli(exec, out, {.p = 1.5}));
    CHECK_REFUSED("from 0 to 1", assay::fill_bernoulli(exec, out, {.p = quiet_nan<double>}));
    CHECK_REFUSED("seed is -1", assay::fill_bernoulli(exec, out, {.seed = -1}));
    CHECK_REFUSED("outside shard.whole", assay::fill_bernoulli(exec, out, {.shard = {{5}, {2}}}));
    CHECK(out == std::vector<int>(4, 7));
}

TEST_CASE("a mask is 1 exactly where its word is below p * 2^32") {
    const std::uint32_t word = assay::uniform_int<std::uint32_t>(exec, {1}, {.seed = 3})(0);
    const auto mask_at = [](double scaled) {
        return assay::bernoulli<bool>(exec, {1}, {.p = std::ldexp(scaled, -32), .seed = 3})(0);
    };
    CHECK_FALSE(mask_at(word));
    CHECK(mask_at(word + 0.001));
    CHECK(mask_at(word + 1.0));
}

TEST_CASE("a shard of a mask equals that part of the whole") {
    const auto whole = assay::bernoulli<int>(exec, {5, 30}, {.seed = 4});
    const auto part = assay::bernoulli<int>(exec, {2, 19}, {.seed = 4, .shard = {{5, 30}, {3, 7}}});
    for (int i = 0; i < 38; ++i) {
        CHECK(part(i / 19, i % 19) == whole(3 + i / 19, 7 + i % 19));
    }
}

}  // namespace bernoulli_test
