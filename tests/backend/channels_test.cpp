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
                vectors(3), like, assay::view(values.data(), {length, width}), -1);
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

TEST_CASE_TEMPLATE("short batches per channel equal one batch of each channel", Spacing,
                   assay::linear, assay::logarithmic) {
    using histogram = assay::streaming_histogram<float, Spacing>;
    engine random{2};
    constexpr std::size_t width = 19;
    for (const bool abs : {false, true}) {
        std::vector<histogram> channels(width, histogram{50, {.abs = abs}});
        std::vector<float> all;
        for (const std::size_t rows : {1U, 32U, 0U, 5U, 256U, 257U, 32U, 32U}) {
            const double reach = std::exp2(between(random, -3, 3));
            auto batch = values_between<float>(random, rows * width, -reach, reach);
            if (rows == 5) {
                std::ranges::copy(special_values<float>(), batch.begin() + 3);
            }
            assay::add_per_channel(vectors(2), channels, assay::view(batch.data(), {rows, width}),
                                   1);
            all.insert(all.end(), batch.begin(), batch.end());
        }
        for (std::size_t channel = 0; channel < width; ++channel) {
            histogram whole{50, {.abs = abs}};
            whole.add(assay::scalar{}, assay::view(&all[channel], {all.size() / width}, {width}));
            REQUIRE(channels[channel] == whole);
            REQUIRE(channels[channel].total() == whole.total());
        }
    }
}

}  // namespace channel_kernels_test
