// Every set of options with fields left out, which must draw no warning from -Wall -Wextra.

#include <assay/assay.hpp>
#include <assay/io.hpp>

int main() try {
    const assay::simd exec{.threads = 2};
    const auto x = assay::uniform<float>(
        exec, {4, 8}, {.seed = 1, .diagonal = {.count = 2}, .shard = {.whole = {4, 8}}});
    const auto offsets = assay::uniform_int<int>(exec, {3}, {.high = 0});
    const auto ranges = assay::ranges_from_offsets(exec, offsets, {.features = 2});
    const auto padded = assay::gather_padded(exec, offsets, ranges, {.width = 2});
    const assay::dense_gatherer gather{{1, 1}, {.max_empty_ratio = 0.5}};
    const assay::selected_rows<float> rows{.height = 9};

    const auto h = assay::histogram<float>{4, 0, 1, {.abs = true}}.add(exec, x);
    const auto s = assay::streaming_histogram<float>{8, {.abs = true}}.add(exec, x);
    const auto own = assay::self_binning_histogram(exec, {.bins = 2}, x);
    const double clip = assay::least_error_threshold(s, {.is_signed = false});

    assay::reporter reporter;
    assay::probe{exec, reporter, assay::nan_guard{{.above = 9}}}("x", x);
    assay::check_determinism([&](auto& monitor) { assay::probe{exec, monitor}("x", x); },
                             {.seed = 1});
    const assay::file_recorder_options kept{.keep = "x"};
    const std::string page =
        assay::html_report(reporter.trace(), reporter.trace(), {.tolerance = {.ulps = 1}});

    return assay::digest(exec, x, {.offset = 1}) != 0 && padded.values.size() == 4 &&
                   gather.examples() == 0 && rows.height == 9 && own.total() == 32 && clip > 0 &&
                   !h.to_string({.width = 9}).empty() && kept.keep.contains("x") && !page.empty()
               ? 0
               : 1;
} catch (const std::exception&) {
    return 1;
}
