#include "../support/common.hpp"

namespace normal_test {

using namespace support;

namespace {

constexpr assay::scalar exec{};

}  // namespace

TEST_CASE("bad options of a normal fill are refused, and nothing is written") {
    std::vector<float> out(4, 7);
    const auto fill = [&](const assay::normal_options& options) {
        assay::fill_normal(exec, out, options);
    };
    CHECK_REFUSED("stddev is -1", fill({.stddev = -1}));
    CHECK_REFUSED("must be finite and at least 0", fill({.stddev = inf<double>}));
    CHECK_REFUSED("must be finite and at least 0", fill({.stddev = quiet_nan<double>}));
    CHECK_REFUSED("mean is", fill({.mean = inf<double>}));
    CHECK_REFUSED("mean is", fill({.mean = 1e39}));
    CHECK_REFUSED("in order", fill({.low = 1, .high = 0}));
    CHECK_REFUSED("in order", fill({.low = quiet_nan<double>}));
    CHECK_REFUSED("no float has", fill({.low = 0.1, .high = 0.1}));
    CHECK_REFUSED("no float has", fill({.low = inf<double>}));
    CHECK_REFUSED("stddev is 0, and the mean of 0 is not within", fill({.stddev = 0, .high = -1}));
    CHECK_REFUSED("seed", fill({.seed = -1}));
    CHECK(out == std::vector<float>(4, 7));
    CHECK_REFUSED("no bfloat16 has",
                  assay::normal<assay::bfloat16>(exec, {1}, {.low = 1.001, .high = 1.002}));
}

TEST_CASE("a normal distribution may be a point, or have bounds that it never reaches") {
    CHECK(to_vector(assay::normal<float>(exec, {3}, {.mean = 2, .stddev = 0})) ==
          std::vector<float>(3, 2));
    CHECK(to_vector(assay::normal<float>(exec, {3}, {.low = 0.5, .high = 0.5})) ==
          std::vector<float>(3, 0.5F));
    CHECK(to_vector(assay::normal<float>(exec, {99}, {.stddev = 0.002, .low = -2, .high = 2})) ==
          to_vector(assay::normal<float>(exec, {99}, {.stddev = 0.002})));
    CHECK(assay::summarize(exec, assay::normal<float>(exec, {99}, {.stddev = 3e38})).max ==
          greatest<float>);
}

TEST_CASE("shards and selected rows of a normal table equal those parts of the whole") {
    const auto whole = to_vector(assay::normal<float>(exec, {5, 3}, {.seed = 4}));
    CHECK(to_vector(assay::normal<float>(
              exec, {2, 1}, {.seed = 4, .shard = {.whole = {5, 3}, .start = {3, 1}}})) ==
          std::vector<float>{whole[10], whole[13]});
    assay::selected_rows<float> table{5, {4, 0}, xt::xarray<float>::from_shape({2, 3})};
    assay::fill_normal(exec, table, {.seed = 4});
    CHECK(to_vector(table.values) ==
          std::vector<float>{whole[12], whole[13], whole[14], whole[0], whole[1], whole[2]});
}

}  // namespace normal_test
