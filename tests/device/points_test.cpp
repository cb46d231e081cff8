#include "launches.hpp"

namespace device_points_test {

using namespace support;

TEST_CASE("points are counted in one window, in several, and through the cache") {
    for_each_launch([](const tested& exec, std::int64_t size) {
        const auto x = activations<float>(size);
        const auto y = activations<float>(size, 1);
        const auto own_x = sent(exec, x);
        const auto own_y = sent(exec, y);
        for (const int bins : {3, 128, 256, 1000}) {
            const assay::axis<float> axis{bins, -3, 3};
            for (const layout& place : {layout{0, {size - 3}, {1}}, {1, {size / 9}, {1}}}) {
                INFO(bins, " bins from ", place.start);
                REQUIRE(assay::joint_histogram{axis, axis}.add(exec, place.on_tested(own_x),
                                                               place.on_tested(own_y)) ==
                        assay::joint_histogram{axis, axis}.add(reference, place.on_host(x),
                                                               place.on_host(y)));
            }
        }
    });
}

TEST_CASE_TEMPLATE("weights are exact whether or not their limbs are cached", W, float, double) {
    for_each_launch([](const tested& exec, std::int64_t size) {
        engine random{1};
        const auto x = activations<float>(size);
        const auto own_x = sent(exec, x);
        auto vast = any_values<W>(random, x.size());
        std::ranges::replace_if(vast, [](W weight) { return !std::isfinite(weight); }, W{-1});
        // A constant with all its digits set makes the low word of a cached limb carry each time.
        for (const std::vector<W>& weights :
             {activations<W>(size, 1), vast,
              std::vector<W>(x.size(), std::nextafter(W{1 << 23}, W{0}))}) {
            const auto own_weights = sent(exec, weights);
            for (const auto& [bins, squares] : {std::pair{3, true}, {2048, false}}) {
                INFO(bins, " bins, first weight ", weights[0]);
                assay::weighted_histogram got{{.squares = squares},
                                              assay::axis<float>{bins, -3, 3}};
                auto expected = got;
                REQUIRE(got.add(exec, own_weights, own_x) == expected.add(reference, weights, x));
            }
        }
    });
}

}  // namespace device_points_test
