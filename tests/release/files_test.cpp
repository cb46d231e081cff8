#include <assay/io.hpp>

#include "../support/common.hpp"
#include "../support/scratch_folder.hpp"
#include "../support/text.hpp"
#include "0.2/stored.hpp"

namespace release_files_test {

using namespace support;
using namespace release_0_2;

namespace {

const std::filesystem::path files{ASSAY_FIXTURES "/../release/0.2/files"};

template <class Histogram>
void check_one(const char* name, const Histogram& expected) {
    CHECK(assay::load_histogram<Histogram>(files / name) == expected);
}

template <class Collection>
void check_many(const char* name, const Collection& expected) {
    CHECK(assay::load_histograms<Collection>(files / name) == expected);
}

/// What is exact in a step: all but its time, its files, and the rounding of its mean and
/// deviation.
assay::recorded_step exact_part(assay::recorded_step step) {
    step.output.summary.mean = step.output.summary.stddev = 0;
    step.kept.clear();
    if (step.details) {
        step.details->seconds.reset();
    }
    return step;
}

void check_same_steps(const assay::trace& stored, const assay::trace& fresh) {
    REQUIRE(stored.size() == 11);
    CHECK(std::ranges::equal(stored.steps, fresh.steps, {}, exact_part, exact_part));
}

}  // namespace

TEST_CASE("the traces of release 0.2 open whole, and replay") {
    assay::reporter reporter;
    readable_run(reporter);
    const assay::trace reported = assay::load_trace(files / "reported.jsonl");
    check_same_steps(reported, reporter.trace());
    CHECK(assay::diff(reported, reporter.trace()).identical == 11);
    assay::replayer replay{reported};
    readable_run(replay);
    CHECK_NOTHROW(replay.finish());

    assay::recorder recorder;
    readable_run(recorder);
    const assay::trace crashed = assay::load_trace(files / "crashed.jsonl");
    check_same_steps(crashed, recorder.trace());
    CHECK_FALSE(crashed.complete);
}

TEST_CASE("the tensors that release 0.2 kept are read, and are those that are kept today") {
    const scratch_folder folder;
    assay::file_recorder recorder{folder / "t", {.keep = [](std::string_view) { return true; }}};
    readable_run(recorder);
    recorder.close();
    const assay::trace fresh = assay::load_trace(folder / "t");
    assay::trace stored = assay::load_trace(files / "kept.jsonl");
    check_same_steps(stored, fresh);

    // A tolerance reads the files only of steps whose digests differ.
    for (assay::recorded_step& step : std::span{stored.steps}.subspan(1)) {
        ++step.output.digest;
    }
    const assay::trace_diff found = assay::diff(stored, fresh, {});
    CHECK(found.agree());
    std::uint64_t values_read = 0;
    for (const assay::step_difference& step : found.tolerated) {
        values_read += step.errors.value_or(assay::tensor_errors{}).count;
    }
    CHECK(values_read == 57);
}

TEST_CASE("what release 0.2 passed over replays as unread") {
    const assay::trace stored = assay::load_trace(files / "unread.jsonl");
    assay::replayer replay{stored};
    unreadable_run(replay);
    CHECK_NOTHROW(replay.finish());
    CHECK(replay.not_compared().size() == 7);

    assay::recorder recorder;
    unreadable_run(recorder);
    for (const assay::trace_diff& found :
         {assay::diff(stored, recorder.trace()), assay::diff(recorder.trace(), stored)}) {
        CHECK(found.agree());
        CHECK(found.identical == 1);
        CHECK_HOLDS(found.to_string(), "(complex): not compared");
    }
    CHECK(assay::diff(recorder.trace(), recorder.trace()).identical == 5);
}

TEST_CASE("beside a complex member, what release 0.2 did read is still compared") {
    const scratch_folder folder;
    const std::vector<std::complex<float>> spectrum{{1, 2}, {3, 4}};
    assay::recorder recorder;
    recorder.after(exec, {"with complex"}, std::tuple{spectrum, 4.0F, spectrum, 500.0F});
    recorder.after(exec, {"from tuple"}, 6.0F, std::tuple{spectrum, 400.0F});
    assay::save_trace(folder / "t", recorder.trace());
    CHECK(assay::load_trace(folder / "t") == recorder.trace());
    const std::string text =
        assay::diff(assay::load_trace(files / "unread.jsonl"), recorder.trace()).to_string();
    CHECK_HOLDS(text, "(with complex): the output differs");
    CHECK_HOLDS(text, "(from tuple): input 0 differs");
}

TEST_CASE("the histogram files of release 0.2 open whole") {
    check_one("linear.json", linear_histogram());
    check_one("irregular.json", irregular_histogram());
    check_one("self_binned.json", self_binned_histogram());
    check_one("zeros_flushed.json", histogram_of_zeros());
    check_many("channels.json", channel_histograms());
    check_many("monitor.json", monitor_histograms());
}

}  // namespace release_files_test
