// Built against release 0.2 on x86-64, and run in the folder `files`, this wrote all that is there.

#include <cstdlib>

#include <xmmintrin.h>

#include <assay/io.hpp>

#include "stored.hpp"

int main() {
    using namespace release_0_2;
    assay::reporter reporter;
    readable_run(reporter);
    assay::save_trace("reported.jsonl", reporter.trace());

    assay::file_recorder kept{"kept.jsonl", {.keep = [](std::string_view) { return true; }}};
    readable_run(kept);
    kept.close();

    assay::recorder unread;
    unreadable_run(unread);
    assay::save_trace("unread.jsonl", unread.trace());

    assay::save_histogram("linear.json", linear_histogram());
    assay::save_histogram("irregular.json", irregular_histogram());
    assay::save_histogram("self_binned.json", self_binned_histogram());
    assay::save_histograms("channels.json", channel_histograms());
    assay::save_histograms("monitor.json", monitor_histograms());

    assay::file_recorder crashed{"crashed.jsonl"};
    readable_run(crashed);

    _mm_setcsr(_mm_getcsr() | 0x8040);  // flush-to-zero, and denormals-are-zero
    assay::save_histogram("zeros_flushed.json", histogram_of_zeros());
    std::_Exit(0);  // leaves crashed.jsonl without its end
}
