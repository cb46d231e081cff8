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

}  // namespace activations_test
