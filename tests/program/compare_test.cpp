#include <assay/io.hpp>
#include <assay/io/json_fields.hpp>

#include "../support/common.hpp"
#include "../support/port.hpp"
#include "../support/run_program.hpp"
#include "../support/scratch_folder.hpp"

namespace compare_command_test {

using namespace support;

namespace {

using floats = std::vector<float>;

/// numpy.savez_compressed wrote this, with z = [1, 2] and then a = [3, 4], as float32.
const std::string npz = ASSAY_FIXTURES "/two_steps.npz";

assay::detail::json_document json_of(const outcome& result) {
    assay::detail::json_document parsed = assay::detail::parse_json_line(result.out);
    REQUIRE_MESSAGE(parsed.problem.empty(), result.out);
    return parsed;
}

}  // namespace

TEST_CASE("compare takes any two kinds of file, in the order of the run") {
    const scratch_folder folder;
    const std::string near = folder / "near.safetensors";
    const std::string far = folder / "far.safetensors";
    assay::save_safetensors(
        near, {{"a", doubles{3, 4.000001}}, {"z", std::vector<assay::float16>{1, 2}}});
    assay::save_safetensors(far, {{"a", floats{3, 5}}, {"z", floats{1, 2.02F}}});

    CHECK(run_program({"compare", npz, near}).status == 0);
    CHECK(run_program({"compare", npz, near, "--exact"}).status == 1);
    CHECK(run_program({"compare", npz, far, "--atol=1"}).status == 0);
    CHECK_HOLDS(run_program({"compare", npz, far}).out, "the runs diverge at z");
    CHECK_HOLDS(run_program({"compare", npz, far, "--noise=bfloat16"}).out,
                "the runs diverge at a");

    const outcome result =
        run_program({"compare", npz, far, "--json", "--html", folder / "r.html"});
    const auto parsed = json_of(result);
    const assay::detail::field json{parsed, "the output"};
    CHECK((result.status == 1 && !json["agree"].flag() && json["first"].text() == "z"));
    CHECK(json["measured"].item(1)["max_absolute"].real() == 1);
    CHECK_HOLDS(contents_of(folder / "r.html"), "Error by step");

    assay::save_npy(folder / "one.npy", floats{1, 2});
    assay::save_npy(folder / "z.npy", doubles{1, 2});
    CHECK(run_program({"compare", folder / "one.npy", folder / "z.npy"}).status == 0);
    written(folder / "steps/z.npy", contents_of(folder / "z.npy"));
    CHECK(run_program({"compare", npz, folder / "steps"}).status == 1);
    CHECK(run_program({"compare", npz, folder / "steps", "--partial"}).status == 0);
    CHECK(run_program({"compare", npz, folder / "steps", "--only=z"}).status == 0);
    CHECK_HOLDS(run_program({"compare", npz, folder / ""}).out, "far.safetensors/a: not read");
    const outcome unrelated = run_program({"compare", npz, folder / "one.npy"});
    CHECK(unrelated.status == 1);
    CHECK_HOLDS(unrelated.out, "no verdict");

    assay::file_recorder recorder{folder / "run.jsonl", {.keep = {"z"}}};
    recorder.after(assay::scalar{}, {"z", 0}, floats{1, 2});
    recorder.after(assay::scalar{}, {"a", 1}, floats{0, 0});
    CHECK_HOLDS(run_program({"compare", npz, folder / "run.jsonl"}).out,
                "the second run was cut short");
    recorder.close();
    CHECK_HOLDS(run_program({"compare", npz, folder / "run.jsonl", "--partial"}).out,
                "agree where they were read");
}

TEST_CASE("a step that a trace did not keep is judged by its digest and summary, or is unclear") {
    const scratch_folder folder;
    const auto verdict_on = [&](const floats& last) {
        assay::file_recorder recorder{folder / "run.jsonl", {.keep = {"z"}}};
        recorder.after(assay::scalar{}, {"z", 0}, floats{1, 2});
        recorder.after(assay::scalar{}, {"a", 1}, last);
        recorder.close();
        const auto parsed = json_of(run_program({"compare", npz, folder / "run.jsonl", "--json"}));
        return assay::detail::field{parsed, "the output"}["verdict"].text();
    };
    CHECK(verdict_on({3, 4}) == "agree");
    CHECK(verdict_on({3, 4.5}) == "unclear");
    CHECK(verdict_on({quiet_nan<float>, quiet_nan<float>}) == "differ");
}

TEST_CASE("files with no order of execution name no first step, and noise in them is no fault") {
    const scratch_folder folder;
    const auto saved = [&](const char* name, const std::array<double, 3>& errors,
                           double factor = 1) {
        const auto step = [&](double error) {
            return any_matrix<assay::bfloat16>(4, 64, [=](int r, int c) {
                return factor * scattered(r, c) + error * scattered(r, c, 1);
            });
        };
        assay::save_safetensors(folder / name, {{"head", step(errors[0])},
                                                {"layer.10", step(errors[1])},
                                                {"layer.2", step(errors[2])}});
        return std::string{folder / name};
    };
    const std::string expected = saved("expected", {});
    CHECK_HOLDS(run_program({"compare", expected, saved("got", {}, 2)}).out,
                "the runs differ: 3 differing");
    CHECK_HOLDS(run_program({"compare", expected, folder / "got", "--json"}).out, "\"first\":null");
    CHECK_HOLDS(run_program({"compare", expected, saved("got", {0.15, 0.04, 0.01})}).out,
                "no verdict");
    CHECK_HOLDS(run_program({"compare", expected, saved("got", {0.005, 0.15, 0.005})}).out,
                "diverge at layer.10");
}

TEST_CASE("compare renames, leaves out padding, and prints the table on request") {
    const scratch_folder folder;
    const std::string expected = folder / "expected";
    const std::string got = folder / "got";
    assay::save_safetensors(expected,
                            {{"mask", floats{0, 1}}, {"h,0", floats{1, 2}}, {"h,1", floats{3, 4}}});
    assay::save_safetensors(got, {{"out-0", floats{9, 2}}, {"last", floats{9, 4.1F}}});
    const auto renamed = [&](std::vector<std::string> more) {
        more.insert(more.begin(),
                    {"compare", expected, got, "--rename=out-*=h,*", "--rename", "last=h,1"});
        return run_program(more);
    };
    CHECK_HOLDS(renamed({}).out, "diverge at h,0");
    CHECK_HOLDS(renamed({"--live=mask"}).out, "diverge at h,1");
    CHECK(renamed({"--live=mask", "--only=*0"}).status == 0);
    CHECK(renamed({"--live=mask", "--l2=0.03"}).status == 0);
    CHECK(renamed({"--live=mask", "--l2=0.02"}).status == 1);
    CHECK(renamed({}).out.find("greatest  verdict") == std::string::npos);
    CHECK_HOLDS(renamed({"--table"}).out, "greatest  verdict");
    CHECK_HOLDS(renamed({"--live=none"}).errors, "the reference has no tensor");
    CHECK_HOLDS(renamed({"--only=none"}).errors, "no name matches");
    CHECK_HOLDS(renamed({"--rename=x"}).errors, "must be FROM=TO");
}

TEST_CASE("each run of a trace is compared with a file of tensors, on either side") {
    const scratch_folder folder;
    const std::string trace = folder / "runs.jsonl";
    assay::file_recorder recorder{trace, {.keep = {"z"}}};
    recorder.after(assay::scalar{}, {"z", 0}, floats{1, 2});
    recorder.after(assay::scalar{}, {"z", 0}, floats{1, 3});
    recorder.close();
    CHECK_HOLDS(run_program({"compare", npz, trace}).out, "diverge at z: 1 differing, 1 identical");
    CHECK_HOLDS(run_program({"compare", trace, npz}).out, "diverge at z: 1 differing, 1 identical");
    CHECK_HOLDS(run_program({"compare", trace, trace, "--only=z"}).out, "agree: 2 identical");
    CHECK(run_program({"compare", trace, trace, "--rename=z=y"}).status == 1);
    CHECK_HOLDS(run_program({"compare", trace, trace, "--live=z"}).errors, "both files are traces");
}

TEST_CASE("a damaged .npz file is refused, or gives the right values") {
    const scratch_folder folder;
    const std::string good = contents_of(npz);
    for (std::size_t at = 0; at < good.size(); at += 3) {
        std::string damaged = good;
        damaged[at] ^= 4;
        for (const std::string& bytes : {damaged, good.substr(0, at)}) {
            std::ofstream{folder / "x.npz", std::ios::binary} << bytes;
            const outcome result = run_program({"compare", npz, folder / "x.npz", "--exact"});
            // A damaged name leaves a tensor that was not compared, and so no verdict.
            CHECK_MESSAGE((result.status == 0 || result.errors.find("x.npz") != std::string::npos ||
                           result.out.find("no verdict") != std::string::npos),
                          result.out);
        }
    }
}

TEST_CASE("show gives a table of several tensors, JSON, and a progress line on a terminal") {
    CHECK_HOLDS(run_program({"show", npz}).out,
                "z     float32  (2)    1    1     1       2      2    1.5   0.5 ");
    CHECK_HOLDS(run_program({"show", npz, "--only=[a-c]"}).out,
                "two_steps.npz: a: float32, shape (2)\n2 values in [3, 4]");
    CHECK_HOLDS(run_program({"show", npz, "--only=b"}).errors, "no name matches 'b'");
    const auto parsed = json_of(run_program({"show", "--json", "--bins=2", "absent.npy", npz}));
    const assay::detail::field files = assay::detail::field{parsed, "the output"}["files"];
    CHECK_HOLDS(files.item(0)["error"].text(), "No such file");
    CHECK(files.item(1)["tensors"].item(1)["histogram"]["counts"].counts() == counts{1, 1});

    CHECK(run_program({"show", npz}).errors.empty());
    CHECK_HOLDS(run_program({"compare", npz, npz}, true).errors, "[2/2] a\r\x1b[K");
}

TEST_CASE("histogram files are merged, shown and compared") {
    const scratch_folder folder;
    using histograms = std::map<std::string, assay::streaming_histogram<float>>;
    const auto counted = [](const floats& x) {
        return assay::streaming_histogram<float>{8}.add(assay::scalar{}, x);
    };
    const std::string a = folder / "a.json";
    const std::string b = folder / "b.json";
    const std::string sum = folder / "sum.json";
    assay::save_histograms(a, histograms{{"x", counted({1, 2})}});
    assay::save_histograms(b, histograms{{"x", counted({-50})}, {"y", counted({3})}});
    CHECK(run_program({"merge", "-o", sum, a, b, "--html", folder / "sum.html"}).status == 0);
    CHECK(assay::load_histograms<histograms>(sum) ==
          histograms{{"x", counted({1, 2, -50})}, {"y", counted({3})}});
    CHECK_HOLDS(run_program({"show", sum}).out, "x     streaming linear histogram of float32  3 ");
    CHECK(run_program({"compare", sum, sum}).status == 0);
    CHECK_HOLDS(run_program({"compare", a, sum}).out, "2 differing");

    using fixed = assay::histogram<float, assay::logarithmic>;
    assay::save_histogram(a, fixed{2, 1, 4}.add(assay::scalar{}, floats{3}));
    CHECK(run_program({"merge", "--force", "-o", sum, a, a}).status == 0);
    CHECK(assay::load_histogram<fixed>(sum).counts() == counts{0, 2});
    CHECK_HOLDS(run_program({"merge", "--force", "-o", sum, a, b}).errors,
                "b.json: it holds a map of 2 histograms");
    assay::save_histogram(b, fixed{2, 1, 5});
    CHECK_HOLDS(run_program({"merge", "--force", "-o", sum, a, b}).errors, "edge");
    assay::save_npy(folder / "x.npy", floats{1});
    CHECK_HOLDS(run_program({"merge", "-o", folder / "x.npy", a}).errors,
                "and not a file of assay histograms");
    CHECK(assay::load_histogram<fixed>(sum).total() == 2);
}

TEST_CASE("a bad command line has the status 2") {
    CHECK(run_program({"--version"}).out.starts_with("assay 0."));
    CHECK_HOLDS(run_program({"compare", "--help"}).out, "--noise");
    for (const std::vector<std::string>& bad :
         std::vector<std::vector<std::string>>{{},
                                               {"show"},
                                               {"compare", npz},
                                               {"merge", npz},
                                               {"compare", npz, npz, "--noise=int8"},
                                               {"compare", npz, npz, "--exact", "--atol=1"},
                                               {"compare", npz, npz, "--bins=3"}}) {
        const outcome result = run_program(bad);
        CHECK((result.status == 2 && result.out.empty()));
        CHECK_HOLDS(result.errors, "--help");
    }
}

}  // namespace compare_command_test
