#if __has_include(<xtensor/views/xview.hpp>)
#include <xtensor/views/xview.hpp>
#else
#include <xtensor/xview.hpp>
#endif

#include "../support/common.hpp"

namespace per_channel_test {

using namespace support;

namespace {

constexpr assay::simd exec{};
const xt::xtensor<float, 2> table{{0, 10, -1}, {1, 10, quiet_nan<float>}};

}  // namespace

TEST_CASE("either axis, from either end, in any layout") {
    const xt::xtensor<float, 2, xt::layout_type::column_major> columns = table;
    const auto means = [](const auto& x, int axis) {
        doubles result;
        std::ranges::transform(assay::summarize_per_channel(exec, x, axis),
                               std::back_inserter(result), &assay::summary::mean);
        return result;
    };
    CHECK(means(table, 0) == doubles{3, 5.5});
    CHECK(means(table, -1) == doubles{0.5, 10, -1});
    CHECK(means(columns, 1) == doubles{0.5, 10, -1});
    const xt::xtensor<float, 3> batch = xt::stack(xt::xtuple(table * 0.0F, table));
    CHECK(means(xt::view(batch, 1), 0) == doubles{3, 5.5});
    CHECK(means(table * 2.0F, -2) == doubles{6, 11});
    CHECK(means(std::vector<bool>{true, false}, 0) == doubles{1, 0});
}

TEST_CASE("channels may be empty, or absent") {
    const xt::xtensor<float, 2> none = xt::zeros<float>({0, 3});
    CHECK(assay::summarize_per_channel(exec, none, 0).empty());
    CHECK(assay::summarize_per_channel(exec, none, 1) == std::vector<assay::summary>(3));
    CHECK(
        assay::histogram_per_channel(exec, assay::streaming_histogram<float>{8}, none, 0).empty());
    CHECK(assay::self_binning_histogram_per_channel(exec, {.bins = 2}, none, 1).at(2).edges()[2] ==
          0);
}

TEST_CASE("each channel may have bins of its own, and a pattern's counts are left out") {
    auto all = assay::self_binning_histogram_per_channel(exec, {.bins = 2}, table, 1);
    CHECK(slots_of(all[1]) == counts{0, 2, 0, 0, 0});
    all[1] = assay::histogram<float>{4, 0, 12};
    assay::add_per_channel(exec, all, table, 1);
    CHECK(slots_of(all[0]) == counts{0, 2, 2, 0, 0});
    CHECK(slots_of(all[1]) == counts{0, 0, 0, 0, 2, 0, 0});
    CHECK(slots_of(assay::histogram_per_channel(exec, all[0], table, 1)[0]) ==
          counts{0, 1, 1, 0, 0});
}

TEST_CASE("a refused call changes nothing") {
    CHECK_REFUSED("axis is 2, but the shape (2, 3) has no such axis",
                  assay::summarize_per_channel(exec, table, 2));
    CHECK_REFUSED("axis is -3", assay::summarize_per_channel(exec, table, -3));
    const auto repeated = [](std::int64_t count) {
        return assay::view(table.data(), {count}, {0});
    };
    CHECK_REFUSED("axis 0 has 16777217 channels",
                  assay::summarize_per_channel(exec, repeated((1 << 24) + 1), 0));
    CHECK_REFUSED("65537 channels of 4096 bins", assay::self_binning_histogram_per_channel(
                                                     exec, {.bins = 4096}, repeated(65537), 0));

    using stream = assay::streaming_histogram<float>;
    const std::vector before{stream{8}, stream{8, {.abs = true}}};
    std::vector all = before;
    CHECK_REFUSED("axis 1 has 3 channels, but got 2 histograms",
                  assay::add_per_channel(exec, all, table, 1));
    CHECK_REFUSED("0 and 1 differ in abs", assay::add_per_channel(exec, all, table, 0));
    CHECK(all == before);
}

}  // namespace per_channel_test
