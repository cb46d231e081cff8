// Built once for each set of flags in the promise, as same_bits_test.cpp is.

#include "../support/grid_oracle.hpp"

namespace same_calibration_test {

using namespace support;

TEST_CASE_TEMPLATE("streaming histograms do not depend on compiler flags", T, float, double) {
    for (const double width : {1e-6, 1.2, 3e30}) {
        const auto x = to_vector(
            assay::uniform<T>(assay::simd{}, {20'000}, {.low = -0.3, .high = width - 0.3}));
        check_stream(assay::streaming_histogram<T>{2048}.add(assay::simd{}, x), x);
    }
}

TEST_CASE_TEMPLATE("the pinned 16-bit samples", Backend, BACKENDS) {
    const assay::uniform_options options{.low = -5, .high = 10, .seed = 10};
    const auto half = assay::uniform<assay::float16>(Backend{}, {3}, options);
    const auto truncated = assay::uniform<assay::bfloat16>(Backend{}, {3}, options);
    CHECK(doubles(half.begin(), half.end()) == doubles{9.75, 3.9296875, 2.69921875});
    CHECK(doubles(truncated.begin(), truncated.end()) == doubles{9.75, 3.921875, 2.6875});
}

}  // namespace same_calibration_test
