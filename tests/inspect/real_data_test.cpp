// Real tensors that are not part of the project. CMakeLists.txt reports a skip without them.

#include <cstring>

#include "../support/caffe2.hpp"
#include "../support/run_inspect.hpp"
#include "npy.hpp"

using namespace support;

namespace {

const std::filesystem::path folder{ASSAY_REAL_DATA};

std::vector<float> as_floats(const inspect::tensor& x) {
    std::vector<float> values(x.bytes.size() / sizeof(float));
    std::memcpy(values.data(), x.bytes.data(), x.bytes.size());
    return values;
}

}  // namespace

TEST_CASE("inspect shows every real tensor") {
    int files = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator{folder / "data"}) {
        if (entry.path().extension() == ".npy") {
            ++files;
            const outcome linear = run_inspect({entry.path(), "--threads=2"});
            CHECK_MESSAGE(linear.status == 0, linear.errors);
            CHECK_HOLDS(linear.out, "underflow or -inf: 0, overflow or +inf: 0");
            CHECK(run_inspect({entry.path(), "--log", "--abs"}).status == 0);
        }
    }
    CHECK(files > 0);
    CHECK_HOLDS(run_inspect({folder / "data/science_exoplanets/mass.npy"}).out, "2637 NaN");
}

TEST_CASE("self-binning of real tensors gives what Caffe2 gave") {
    int checked = 0;
    for (const nlohmann::json& recorded : read_cases(folder / "caffe2/self_binning.jsonl")) {
        if (recorded.contains("file")) {
            ++checked;
            const auto name = recorded["file"].get<std::string>();
            INFO(name);
            const inspect::tensor x = inspect::read_npy(folder / "data" / name);
            REQUIRE((recorded["dtype"] == "float32" && x.type_name() == "float32"));
            check_recorded(recorded, std::vector<std::vector<float>>{as_floats(x)});
        }
    }
    CHECK(checked > 0);
}
