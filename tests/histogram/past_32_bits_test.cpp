// Billions of elements through stride 0, so only optimised builds run these.

#include "../support/common.hpp"

namespace past_32_bits_test {

using namespace support;

constexpr std::uint64_t billions = (std::uint64_t{1} << 32) + 5;

TEST_CASE_TEMPLATE("one zero seen 2^32 + 5 times", Backend, BACKENDS) {
    const float zero = 0;
    assay::histogram<float> h{1, 0, 1};
    CHECK(h.add(Backend{}, assay::view(&zero, {billions}, {0})).counts()[0] == 4294967301);
}

TEST_CASE("counting by value passes 2^32") {
    const std::vector<std::int16_t> row(65537, 7);
    const auto x = assay::view(row.data(), {65536 * 2, row.size()}, {0, 1});  // 2^32 for each copy
    assay::histogram<std::int16_t> h{1, 0, 8};
    CHECK(h.add(assay::simd{}, x).counts()[0] == x.size());
}

TEST_CASE("positions and summaries pass 2^32") {
    const std::vector<float> values{0, inf<float>};
    const auto x = assay::view(values.data(), {2, billions}, {1, 0});
    CHECK(assay::first_nonfinite(assay::simd{.threads = 2}, x) == billions);
    CHECK(assay::summarize(assay::simd{.threads = 2}, assay::view(values.data(), {billions}, {0}))
              .zeros == billions);
}

}  // namespace past_32_bits_test
