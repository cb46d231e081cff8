// Looking at a tensor without binning it.

#include <span>
#include <vector>

#include <doctest/doctest.h>

#include <assay/assay.hpp>

namespace summaries_example {

TEST_CASE("find where a computation went wrong") {
    const xt::xtensor<float, 2> p{{0.5F, 0.25F}, {0.0F, 1.0F}};
    const auto surprise = -xt::log2(p);  // lazy: never stored whole

    const assay::summary s = assay::summarize(assay::simd{}, surprise);

    CHECK(s.pos_inf == 1);
    CHECK(s.mean == 1);                                           // of the finite values 1, 2 and 0
    CHECK(assay::first_nonfinite(assay::simd{}, surprise) == 2);  // row 1, column 0
}

TEST_CASE("find a median, and a threshold for clipping") {
    const assay::simd exec{};
    // [quantiles]
    const std::vector<float> x{4, -9, 1, 2, 0.5F};
    const auto q = assay::quantiles(exec, x, {0.5, 0.999});               // {1, 4}
    const auto clip = assay::quantiles(exec, x, {0.999}, {.abs = true});  // {9}
    // [end]

    CHECK(q == std::vector<float>{1, 4});
    CHECK(clip == std::vector<float>{9});
}

TEST_CASE("check that shards hold what the whole would") {
    const std::vector<float> whole{1, 2, 3, 4, 5};
    const std::span<const float> all{whole};
    const assay::simd exec{};

    const auto left = assay::digest(exec, all.first(2));
    const auto right = assay::digest(exec, all.subspan(2), {.offset = 2});

    CHECK(left + right == assay::digest(exec, whole));
    CHECK(left + right != assay::digest(exec, std::vector<float>{2, 1, 3, 4, 5}));
}

}  // namespace summaries_example
