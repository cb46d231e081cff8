#include "tested.hpp"

namespace points_conformance {

using namespace support;

TEST_CASE("joint and weighted histograms, with each tensor in a layout of its own") {
    const auto x = assay::normal<float>(reference, {layout_room});
    const auto y = assay::normal<assay::bfloat16>(reference, {layout_room}, {.seed = 1});
    engine random{1};
    const auto vast = any_values<double>(random, layout_room);
    const assay::axis<float> across{7, -2, 2};
    for (const tested& exec : each_tested()) {
        const auto own_x = sent(exec, x);
        const auto own_y = sent(exec, y);
        const auto own_vast = sent(exec, vast);
        for (const layout& place : layouts()) {
            const layout other{place.start, place.shape,
                               place.shape.size() == 2 ? assay::extents{1, 30} : place.strides};
            for (const int bins :
                 {3, 2000}) {  // the larger grid does not fit a GPU's shared memory
                const assay::axis<assay::bfloat16> up{bins, -1, 3};
                CHECK(assay::joint_histogram{across, up}.add(exec, place.on_tested(own_x),
                                                             other.on_tested(own_y)) ==
                      assay::joint_histogram{across, up}.add(reference, place.on_host(x),
                                                             other.on_host(y)));
            }
            assay::weighted_histogram got{{.squares = true}, across};
            auto expected = got;
            CHECK(got.add(exec, other.on_tested(own_x), place.on_tested(own_x)) ==
                  expected.add(reference, other.on_host(x), place.on_host(x)));
            CHECK(got.add(exec, other.on_tested(own_vast), place.on_tested(own_x)) ==
                  expected.add(reference, other.on_host(vast), place.on_host(x)));
        }
    }
}

TEST_CASE_TEMPLATE("integer weights in any layout", W, std::int8_t, std::uint16_t, std::int32_t,
                   std::int64_t, std::uint64_t) {
    const auto x = assay::normal<float>(reference, {layout_room});
    engine random{2};
    auto weights = any_values<W>(random, layout_room);
    for (std::size_t i = 0; i + 1 < weights.size(); i += 7) {
        weights[i] = std::numeric_limits<W>::min();
        weights[i + 1] = std::numeric_limits<W>::max();
    }
    for (const tested& exec : each_tested()) {
        const auto own_x = sent(exec, x);
        const auto own_weights = sent(exec, weights);
        for (const layout& place : layouts()) {
            assay::weighted_histogram got{{.squares = true}, assay::axis<float>{7, -2, 2}};
            auto expected = got;
            CHECK(got.add(exec, place.on_tested(own_weights), place.on_tested(own_x)) ==
                  expected.add(reference, place.on_host(weights), place.on_host(x)));
        }
    }
}

}  // namespace points_conformance
