#include <assay/io.hpp>

#include "../support/common.hpp"
#include "../support/run_program.hpp"
#include "../support/scratch_folder.hpp"

namespace calibrate_command_test {

using namespace support;

TEST_CASE("calibrate adds up batches by name, and writes a table, overrides and a report") {
    const scratch_folder folder;
    const std::string a = folder / "a.safetensors";
    const std::string b = folder / "b.safetensors";
    const std::string output = folder / "overrides.json";
    assay::save_safetensors(a, {{"good", doubles{0, 255}}, {"<bad", doubles{-31.5, 0.25}}});
    assay::save_safetensors(b, {{"<bad", doubles{96, -inf<double>}}});
    const outcome result = run_program({"calibrate", "--method=min_max", "--asymmetric", "-o",
                                        output, "--html", folder / "q.html", a, b});
    REQUIRE_MESSAGE(result.status == 0, result.errors);
    CHECK(result.out.find("<bad") < result.out.find("good"));
    CHECK(contents_of(output) == R"({"good":[{"rmin":0.0,"rmax":255.0,"symmetric":false}],)"
                                 R"("<bad":[{"rmin":-31.5,"rmax":96.0,"symmetric":false}]})"
                                 "\n");
    CHECK_HOLDS(contents_of(folder / "q.html"), "class=\"band\"");
    CHECK_HOLDS(contents_of(folder / "q.html"), "&lt;bad");

    CHECK(run_program({"calibrate", "--axis=0", "--only=g*", "--method=min_max", "--bits=2", "-o",
                       output, a})
              .status == 0);
    CHECK(
        contents_of(output) ==
        R"({"good":[{"rmin":-1.0,"rmax":1.0,"symmetric":true,"axis":0},{"rmin":-255.0,"rmax":255.0}]})"
        "\n");

    const auto h =
        assay::streaming_histogram<float>{64}.add(assay::scalar{}, std::vector{0.F, 255.F});
    assay::save_histograms(folder / "w.json", std::vector{h, h});
    CHECK_HOLDS(run_program({"calibrate", "--json", "--unsigned", folder / "w.json"}).out,
                R"("name":"w","channel":1,"scale":1.0,)");
    CHECK_HOLDS(run_program({"calibrate", "-o", output, folder / "w.json"}).errors,
                "needs the --axis");
    CHECK_HOLDS(run_program({"calibrate", "-o", a, b}).errors, "does not hold overrides");
    CHECK_HOLDS(run_program({"calibrate", "--bits=1", a}).errors, "bits is 1");
}

}  // namespace calibrate_command_test
