// Merging and calibrating histograms that other jobs saved, without knowing their types.

#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <assay/assay.hpp>
#include <assay/io.hpp>

namespace histogram_files_example {

TEST_CASE("merge the histograms of two jobs") {
    constexpr assay::simd exec{};
    for (const int job : {1, 2}) {
        const auto x = assay::normal<float>(exec, {1000}, {.subsequence = job});
        assay::save_histogram("job" + std::to_string(job) + ".json",
                              assay::streaming_histogram<float>{256}.add(exec, x));
    }

    // [dynamic]
    assay::dynamic_histogram sum = assay::load_histogram("job1.json");
    sum += assay::load_histogram("job2.json");
    std::cout << sum.description() << '\n'  // streaming linear histogram of float32
              << assay::calibrate(sum) << '\n';
    assay::save_histogram("all.json", sum);
    auto typed = sum.as<assay::streaming_histogram<float>>();  // this one can count more values
    // [end]
    CHECK(typed.add(exec, std::vector{1.F}).total() == 2001);

    // [set]
    assay::histogram_report report;
    for (const auto& [name, h] : assay::load_histogram_set("all.json").histograms) {
        report.add(name, h, assay::calibrate(h));
    }
    assay::save_report("levels.html", report, {.title = "Levels for int8"});
    // [end]
    CHECK(assay::kind_of("levels.html") == assay::file_kind::report);

    // [uhi]
    assay::save_uhi("for_python.json", sum);
    // [end]
    CHECK(std::filesystem::file_size("for_python.json") > 0);

    for (const char* const path :
         {"job1.json", "job2.json", "all.json", "levels.html", "for_python.json"}) {
        std::filesystem::remove(path);
    }
}

}  // namespace histogram_files_example
