#pragma once

// Cases recorded from Caffe2's SelfBinningHistogram; tests/fixtures/README.md has the tolerances.

#include <cmath>
#include <filesystem>
#include <fstream>

#include <nlohmann/json.hpp>

#include "common.hpp"

namespace support {

inline std::vector<nlohmann::json> read_cases(const std::filesystem::path& path) {
    std::ifstream file{path};
    std::vector<nlohmann::json> cases;
    for (std::string line; std::getline(file, line);) {
        cases.push_back(nlohmann::json::parse(line));
    }
    return cases;
}

template <class Spacing, class Backend, class T>
void check_recorded(const nlohmann::json& recorded, const std::vector<std::vector<T>>& inputs) {
    const auto h = assay::self_binning_histogram<Spacing>(
        Backend{}, {.bins = recorded["bins"].get<int>(), .abs = recorded["abs"].get<bool>()},
        inputs);
    REQUIRE(h.counts_per_edge() == recorded["counts"].get<counts>());
    const auto edges = recorded["edges"].get<doubles>();
    for (std::size_t i = 0; i < edges.size(); ++i) {
        const double size =
            std::is_same_v<Spacing, assay::linear> ? edges.back() - edges.front() : edges[i];
        REQUIRE(std::abs(h.edges()[i] - edges[i]) <= 1e-7 * size);
    }
}

template <class T>
void check_recorded(const nlohmann::json& recorded, const std::vector<std::vector<T>>& inputs) {
    if (recorded["spacing"] == "linear") {
        check_recorded<assay::linear, assay::scalar>(recorded, inputs);
        check_recorded<assay::linear, assay::simd>(recorded, inputs);
    } else {
        check_recorded<assay::logarithmic, assay::scalar>(recorded, inputs);
        check_recorded<assay::logarithmic, assay::simd>(recorded, inputs);
    }
}

}  // namespace support
