#include "../support/real_data.hpp"

#include "../support/caffe2.hpp"
#include "../support/run_program.hpp"

namespace real_data_test {

using namespace support;

TEST_CASE("the program shows every real tensor") {
    int files = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator{real_folder / "data"}) {
        if (entry.path().extension() == ".npy") {
            ++files;
            const outcome linear = run_program({entry.path(), "--threads=2"});
            CHECK_MESSAGE(linear.status == 0, linear.errors);
            CHECK_HOLDS(linear.out, "underflow or -inf: 0, overflow or +inf: 0");
            CHECK(run_program({entry.path(), "--log", "--abs"}).status == 0);
        }
    }
    CHECK(files > 0);
    CHECK_HOLDS(run_program({real_folder / "data/science_exoplanets/mass.npy"}).out, "2637 NaN");
}

TEST_CASE("self-binning of real tensors gives what Caffe2 gave") {
    int checked = 0;
    for (const nlohmann::json& recorded : read_cases(real_folder / "caffe2/self_binning.jsonl")) {
        if (recorded.contains("file")) {
            ++checked;
            const auto name = recorded["file"].get<std::string>();
            INFO(name);
            REQUIRE(recorded["dtype"] == "float32");
            check_recorded(recorded, std::vector<std::vector<float>>{real_values<float>(name)});
        }
    }
    CHECK(checked > 0);
}

}  // namespace real_data_test
