#pragma once

// The inputs that the library and its peers share, and how a benchmark over one is registered.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "measure.hpp"

namespace bench {

enum class shape : std::uint8_t {
    normal,
    half_zero,
    constant,
    heavy_tailed,
    uniform,
    log_normal,
    pixels,
    audio
};

inline double draw(shape kind, std::mt19937_64& engine, std::normal_distribution<double>& normal) {
    const double z = normal(engine);
    switch (kind) {
        case shape::half_zero: return std::max(z, 0.0);
        case shape::constant: return 1;
        case shape::heavy_tailed: return z / normal(engine);  // Cauchy
        case shape::uniform: return std::uniform_real_distribution<double>{-4, 4}(engine);
        case shape::log_normal: return std::exp(2 * z);
        case shape::pixels: return std::clamp(128 + 40 * z, 0.0, 255.0);
        case shape::audio: return std::clamp(3000 * z, -32768.0, 32767.0);
        default: return z;
    }
}

/// `large` values, made once.
template <class T>
std::span<const T> values(shape kind) {
    static std::map<shape, std::vector<T>> made;
    std::vector<T>& result = made[kind];
    if (result.empty()) {
        std::mt19937_64 engine{1};
        std::normal_distribution<double> normal;
        result.resize(large);
        std::generate(result.begin(), result.end(),
                      [&] { return static_cast<T>(draw(kind, engine, normal)); });
    }
    return result;
}

template <class T>
struct workload {
    std::string name;
    shape kind = shape::normal;
    unsigned bins = 2048;
    double low = -4;
    double high = 4;
    std::size_t size = large;
};

template <class T, class Work>
void measure(const workload<T>& load, const std::string& contender, Work work) {
    measure("histograms/" + load.name + "/" + contender, load.size, [load, work] {
        return [load, work, input = slices{values<T>(load.kind), load.size}]() mutable {
            return work(input.next(), load);
        };
    });
}

inline workload<float> normal_floats() { return {"normal"}; }

/// Calls `visit` with each workload for linear bins.
template <class Visit>
void for_each_linear_workload(Visit visit) {
    visit(normal_floats());
    visit(workload<float>{"half_zero", shape::half_zero});
    visit(workload<float>{"constant", shape::constant});
    visit(workload<float>{"heavy_tailed", shape::heavy_tailed});
    visit(workload<float>{"uniform", shape::uniform});
    visit(workload<float>{"awkward_bounds", shape::normal, 2000, -3.3, 4.1});
    visit(workload<float>{"small", shape::normal, 64, -4, 4, 1000});
    for (const auto& [bins, size] : {std::pair{64U, 100U}, {2048U, 1000U}, {1U << 20, 1U << 20}}) {
        const std::string name = "new_" + std::to_string(bins);
        visit(workload<float>{name, shape::normal, bins, -4, 4, size});
        visit(workload<float>{name + "_awkward", shape::normal, bins, -3.3, 4.1, size});
    }
    visit(workload<double>{"double"});
    visit(workload<double>{"double_half_zero", shape::half_zero});
    visit(workload<std::uint8_t>{"uint8", shape::pixels, 256, 0, 256});
    visit(workload<std::int16_t>{"int16", shape::audio, 2048, -32768, 32768});
    visit(workload<std::int32_t>{"int32", shape::audio, 2048, -10000, 10000});
    visit(workload<std::int64_t>{"int64", shape::audio, 2048, -10000, 10000});
}

template <class Visit>
void for_each_log_workload(Visit visit) {
    visit(workload<float>{"log", shape::log_normal, 2048, 1e-3, 1e3});
    visit(workload<float>{"log_half_zero", shape::half_zero, 2048, 1e-3, 1e3});
    visit(workload<float>{"log_constant", shape::constant, 2048, 1e-3, 1e3});
    visit(workload<double>{"log_double", shape::log_normal, 2048, 1e-3, 1e3});
}

inline workload<float> irregular_floats() { return {"irregular"}; }

/// Bins that widen away from the middle of the range.
inline std::vector<double> irregular_edges(const workload<float>& load) {
    std::vector<double> edges;
    for (unsigned i = 0; i <= load.bins; ++i) {
        edges.push_back(load.high * std::sinh(4.0 * i / load.bins - 2) / std::sinh(2.0));
    }
    return edges;
}

}  // namespace bench
