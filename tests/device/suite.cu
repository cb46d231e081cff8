// The conformance suite under nvcc, as one file. Without a GPU, only the error for that is tested.

// NOLINTBEGIN(*-suspicious-include)
#include "../conformance/gathering_test.cpp"
#include "../conformance/histograms_test.cpp"
#include "../conformance/monitors_test.cpp"
#include "../conformance/sampling_test.cpp"
#include "../conformance/summaries_test.cpp"
#include "tensor_test.cpp"
// NOLINTEND(*-suspicious-include)

TEST_CASE("without a GPU, work is an error and an empty tensor is not" *
          doctest::test_suite("no GPU")) {
    CHECK_REFUSED("there is no usable GPU", assay::uniform<float>(assay::device{}, {3}));
    CHECK_REFUSED("there is no usable GPU", assay::to_device(std::vector{1, 2}));
    CHECK_REFUSED("there is no usable GPU", assay::device::name());

    const auto none = assay::uniform<float>(assay::device{}, {0, 3});
    CHECK(assay::summarize(assay::device{}, none).count == 0);
    CHECK(assay::histogram<float>{2, 0, 1}.add(assay::device{}, none).total() == 0);
    CHECK(assay::to_host(none).shape()[1] == 3);
}
