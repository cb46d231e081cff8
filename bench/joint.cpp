// Joint and weighted histograms beside Boost.Histogram's. Times include making the histogram.

#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <boost/histogram.hpp>

#include "backend.hpp"
#include "measure.hpp"

namespace joint_bench {
namespace {

namespace bh = boost::histogram;

constexpr std::size_t points = std::size_t{1} << 24;

template <class T>
std::vector<T> normal_values(double stddev, int seed) {
    std::vector<T> values(points);
    assay::fill_normal(bench::one_thread, values, {.stddev = stddev, .seed = seed});
    return values;
}

auto boost_axis(unsigned bins) { return bh::axis::regular<float>{bins, -4, 4}; }

/// `work(x, other)` gets normal floats with this deviation, and what `make_other()` returns.
template <class Make, class Work>
void measure_points(const std::string& name, double stddev, Make make_other, Work work) {
    bench::measure("joint/" + name, points, [=] {
        return [work, x = normal_values<float>(stddev, 1), other = make_other()] {
            return work(x, other);
        };
    });
}

void measure_two_axes(const std::string& name, double stddev) {
    const auto y = [=] { return normal_values<float>(stddev, 2); };
    const auto with = [](auto exec) {
        return [exec](const auto& a, const auto& b) {
            const assay::axis<float> along{128, -4, 4};
            return assay::joint_histogram{along, along}.add(exec, a, b).outside();
        };
    };
    measure_points(name + "/assay", stddev, y, with(bench::one_thread));
    measure_points(name + "/two_threads", stddev, y, with(bench::on_threads(2)));
    const auto empty = [] {
        return bh::make_histogram_with(std::vector<std::uint64_t>{}, boost_axis(128),
                                       boost_axis(128));
    };
    measure_points(name + "/boost_fill", stddev, y, [=](const auto& a, const auto& b) {
        auto h = empty();
        h.fill(std::array{std::span{a}, std::span{b}});
        return h.at(64, 64);
    });
    measure_points(name + "/boost_loop", stddev, y, [=](const auto& a, const auto& b) {
        auto h = empty();
        for (std::size_t i = 0; i < points; ++i) {
            h(a[i], b[i]);
        }
        return h.at(64, 64);
    });
}

template <class W>
void measure_weights(const std::string& name, double stddev, double binades) {
    const auto weights = [=] {
        std::vector<W> values(points);
        if constexpr (std::integral<W>) {
            assay::fill_uniform_int(bench::one_thread, values, {.high = 1000, .seed = 2});
        } else {
            assay::fill_uniform(bench::one_thread, values, {.seed = 2});
            for (W& value : values) {
                value = binades > 0 ? std::exp2(static_cast<W>(binades) * value) : value;
            }
        }
        return values;
    };
    const auto with = [](auto exec, bool squares) {
        return [=](const auto& x, const auto& w) {
            return assay::weighted_histogram{{.squares = squares}, assay::axis<float>{2048, -4, 4}}
                .add(exec, w, x)
                .sums()(1024);
        };
    };
    measure_points(name + "/assay", stddev, weights, with(bench::one_thread, false));
    measure_points(name + "/squares", stddev, weights, with(bench::one_thread, true));
    measure_points(name + "/two_threads", stddev, weights, with(bench::on_threads(2), false));
    const auto empty = [] {
        return bh::make_histogram_with(std::vector<double>{}, boost_axis(2048));
    };
    measure_points(name + "/boost_fill", stddev, weights, [=](const auto& x, const auto& w) {
        auto h = empty();
        h.fill(x, bh::weight(w));
        return h.at(1024);
    });
    measure_points(name + "/boost_loop", stddev, weights, [=](const auto& x, const auto& w) {
        auto h = empty();
        for (std::size_t i = 0; i < points; ++i) {
            h(x[i], bh::weight(w[i]));
        }
        return h.at(1024);
    });
}

const bool registered = [] {
    measure_two_axes("two axes", 1);
    measure_two_axes("two axes, one cell", 0);
    measure_weights<float>("float weights", 1, 0);
    measure_weights<float>("float weights, one cell", 0, 0);
    measure_weights<float>("float weights, 60 binades", 1, 60);
    measure_weights<double>("double weights", 1, 0);
    measure_weights<double>("double weights, one cell", 0, 0);
    measure_weights<double>("double weights, 60 binades", 1, 60);
    measure_weights<std::int32_t>("integer weights", 1, 0);
    return true;
}();

}  // namespace
}  // namespace joint_bench
