// write_uhi POINTS OLD, for uhi_test.py: bins the tensors x, y and weights of a safetensors file in
// many ways, and saves each histogram for UHI in the working folder. OLD is a joint histogram file
// of version 1.

#include <exception>
#include <iostream>

#include <assay/assay.hpp>
#include <assay/io.hpp>

int main(int argc, char** argv) try {
    if (argc != 3) {
        return 2;
    }
    using assay::histogram;
    using assay::save_uhi;
    const assay::default_backend exec{};
    const assay::tensor_file points{argv[1]};
    const auto x = points["x"].as<double>();
    const auto y = points["y"].as<double>();
    const auto weights = points["weights"].as<double>();

    save_uhi("regular.json", histogram<double>{32, -2, 2}.add(exec, x));
    save_uhi("linear.json", histogram<double>{70, -0.3, 1.9}.add(exec, x));
    save_uhi("logarithmic.json", histogram<double, assay::logarithmic>{9, 0.01, 3}.add(exec, x));
    save_uhi("listed.json", histogram<double, assay::irregular>{{-1, 0, 0, 0.25, 3}}.add(exec, x));
    save_uhi("closed.json", histogram<double>{4, 0, 1, {true, true}}.add(exec, x));
    save_uhi("empty.json", assay::streaming_histogram<double>{64});
    const auto streaming = assay::streaming_histogram<double>{64}.add(exec, x);
    save_uhi("streaming.json", streaming);
    assay::save_histogram("own.json", streaming);
    save_uhi("dynamic.json", assay::load_histogram("own.json"));

    const assay::axis<double> across{32, -2, 2};
    const assay::axis<double, assay::logarithmic> up{3, 0.1, 2};
    save_uhi("joint.json", assay::joint_histogram{across, up, across}.add(exec, x, y, weights));
    save_uhi("sums.json", assay::weighted_histogram{across}.add(exec, weights, x));
    save_uhi("nonfinite.json", assay::weighted_histogram{across}.add(exec, y, x));
    save_uhi("weighted.json",
             assay::weighted_histogram{{.squares = true}, across, up}.add(exec, weights, x, y));
    save_uhi("old.json", assay::load_histogram<assay::dynamic_joint_histogram>(argv[2]));

    assay::save_safetensors(
        "edges.safetensors",
        {{"linear", histogram<double>{70, -0.3, 1.9}.edges()},
         {"logarithmic", histogram<double, assay::logarithmic>{9, 0.01, 3}.edges()},
         {"streaming", streaming.edges()},
         {"up", up.edges()}});
} catch (const std::exception& cause) {
    std::cerr << cause.what() << '\n';
    return 2;
}
