#include "histogram_properties.hpp"

namespace histogram_floats_test {

using namespace support;

HISTOGRAM_PROPERTIES(float, double)

TEST_CASE_TEMPLATE("very many bins", T, float, double) {
    engine random{4};
    for (const int bins : {8221, 8222, 70'000, (1 << 20) + 5}) {
        if (bins < 100'000 || std::is_same_v<T, float>) {
            check_around_edges(assay::histogram<T>{bins, -3.3, 4.1}, random);
        }
        if (bins < 100'000 || std::is_same_v<T, double>) {
            check_around_edges(assay::histogram<T, assay::logarithmic>{bins, 1e-6, 1e6}, random);
        }
        if (bins < 100'000) {  // far from 1, where the estimate's rounding is greatest
            check_around_edges(assay::histogram<T, assay::logarithmic>{bins, 1e-300, 1.0001e-300},
                               random);
        }
    }
    const auto values = values_between<T>(random, 200'000, -1, 2);
    check_against_search(assay::histogram<T>{8221, 0, 1}, vectors(), std::span{values});
}

TEST_CASE("every float across many logarithmic edges") {
    std::vector<float> values(1 << 20);
    auto bits = std::bit_cast<std::uint32_t>(0.97F);
    std::ranges::generate(values, [&] { return std::bit_cast<float>(bits++); });
    const assay::histogram<float, assay::logarithmic> h{20'000, 1e-3, 1.1};
    check_against_search(h, vectors(), std::span<const float>{values});
}

}  // namespace histogram_floats_test
