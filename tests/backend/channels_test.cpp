#include "../support/bin_oracle.hpp"

namespace channel_kernels_test {

using namespace support;

TEST_CASE_TEMPLATE("interleaved channels of every width and length", T, std::uint8_t,
                   assay::float16, float, double) {
    engine random{1};
    const assay::histogram<T> like{50, 0, 100};
    for (const std::size_t width : {2U, 3U, 4U, 15U, 16U, 17U, 67U, 130U}) {
        for (const std::size_t length : {2U, 15U, 16U, 33U, 1024U, 2500U}) {
            const auto values = values_between<T>(random, width * length, 0, 120);
            const auto all = assay::histogram_per_channel(
                assay::simd{.threads = 3}, like, assay::view(values.data(), {length, width}), -1);
            REQUIRE(all.size() == width);
            for (std::size_t channel = 0; channel < width; ++channel) {
                std::vector<T> own(length);
                for (std::size_t row = 0; row < length; ++row) {
                    own[row] = values[row * width + channel];
                }
                REQUIRE(slots_of(all[channel]) == search_edges(like, std::span<const T>{own}));
            }
        }
    }
}

}  // namespace channel_kernels_test
