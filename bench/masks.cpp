// Masks and permutations, beside uniform floats and std::shuffle. Each writes into memory that
// exists.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "backend.hpp"
#include "measure.hpp"

namespace masks_bench {
namespace {

constexpr std::size_t size = std::size_t{1} << 24;

template <class T, class Fill>
void measure_fill(const std::string& work, const char* contender, Fill fill) {
    bench::measure("masks/" + work + " " + assay::detail::type_name<T>() + "/" + contender, size,
                   [=] {
                       return [fill, out = std::vector<T>(size)]() mutable {
                           fill(out);
                           return out.data();
                       };
                   });
}

template <class T>
void measure_mask() {
    measure_fill<T>("bernoulli", "assay",
                    [](auto& out) { assay::fill_bernoulli(bench::one_thread, out, {.p = 0.9}); });
}

template <class T>
void measure_permutation() {
    measure_fill<T>("permutation", "assay",
                    [](auto& out) { assay::fill_permutation(bench::one_thread, out, size); });
    // This size leaves the most spare cells in the grid.
    measure_fill<T>("permutation", "uneven",
                    [](auto& out) { assay::fill_permutation(bench::one_thread, out, size + 1); });
    measure_fill<T>("permutation", "std", [random = std::mt19937_64{}](auto& out) mutable {
        std::iota(out.begin(), out.end(), 0);
        std::shuffle(out.begin(), out.end(), random);
    });
}

const bool registered = [] {
    measure_fill<float>("bernoulli", "uniform",
                        [](auto& out) { assay::fill_uniform(bench::one_thread, out); });
    measure_mask<float>();
    measure_mask<assay::bfloat16>();
    measure_mask<std::uint8_t>();
    measure_permutation<std::int32_t>();
    measure_permutation<std::int64_t>();
    return true;
}();

}  // namespace
}  // namespace masks_bench
