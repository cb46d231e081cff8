#include "../support/caffe2.hpp"

namespace histogram_caffe2_test {

TEST_CASE("self-binning gives what Caffe2 gave") {
    const auto cases = support::read_cases(ASSAY_FIXTURES "/caffe2_self_binning.jsonl");
    REQUIRE(cases.size() == 96);
    for (std::size_t i = 0; i < cases.size(); ++i) {
        INFO("line ", i + 1);
        const nlohmann::json& inputs = cases[i]["inputs"];
        if (cases[i]["dtype"] == "float32") {
            support::check_recorded(cases[i], inputs.get<std::vector<std::vector<float>>>());
        } else {
            support::check_recorded(cases[i], inputs.get<std::vector<std::vector<double>>>());
        }
    }
}

}  // namespace histogram_caffe2_test
