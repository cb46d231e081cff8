#pragma once

// What release 0.3 recorded, counted and sampled to make the folder `files`. This uses only that
// release's interface, so that `write_files.cpp` and the tests share it. Both are compiled with
// ASSAY_NO_UNREAD_WARNING.

#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <numeric>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <assay/assay.hpp>
#include <assay/io.hpp>

#include "../0.2/stored.hpp"

namespace release_0_3 {

using release_0_2::exec;
using release_0_2::three_of;
using release_0_2::values;

inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

struct square_root {
    static double forward(double x) { return std::sqrt(x); }
    static double inverse(double y) { return y * y; }
};

/// Records the steps that release 0.2 could read, and then one for each field that they leave out.
template <class Monitor>
void readable_run(Monitor& monitor) {
    release_0_2::readable_run(monitor);
    assay::probe probe{exec, monitor};
    const std::vector<std::complex<float>> spectrum{{1, 2}, {3, 4}};
    probe("complex", spectrum);
    probe("with complex", std::tuple{spectrum, 4.0F});
    probe("from empty", values, std::vector<float>{});
    probe("not UTF-8 \xff", values);
    std::vector<float> long_tail(200);
    std::iota(long_tail.begin(), long_tail.end(), 1.0F);
    long_tail.back() = 1e6F;
    probe("long tail", long_tail);
    auto graph = assay::graph(assay::input<"x">(),
                              assay::node<"node", "x">([](auto, float x) { return 2 * x; }),
                              assay::output<"node">());
    static_cast<void>(assay::monitored(graph, monitor).run(exec, 3.0F));
}

/// Keeps a few steps of `readable_run`, and lists one name that no step has.
inline assay::file_recorder_options some_kept() {
    return {.keep = {"float32", "bfloat16", "gathered", "complex", "misspelt"}};
}

/// Records two steps, at the second of which the guard throws.
template <class Monitor>
void failing_run(Monitor& monitor, const std::filesystem::path& folder) {
    assay::probe probe{exec, monitor, assay::saving_guard{folder}};
    probe("good", three_of<float>());
    probe("layer/1", std::vector{1.0F, not_a_number}, three_of<float>(), std::tuple{2.0F, 3.0F});
}

inline auto fixed_with_negatives() {
    return assay::histogram<float>{4, 0, 4, {.abs = true}}.add(exec, std::vector{-1.5F, 3.0F});
}

inline auto fixed_without_negatives() {
    return assay::histogram<float>{4, 0, 4, {.abs = true}}.add(exec, std::vector{1.5F, 3.0F});
}

inline auto custom_histogram() {
    return assay::histogram<float, square_root>{4, 0, 16}.add(exec, values);
}

inline auto streaming_histogram() {
    return assay::streaming_histogram<float>{64}
        .add(exec, values)
        .add(exec, std::vector{not_a_number});
}

inline auto empty_histogram() { return assay::streaming_histogram<float>{8}; }

inline auto fixed_list() {
    return std::vector{release_0_2::linear_histogram(), fixed_with_negatives()};
}

/// Counts five points. One is outside along the first axis, and one along the second.
inline auto joint_histogram() {
    assay::joint_histogram joint{assay::axis<float>{3, -2, 4},
                                 assay::axis<float, assay::logarithmic>{2, 1, 100, {true, true}}};
    joint.add(exec, values, std::vector<float>{1, -20, 500, 100, 5});
    return joint;
}

/// Adds weights that cancel, a negative sum, and a point outside.
inline auto weighted_histogram(bool squares) {
    assay::weighted_histogram weighted{{.squares = squares}, assay::axis<float>{3, -2, 4}};
    weighted.add(exec, std::vector<float>{-0.1F, 1e10F, 1, 0.75F, 7}, values);
    weighted.add(exec, std::vector{-1e10F}, std::vector{0.0F});
    return weighted;
}

/// Adds an infinity of each sign and a NaN, each to a cell of its own.
inline auto nonfinite_histogram() {
    const float infinity = std::numeric_limits<float>::infinity();
    assay::weighted_histogram weighted{{.squares = true}, assay::axis<float>{4, 0, 4}};
    weighted.add(exec, std::vector<float>{infinity, -infinity, not_a_number, 2},
                 std::vector<float>{0, 1, 2, 3});
    return weighted;
}

/// Records one step that the release read, and then seven of which it passed over all or a part.
/// `beside` is the number that it did read in the last two.
template <class Monitor>
void unreadable_run(Monitor& monitor, float beside = 4) {
    const assay::quantization levels = assay::calibrate(streaming_histogram());
    assay::probe probe{exec, monitor};
    probe("read", 1.0F);
    probe("joint", joint_histogram());
    probe("weighted", weighted_histogram(true));
    probe("comparison", assay::compare(exec, three_of<float>(), std::vector<float>{0, 1, 101}));
    probe("quantization", levels);
    probe("from quantization", 2.0F, levels);
    probe("with quantization", std::tuple{beside, levels});
    probe("from tuple", 3.0F, std::tuple{beside, levels});
}

using named_views = std::vector<std::pair<std::string, assay::any_view>>;

/// Calls `use` with a tensor of each element type, and with some other shapes. The last one holds
/// complex128, which safetensors lacks.
template <class Use>
void with_tensors(const Use& use) {
    const std::tuple owned{three_of<float>(),
                           three_of<double>(),
                           three_of<assay::float16>(),
                           three_of<assay::bfloat16>(),
                           three_of<std::int8_t>(),
                           three_of<std::int16_t>(),
                           three_of<std::int32_t>(),
                           three_of<std::int64_t>(),
                           three_of<std::uint8_t>(),
                           three_of<std::uint16_t>(),
                           three_of<std::uint32_t>(),
                           three_of<std::uint64_t>(),
                           std::array{true, false, true},
                           std::vector<std::complex<float>>{{1, -2}},
                           std::vector<std::complex<double>>{{1, -2}}};
    const std::vector<float> six{1, 2, 3, -0.0F, 1e-40F, not_a_number};
    named_views all{{"transposed", assay::view(six.data(), {3, 2}, {1, 3})},
                    {"no_axes", assay::view(six.data(), std::vector<int>{})},
                    {"empty", assay::view(six.data(), {0, 2})}};
    const auto add = [&](const assay::any_view& x) { all.emplace_back(x.type(), x); };
    std::apply([&](const auto&... each) { (add(each), ...); }, owned);
    use(all);
}

/// Records samples of each distribution, element type and option. There are enough of them to reach
/// the tails of the normal distribution.
template <class Monitor>
void sampling_run(Monitor& monitor) {
    assay::probe probe{exec, monitor};
    const auto reals = [&]<class T>(const std::string& type, std::vector<T> x) {
        assay::fill_uniform(exec, x, {.low = -0.3, .high = 0.9, .seed = 1});
        probe("uniform " + type, x);
        assay::fill_normal(exec, x, {.seed = 2});
        probe("normal " + type, x);
        assay::fill_normal(exec, x, {.stddev = 0.02, .low = -0.04, .high = 0.04, .seed = 3});
        probe("truncated " + type, x);
    };
    constexpr std::size_t size = 10000;
    reals("float32", std::vector<float>(size));
    reals("float64", std::vector<double>(size));
    reals("float16", std::vector<assay::float16>(size));
    reals("bfloat16", std::vector<assay::bfloat16>(size));

    std::vector<assay::bfloat16> rounded(size);
    assay::fill_uniform(exec, rounded, {.seed = 4, .round_to_nearest = true});
    probe("rounded to nearest", rounded);

    // The upper halves of the seed, the subsequence and the block number are not zero here.
    constexpr std::uint64_t wide = 0xfedcba9876543211;
    std::vector<float> x(size);
    assay::fill_uniform(exec, x, {.seed = wide, .subsequence = wide / 3, .offset = wide / 5});
    probe("far stream", x);
    assay::fill_uniform(exec, x, {.seed = 5, .diagonal = {.count = 9, .step = 100, .value = 2}});
    probe("diagonal", x);
    assay::fill_normal(exec, assay::view(x.data(), {100, 100}),
                       {.seed = 6, .shard = {.whole = {300, 501}, .start = {7, 13}}});
    probe("shard", x);

    // The last two ranges reject about a half and a quarter of their draws.
    std::vector<std::int64_t> whole(size);
    for (const std::int64_t high :
         {std::int64_t{6}, std::int64_t{1} << 31, std::int64_t{1} << 62}) {
        assay::fill_uniform_int(exec, whole, {.low = 0, .high = high, .seed = 7});
        probe("integers up to " + std::to_string(high), whole);
    }
}

}  // namespace release_0_3
