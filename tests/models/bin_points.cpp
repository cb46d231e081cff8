// bin_points POINTS RESULTS, for joint_test.py: bins the tensors x, y, z and weights of one
// safetensors file into another.

#include <exception>
#include <iostream>

#include <assay/assay.hpp>
#include <assay/io.hpp>

int main(int argc, char** argv) try {
    if (argc != 3) {
        return 2;
    }
    const assay::default_backend exec{};
    const assay::tensor_file points{argv[1]};
    const auto x = points["x"].as<float>();
    const assay::axis<float> across{32, -2, 2, {.include_high = true}};
    assay::joint_histogram joint{
        across, assay::axis<double>{7, -0.3, 1.9, {.include_high = true}},
        assay::axis<double, assay::irregular>{{-1, 0, 0.25, 3}, {.include_high = true}}};
    joint.add(exec, x, points["y"].as<double>(), points["z"].as<double>());
    assay::weighted_histogram weighted{{.squares = true}, across};
    weighted.add(exec, points["weights"].as<double>(), x);
    assay::save_safetensors(argv[2], {{"counts", joint.counts()},
                                      {"y_edges", joint.edges(1)},
                                      {"sums", weighted.sums()},
                                      {"squares", weighted.squares()}});
} catch (const std::exception& cause) {
    std::cerr << cause.what() << '\n';
    return 2;
}
