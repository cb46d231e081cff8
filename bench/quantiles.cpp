// Exact quantiles beside `std::nth_element`, which needs a copy since it reorders its input.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "backend.hpp"
#include "measure.hpp"
#include "plain_read.hpp"

namespace quantiles_bench {
namespace {

constexpr std::size_t size = std::size_t{1} << 24;

/// `change(value, position)` makes each value from a normal one.
template <class T, class Change>
void measure_quantiles(const std::string& name, const std::vector<double>& q, Change change) {
    const auto values = [change] {
        std::vector<T> x(size);
        assay::fill_normal(bench::one_thread, x, {.seed = 1});
        for (std::size_t i = 0; i < size; ++i) {
            x[i] = change(x[i], i);
        }
        return x;
    };
    bench::measure("quantiles/" + name + "/assay", size, [=] {
        return [q, x = values()] { return assay::quantiles(bench::one_thread, x, q); };
    });
    bench::measure("quantiles/" + name + "/read", size, [=] {
        return [x = values()] { return bench::plain_read<true>(std::span{x}); };
    });
    if (q.size() == 1) {
        // The copy goes to memory that exists.
        const auto index = static_cast<std::ptrdiff_t>(std::ceil(q[0] * size)) - 1;
        bench::measure("quantiles/" + name + "/nth_element", size, [=] {
            return [index, x = values(), copy = std::vector<T>(size)]() mutable {
                std::ranges::copy(x, copy.begin());
                std::nth_element(copy.begin(), copy.begin() + index, copy.end());
                return *(copy.begin() + index);
            };
        });
    }
}

const bool registered = [] {
    using change = float (*)(float, std::size_t);
    const auto measure = measure_quantiles<float, change>;
    const change same = [](float x, std::size_t) { return x; };
    measure("median, normal", {0.5}, same);
    measure("median, constant", {0.5}, [](float, std::size_t) { return 1.5F; });
    measure("median, half zeros", {0.5}, [](float x, std::size_t) { return std::max(x, 0.0F); });
    measure("median, narrow", {0.5}, [](float x, std::size_t) { return 1 + x * 1e-6F; });
    measure("median, masked", {0.5}, [](float x, std::size_t i) {
        return i % 4096 > i / 4096 ? -std::numeric_limits<float>::infinity() : x;
    });
    measure_quantiles<double>("median, doubles", {0.5}, [](double x, std::size_t) { return x; });
    measure("0.999, normal", {0.999}, same);
    measure("5 quantiles, normal", {0.001, 0.01, 0.5, 0.99, 0.999}, same);
    std::vector<double> many(1000);
    std::ranges::generate(many, [next = -0.5]() mutable { return (next += 1) / 1000; });
    measure("1000 quantiles, normal", many, same);
    return true;
}();

}  // namespace
}  // namespace quantiles_bench
