#include "tested.hpp"

namespace histograms_conformance {

using namespace support;

namespace {

/// Both sides of every edge, of either sign; zeros; and any bits at all.
template <class T>
std::vector<T> values_around(std::span<const double> edges) {
    engine random{edges.size()};
    std::vector<T> values = any_values<T>(random, layout_room);
    std::fill_n(values.begin() + 5000, 5000, T{0});
    for (const double edge : edges) {
        const auto near = static_cast<T>(
            std::clamp<long double>(edge, std::numeric_limits<T>::lowest(), greatest<T>));
        for (const int step : {-1, 0, 1}) {
            if constexpr (std::is_floating_point_v<T>) {
                values.push_back(assay::detail::step_float(near, step));
                values.push_back(-values.back());
            } else {
                values.push_back(static_cast<T>(static_cast<std::uint64_t>(near) +
                                                static_cast<std::uint64_t>(step)));
                values.push_back(static_cast<T>(0 - static_cast<std::uint64_t>(values.back())));
            }
        }
    }
    return values;
}

template <class Histogram>
void check_counts(const Histogram& empty, const std::vector<layout>& places = {}) {
    const auto values = values_around<typename Histogram::value_type>(empty.edges());
    for (const tested& exec : each_tested()) {
        const auto memory = sent(exec, values);
        REQUIRE(slots_of(Histogram{empty}.add(exec, memory)) ==
                slots_of(Histogram{empty}.add(reference, values)));
        for (const layout& place : places) {
            REQUIRE(slots_of(Histogram{empty}.add(exec, place.on_tested(memory))) ==
                    slots_of(Histogram{empty}.add(reference, place.on_host(values))));
        }
    }
}

struct square_root {
    static double forward(double x) { return std::sqrt(x); }
    static double inverse(double y) { return y * y; }
};

}  // namespace

TEST_CASE_TEMPLATE("every spacing, on both sides of every edge", T, float, double, std::int8_t,
                   std::uint32_t, std::int64_t) {
    check_counts(assay::histogram<T>{49, 0, 49}, layouts());
    for (const assay::histogram_options options :
         {assay::histogram_options{}, {.include_high = true}, {.abs = true}}) {
        check_counts(assay::histogram<T>{1, -128, 128, options});
        check_counts(assay::histogram<T>{2048, -4, 4, options});
        check_counts(assay::histogram<T>{1000, -0.7, 1e9 + 0.1, options});
        check_counts(
            assay::histogram<T>{20'000, -0x1p63, 0x1p63, options});  // too many for shared memory
        check_counts(assay::histogram<T>{100, 1000, 1000 + 1e-12, options});
        check_counts(assay::histogram<T>{7, -1.7e308, 1.7e308, options});
        check_counts(assay::histogram<T, assay::logarithmic>{600, 1e-3, 1e19, options});
        check_counts(assay::histogram<T, assay::logarithmic>{5, 5e-324, 1e300, options});
        check_counts(
            assay::histogram<T, assay::irregular>{{-5, 0, 0, 1e-30, 1, 3, 4, 0x1p62}, options});
        check_counts(assay::histogram<T, square_root>{30, 0, 900, options});
    }
}

TEST_CASE_TEMPLATE("self-binning", T, float, std::int64_t) {
    engine random{1};
    const std::vector<T> x1{-2, -2, 0, 0, 0, 1, 2, 3, 4, 6, 9};
    for (const tested& exec : each_tested()) {
        CHECK(assay::self_binning_histogram(exec, {.bins = 5}, sent(exec, x1)).counts_per_edge() ==
              counts{5, 2, 2, 1, 1, 0});
        for (const std::vector<T>& x :
             {x1, any_values<T>(random, 9999), std::vector<T>(5), std::vector<T>{}}) {
            for (const bool abs : {false, true}) {
                const assay::self_binning_options options{.bins = 100, .abs = abs};
                CHECK(assay::self_binning_histogram(exec, options, sent(exec, x)) ==
                      assay::self_binning_histogram(reference, options, x));
                CHECK(assay::self_binning_histogram<assay::logarithmic>(
                          exec, options, sent(exec, x), sent(exec, x1)) ==
                      assay::self_binning_histogram<assay::logarithmic>(reference, options, x, x1));
            }
        }
    }
}

}  // namespace histograms_conformance
