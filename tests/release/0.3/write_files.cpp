// Built against release 0.3 on x86-64, and run in the folder `files`, this wrote all that is there.

#define ASSAY_NO_UNREAD_WARNING

#include <cstdlib>
#include <filesystem>
#include <iostream>

#include <assay/io.hpp>

#include "stored.hpp"

int main() {
    using namespace release_0_3;
    assay::reporter reporter;
    readable_run(reporter);
    assay::save_trace("reported.jsonl", reporter.trace());

    assay::file_recorder kept{"kept.jsonl", some_kept()};
    readable_run(kept);
    kept.close();

    assay::recorder failed;
    try {
        failing_run(failed, "guard");
    } catch (const assay::numeric_error& found) {
        std::cout << found.what() << '\n';
    }
    assay::save_trace("cut_short.jsonl", failed.trace());

    assay::recorder unread;
    unreadable_run(unread);
    assay::save_trace("unread.jsonl", unread.trace());

    assay::recorder samples;
    sampling_run(samples);
    assay::save_trace("samples.jsonl", samples.trace());

    assay::save_histogram("linear.json", release_0_2::linear_histogram());
    assay::save_histogram("irregular.json", release_0_2::irregular_histogram());
    assay::save_histogram("self_binned.json", release_0_2::self_binned_histogram());
    assay::save_histogram("custom.json", custom_histogram());
    assay::save_histogram("with_negatives.json", fixed_with_negatives());
    assay::save_histogram("without_negatives.json", fixed_without_negatives());
    assay::save_histogram("streaming.json", streaming_histogram());
    assay::save_histogram("empty.json", empty_histogram());
    assay::save_histograms("fixed_list.json", fixed_list());
    assay::save_histograms("channels.json", release_0_2::channel_histograms());
    assay::save_histograms("monitor.json", release_0_2::monitor_histograms());

    assay::save_histogram("joint.json", joint_histogram());
    assay::save_histogram("weighted.json", weighted_histogram(false));
    assay::save_histogram("squares.json", weighted_histogram(true));
    assay::save_histogram("nonfinite.json", nonfinite_histogram());

    std::filesystem::create_directory("npy");
    with_tensors([](named_views all) {
        for (const auto& [name, x] : all) {
            assay::save_npy("npy/" + name + ".npy", x);
        }
        all.pop_back();
        assay::save_safetensors("tensors.safetensors", all);
    });

    assay::file_recorder crashed{"crashed.jsonl"};
    readable_run(crashed);
    std::cout.flush();
    std::_Exit(0);  // This leaves crashed.jsonl without its end.
}
