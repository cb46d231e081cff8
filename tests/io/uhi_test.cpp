// tests/models/uhi_test.py gives such files to the real readers.

#include <assay/io.hpp>

#include "../support/common.hpp"
#include "../support/scratch_folder.hpp"
#include "../support/text.hpp"

namespace uhi_test {

using namespace support;

namespace {

constexpr assay::scalar exec{};

template <class Histogram>
std::string uhi_of(const Histogram& h) {
    const scratch_folder folder;
    assay::save_uhi(folder / "h.json", h);
    return contents_of(folder / "h.json");
}

}  // namespace

TEST_CASE("UHI has NaN in the overflow, and says how much of it that is") {
    const doubles x{-1, 0, 1, 1, 2, quiet_nan<double>, quiet_nan<double>};
    const auto h = assay::histogram<double>{2, 0, 2}.add(exec, x);
    CHECK(uhi_of(h) ==
          R"({"uhi_schema":1,"metadata":{},"axes":[{"type":"regular","lower":0.0,"upper":2.0,)"
          R"("bins":2,"underflow":true,"overflow":true,"circular":false,)"
          R"("writer_info":{"assay":{"nan":2}}}],"storage":{"type":"int","values":[1,1,2,3]}})"
          "\n");
    CHECK(uhi_of(assay::joint_histogram{assay::axis<double>{2, 0, 2}}.add(exec, x)) == uhi_of(h));
}

TEST_CASE("UHI lists any edges that a reader might compute otherwise, each once") {
    CHECK_HOLDS(uhi_of(assay::histogram<double>{2, 0.1, 0.3}), R"("edges":[0.1,0.2,0.3])");
    const std::string closed = uhi_of(
        assay::histogram<double, assay::irregular>{{0, 0, 1, 1, 3, 3}, {.include_high = true}}.add(
            exec, doubles{-1, 0, 1, 3, 3}));
    CHECK_HOLDS(closed, R"("edges":[0.0,1.0,3.0])");
    CHECK_HOLDS(closed, R"("metadata":{"include_high":true,"abs":false})");
    CHECK_HOLDS(closed, R"("values":[1,1,3,0])");

    const doubles no_bin{-inf<double>, inf<double>, quiet_nan<double>};
    CHECK_HOLDS(uhi_of(assay::streaming_histogram<double>{8}.add(exec, no_bin)),
                R"("values":[1,0,2])");
}

TEST_CASE("UHI has the exact sums of overflow and NaN, and the squares as variances") {
    const assay::axis<double> one{1, 0, 1};
    const doubles weights{0x1p60, 1, -0x1p60, -inf<double>, quiet_nan<double>};
    const doubles x{5, 5, quiet_nan<double>, 0, -1};
    const doubles y{0, 0, 0, -1, 5};
    const std::string text =
        uhi_of(assay::weighted_histogram{{.squares = true}, one, one}.add(exec, weights, x, y));
    CHECK_HOLDS(
        text, R"("weighted","values":[[0.0,0.0,NaN],[-Infinity,0.0,0.0],[0.0,1.0,0.0]],)"
              R"("variances":[[0.0,0.0,NaN],[Infinity,0.0,0.0],[0.0,2.658455991569832e+36,0.0]])");
    CHECK_HOLDS(uhi_of(assay::weighted_histogram{one}), R"({"_variance_known":false})");
}

TEST_CASE("UHI has no flow bins where they are not known") {
    const std::string text = uhi_of(assay::load_histogram<assay::dynamic_joint_histogram>(
        ASSAY_FIXTURES "/../release/0.3/files/joint.json"));
    CHECK_HOLDS(text, R"("metadata":{"outside":2})");
    CHECK_HOLDS(text, R"("underflow":false,"overflow":false)");
    CHECK_HOLDS(text, R"("values":[[1,0],[0,1],[0,1]])");
}

TEST_CASE("a count that readers of UHI would wrap is refused, and the old file stays") {
    const scratch_folder folder;
    auto h = assay::histogram<double>{1, 0, 1}.add(exec, doubles{0});
    assay::save_uhi(folder / "h.json", h);
    const std::string before = contents_of(folder / "h.json");
    for (int i = 0; i < 63; ++i) {
        h += h;
    }
    CHECK_REFUSED("a count is 9223372036854775808", assay::save_uhi(folder / "h.json", h));
    CHECK(contents_of(folder / "h.json") == before);
}

}  // namespace uhi_test
