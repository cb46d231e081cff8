#include <assay/io.hpp>

#include "../support/common.hpp"
#include "../support/run_program.hpp"
#include "../support/scratch_folder.hpp"

namespace joint_file_test {

using namespace support;

namespace {

constexpr assay::scalar exec{};

/// The histogram of the fixtures weighted_v1.json and weighted_v2.json.
auto example() {
    return assay::weighted_histogram{{.squares = true},
                                     assay::axis<double>{2, 0, 2},
                                     assay::axis<double, assay::logarithmic>{2, 1, 100}}
        .add(exec, doubles{1e10, 0.1, -3, -inf<double>, 7}, doubles{0, 0, 1, 1, 5},
             doubles{1, 1, 1, 10, 1});
}

using weighted = decltype(example());

}  // namespace

TEST_CASE("a joint histogram file keeps the exact sums") {
    const scratch_folder folder;
    const auto path = folder / "h.json";
    assay::save_histogram(path, example());
    CHECK(assay::load_histogram<weighted>(path) == example());
    CHECK(assay::load_histogram<weighted>(ASSAY_FIXTURES "/weighted_v1.json") == example());
    CHECK(contents_of(path) == contents_of(ASSAY_FIXTURES "/weighted_v2.json"));
    CHECK(assay::load_histogram<weighted>(path).sums_with_flow()(3, 1) == 7);

    using joint = assay::joint_histogram<assay::axis<double>>;
    CHECK_REFUSED(
        "it is a weighted_histogram of linear float64, logarithmic float64, but a joint_histogram "
        "of linear float64 was",
        assay::load_histogram<joint>(path));
    CHECK_REFUSED("holds a joint or weighted histogram",
                  assay::load_histogram<assay::histogram<double>>(path));
    const auto large =
        joint{assay::axis<double>{70000, 0, 70000}}.add(exec, doubles{-1, 3, 65535, 69999});
    assay::save_histogram(folder / "large.json", large);
    CHECK(assay::load_histogram<joint>(folder / "large.json") == large);
}

TEST_CASE("a file of version 1 is saved again with all that it holds, and no more") {
    const scratch_folder folder;
    for (const std::string name : {"joint", "weighted", "squares", "nonfinite"}) {
        const std::string path = ASSAY_FIXTURES "/../release/0.3/files/" + name + ".json";
        const auto h = assay::load_histogram<assay::dynamic_joint_histogram>(path);
        CHECK(h.knows_flow() == (name == "nonfinite"));  // that one has no point outside
        assay::save_histogram(folder / "h", h);
        const auto again = assay::load_histogram<assay::dynamic_joint_histogram>(folder / "h");
        CHECK(again == h);
        CHECK(again.to_string() == h.to_string());
        CHECK(again.knows_flow() == h.knows_flow());
        CHECK_HOLDS(assay::html_report(h), "The scale is logarithmic");
    }
}

TEST_CASE("the points outside of a file of version 1 are never given a place") {
    auto h = assay::load_histogram<weighted>(ASSAY_FIXTURES "/weighted_v1.json");
    CHECK_REFUSED("sums_with_flow() needs the underflow", h.sums_with_flow());
    CHECK_REFUSED("a file of version 1", h.squares_with_flow());
    CHECK_REFUSED("a file of version 1", assay::dynamic_joint_histogram{h}.sums_with_flow());
    CHECK(to_vector(h.project<1>().sums()) == doubles{1e10 + 0.1 - 3, -inf<double>});
    CHECK(h.project<1>().outside() == 7);
    CHECK(!h.project<1>().knows_flow());

    // The new point of weight 7 is outside along the first axis, so it is in a bin of the second.
    const auto both = example() += h;
    CHECK(!both.knows_flow());
    CHECK(both.outside() == 14);
    CHECK(both.project<1>().outside() == 7);
    CHECK(both.project<1>().sums()(0) == 20000000001.2);
    CHECK_HOLDS(both.to_string(), "outside: 14, of which 7 at an unknown place");
    CHECK(both.to_string().find("overflow") == std::string::npos);
    const scratch_folder folder;
    assay::save_histogram(folder / "h", both);
    CHECK(assay::load_histogram<weighted>(folder / "h").project<1>() == both.project<1>());

    h.reset();
    CHECK(h.knows_flow());
}

TEST_CASE("a damaged joint histogram file is refused, or holds the same values") {
    const scratch_folder folder;
    for (const std::string name : {"/weighted_v1.json", "/weighted_v2.json"}) {
        const std::string whole = contents_of(ASSAY_FIXTURES + name);
        for (std::size_t i = 0; i < whole.size(); ++i) {
            std::string damaged = whole;
            damaged[i] = "9-1]"[i % 4];
            std::ofstream{folder / "h.json"} << damaged;
            try {
                REQUIRE(assay::load_histogram<weighted>(folder / "h.json") == example());
            } catch (const assay::error& cause) {
                REQUIRE(std::string{cause.what()}.find("h.json") != std::string::npos);
            }
        }
    }
}

TEST_CASE("the program shows and merges joint histograms") {
    const scratch_folder folder;
    const std::string path = ASSAY_FIXTURES "/weighted_v1.json";
    const std::string sum = folder / "<sum.json";
    const std::string newer = ASSAY_FIXTURES "/weighted_v2.json";
    CHECK(run_program({"merge", "-o", sum, path, newer}).status == 0);
    CHECK(assay::load_histogram<weighted>(sum) == (example() += example()));
    CHECK_HOLDS(run_program({"show", "--html", folder / "h.html", sum}).out,
                "[10, 100) | !|\n    [1, 10) |@-|");
    CHECK_HOLDS(contents_of(folder / "h.html"), R"(<path class="nonfinite" d="M1 0h1v1h-1z"/>)");
    CHECK_HOLDS(contents_of(folder / "h.html"), "&lt;sum");
    CHECK_HOLDS(run_program({"show", "--json", path}).out,
                R"("outside":7.0,"sums":[10000000000.1,0.0,-3.0,null])");
    CHECK_HOLDS(run_program({"show", "--json", sum}).out, R"("knows_flow":false})");
    CHECK_HOLDS(contents_of(folder / "h.html"), "of which 7 at an unknown place");
    CHECK_HOLDS(run_program({"show", newer}).out, "2 bins over [0, 2); overflow: 7");
    CHECK_HOLDS(run_program({"show", "--json", newer}).out,
                R"("knows_flow":true,"sums_with_flow":[0.0,0.0,0.0,0.0,0.0,0.0,10000000000.1,)");
    CHECK_HOLDS(run_program({"calibrate", path}).errors, "holds a joint or weighted histogram");
}

}  // namespace joint_file_test
