// Normal samples beside the standard library's and Boost's ziggurat. Each writes into memory that
// exists.

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include <boost/random/mersenne_twister.hpp>
#include <boost/random/normal_distribution.hpp>

#include "backend.hpp"
#include "measure.hpp"

namespace normal_bench {
namespace {

constexpr std::size_t samples = std::size_t{1} << 24;

template <class T, class Fill>
void measure_normal(const char* contender, Fill fill) {
    bench::measure("normal/" + assay::detail::type_name<T>() + "/" + contender, samples, [=] {
        return [fill, out = std::vector<T>(samples)]() mutable {
            fill(out);
            return out.data();
        };
    });
}

template <class T, class Engine, class Distribution>
void measure_peer(const char* contender) {
    measure_normal<T>(contender, [random = Engine{}](std::vector<T>& out) mutable {
        Distribution distribution{0, static_cast<T>(0.02)};
        std::ranges::generate(out, [&] { return distribution(random); });
    });
}

template <class T>
void measure_own() {
    measure_normal<T>(
        "assay", [](auto& out) { assay::fill_normal(bench::one_thread, out, {.stddev = 0.02}); });
    measure_normal<T>("truncated", [](auto& out) {
        assay::fill_normal(bench::one_thread, out, {.stddev = 0.02, .low = -0.04, .high = 0.04});
    });
    measure_normal<T>("far",
                      [](auto& out) { assay::fill_normal(bench::one_thread, out, {.low = 12}); });
}

const bool registered = [] {
    measure_own<float>();
    measure_own<double>();
    measure_own<assay::bfloat16>();
    measure_peer<float, std::mt19937, std::normal_distribution<float>>("std");
    measure_peer<double, std::mt19937_64, std::normal_distribution<double>>("std");
    measure_peer<float, boost::random::mt19937, boost::random::normal_distribution<float>>("boost");
    measure_peer<double, boost::random::mt19937_64, boost::random::normal_distribution<double>>(
        "boost");
    return true;
}();

}  // namespace
}  // namespace normal_bench
