#include "../support/calibration_oracle.hpp"
#include "../support/grid_oracle.hpp"
#include "../support/real_data.hpp"

namespace activations_test {

using namespace support;

TEST_CASE_TEMPLATE("real activations, frame by frame, against their sorted values", Spacing,
                   assay::linear, assay::logarithmic) {
    int layers = 0;
    for (const auto& file :
         std::filesystem::directory_iterator{real_folder / "data/activations_silero"}) {
        ++layers;
        INFO(file.path());
        std::vector<float> values = real_values<float>(file.path());
        const std::size_t frame = values.size() / 250;
        assay::streaming_histogram<float, Spacing> s{2048, {.abs = true}};
        for (std::size_t start = 0; start < values.size(); start += frame) {
            s.add(assay::simd{}, std::span{values}.subspan(start, frame));
        }
        check_stream(s, values);

        std::ranges::transform(values, values.begin(), [](float x) { return std::abs(x); });
        std::ranges::sort(values);
        const double least = *std::ranges::upper_bound(values, 0.0F);
        for (const double q : {0.9, 0.99, 0.999, 0.9999, 1.0}) {
            const double exact =
                values[static_cast<std::size_t>(std::ceil(q * static_cast<double>(values.size()))) -
                       1];
            const double bound = std::is_same_v<Spacing, assay::linear>
                                     ? values.back() - values.front()
                                     : exact * (std::log2(values.back() / least) + 0.09);
            CHECK(std::abs(s.quantile(q) - exact) < 2 * bound / 2047);
        }
    }
    CHECK(layers == 7);
}

TEST_CASE("least_error on real activations") {
    for (const char* name :
         {"2_conv2_relu.npy", "3_conv3_relu.npy", "4_conv4_relu.npy", "5_lstm_h.npy"}) {
        INFO(name);
        const std::vector<float> values =
            real_values<float>(std::filesystem::path{"activations_silero"} / name);
        const auto h = assay::streaming_histogram<float>{2048}.add(assay::simd{}, values);
        CHECK(check_least_error(h, {values.begin(), values.end()}, {}));
        CHECK(
            check_least_error(h, {values.begin(), values.end()}, {.bits = 4, .symmetric = false}));
    }
}

}  // namespace activations_test
