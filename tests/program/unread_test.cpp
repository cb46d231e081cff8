#include <assay/io.hpp>

#include "../support/common.hpp"
#include "../support/run_program.hpp"
#include "../support/scratch_folder.hpp"

namespace unread_test {

using namespace support;

namespace {

/// scipy.sparse.save_npz wrote this. Its member "format" is a string.
const std::string sparse = ASSAY_FIXTURES "/sparse.npz";

}  // namespace

TEST_CASE("two folders agree only if all that may hold tensors was read") {
    const scratch_folder folder;
    for (const char* const side : {"a", "b"}) {
        std::filesystem::create_directories(folder / side / "enc");
        assay::save_npy(folder / side / "x.npy", doubles{1});
        assay::save_npy(folder / side / "enc/out.npy", doubles{1});
    }
    const std::vector<std::string> compare{"compare", folder / "a", folder / "b"};
    CHECK(run_program(compare).status == 0);

    written(folder / "b/more.npz", contents_of(sparse));
    const outcome unsure = run_program(compare);
    CHECK(unsure.status == 1);
    CHECK_HOLDS(unsure.out, "no verdict, since more.npz could not be read");
    CHECK_HOLDS(run_program({"show", folder / "b", "--html", folder / "r.html"}).out,
                "more.npz: not read, since it is a zip archive");
    CHECK_HOLDS(contents_of(folder / "r.html"), "in the values that were read");

    assay::save_npy(folder / "b/enc/out.npy", doubles{std::numeric_limits<double>::quiet_NaN()});
    CHECK_HOLDS(run_program(compare).out, "the runs diverge at enc/out");
}

TEST_CASE("folders do not agree if a name cannot be paired, or a shard is missing") {
    const scratch_folder folder;
    for (const char* const side : {"a", "b"}) {
        written(folder / side / "config.json", R"({"weight_map":{"conv":0.5}})");
        assay::save_npy(folder / side / "x.npy", doubles{1});
        assay::save_safetensors(folder / side / "0.safetensors", {{"y", doubles{1}}});
    }
    const std::vector<std::string> compare{"compare", folder / "a", folder / "b"};
    CHECK(run_program(compare).status == 0);
    written(folder / "b/index.json", R"({"weight_map":{"y":"0.safetensors","z":"1.safetensors"}})");
    CHECK_HOLDS(run_program(compare).out, "no verdict, since index.json could not be read");
    std::filesystem::remove(folder / "b/index.json");
    assay::save_safetensors(folder / "a/1.safetensors", {{"y", doubles{2}}});
    CHECK_HOLDS(run_program(compare).out, "no verdict, since 0.safetensors/y and 1 more");
}

TEST_CASE("a tensor of another type is listed, and only asking for it is an error") {
    const outcome shown = run_program({"show", sparse});
    CHECK(shown.status == 0);
    CHECK_HOLDS(shown.out, "data     float32");
    CHECK_HOLDS(shown.out, "format: not read, since the element type '|S3' is not supported");
    CHECK_HOLDS(run_program({"show", "--json", sparse}).out, R"("not_read":[{"name":"format",)");
    CHECK_HOLDS(run_program({"show", "--only=format", sparse}).errors, "'|S3' is not supported");
    CHECK_HOLDS(run_program({"calibrate", sparse}).out, "format: left out, since the element type");
    const outcome compared = run_program({"compare", sparse, sparse});
    CHECK(compared.status == 1);
    CHECK_HOLDS(compared.out, "no verdict, since format could not be read");
}

TEST_CASE("a file's kind comes from its content") {
    const scratch_folder folder;
    assay::save_npy(folder / "x.jsonl", doubles{1});
    assay::save_histogram(folder / "h", assay::histogram<float>{2, 0, 1});
    CHECK_HOLDS(run_program({folder / "x.jsonl"}).out, "float64");
    CHECK_HOLDS(
        run_program({written(folder / "h.npz", "\xef\xbb\xbf\r\n" + contents_of(folder / "h"))})
            .out,
        "histogram of float32");
    CHECK_HOLDS(run_program({written(folder / "a.json", contents_of(sparse))}).out, "indptr");
    CHECK_HOLDS(run_program({written(folder / "b.json", R"({"title":"assay trace"})")}).errors,
                "a file of another format");
}

TEST_CASE("no name reaches a terminal or a page with control characters or stray bytes") {
    const scratch_folder folder;
    const std::string path = folder / "caf\xe9\x1b[2J";
    const std::string page = folder / "r.html";
    const std::string right_to_left{'\xe2', '\x80', '\xae'};
    assay::save_safetensors(path, {{"\xc2\x9bx" + right_to_left + "\xc3\xa9", doubles{1}}});
    const auto check_text = [&](const std::string& text) {
        CHECK(assay::detail::is_utf8(text));
        for (const std::string& bad :
             {std::string{"\x1b[2J"}, std::string{"\xc2\x9b"}, right_to_left}) {
            CHECK(text.find(bad) == std::string::npos);
        }
    };
    for (const char* const form : {"--json", "--threads=1"}) {
        for (const char* const command : {"show", "compare", "calibrate", "merge"}) {
            const outcome result = run_program({command, form, path, path, "--html", page}, true);
            check_text(result.out + result.errors + contents_of(page));
        }
    }
    check_text(run_program({"--" + path}).errors);
    CHECK_HOLDS(run_program({path}).out, "caf\\xe9\\x1b[2J: \\u009bx\\u202e\xc3\xa9: float64");
}

}  // namespace unread_test
