#include <cstddef>
#include <cstdint>
#include <vector>

#include <doctest/doctest.h>

#include <assay/assay.hpp>

// NOLINTBEGIN(misc-use-internal-linkage): such a type would be in a header
// [adapter]
struct image {
    int height;
    int width;
    std::vector<float> pixels;
};

template <>
struct assay::tensor_adapter<image> {
    static auto view(auto& x) { return assay::view(x.pixels.data(), {x.height, x.width}); }
};
// [end]
// NOLINTEND(misc-use-internal-linkage)

namespace adapters {

TEST_CASE("a type of your own is an input and an output") {
    const assay::simd exec{};
    // [use]
    image noise{480, 640, std::vector<float>(std::size_t{480} * 640)};
    assay::fill_uniform(exec, noise, {.seed = 1});
    CHECK(assay::summarize(exec, noise).max < 1);
    // [end]
    CHECK(assay::digest(exec, noise) ==
          assay::digest(exec, assay::uniform<float>(exec, {480, 640}, {.seed = 1})));
}

TEST_CASE("an any_view has its element type at run time") {
    const assay::scalar exec{};
    // [any]
    const std::vector<std::int16_t> samples{3, -7, 5};
    const assay::any_view x = samples;
    CHECK(x.type() == "int16");
    CHECK(assay::summarize(exec, x).min == -7);
    CHECK(x.as<std::int16_t>().data() == samples.data());  // any other type throws
    CHECK(x.visit([](const auto& typed) { return sizeof(*typed.data()); }) == 2);
    // [end]
}

}  // namespace adapters
