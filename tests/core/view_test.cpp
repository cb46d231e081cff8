#include <array>

#include "../support/common.hpp"

namespace view_test {

using namespace support;

namespace {

/// The elements of a view, by counting through its coordinates.
std::vector<float> by_coordinates(const assay::tensor_view<const float>& x) {
    std::vector<float> values;
    for (std::int64_t position = 0; position < static_cast<std::int64_t>(x.size()); ++position) {
        std::int64_t offset = 0;
        std::int64_t rest = position;
        for (std::size_t axis = x.shape().size(); axis-- > 0; rest /= x.shape()[axis]) {
            offset += rest % x.shape()[axis] * x.strides()[axis];
        }
        values.push_back(x.data()[offset]);
    }
    return values;
}

}  // namespace

TEST_CASE("extents and strides take any mix of integer types") {
    const std::array<float, 6> data{};
    const std::size_t rows = 2;
    const short columns = 3;
    const auto x = assay::view(data.data(), {rows, columns});
    CHECK(x.shape() == assay::extents{2, 3});
    CHECK(x.strides() == assay::extents{3U, 1LL});
    CHECK(assay::view(data.data(), std::vector{2U, 3U}).size() == 6);
    CHECK(assay::view(data.data(), {}).size() == 1);
    CHECK(assay::view(static_cast<float*>(nullptr), {1LL << 62, 1LL << 62, 0}).size() == 0);
}

TEST_CASE("a bad view is refused with the cause") {
    const float value = 0;
    CHECK_REFUSED("shape[1] is -3", assay::view(&value, {2, -3}));
    CHECK_REFUSED("overflow", assay::view(&value, {1LL << 32, 1LL << 32}, {0, 0}));
    CHECK_REFUSED("axis 0 is 18446744073709551615", assay::view(&value, {greatest<std::uint64_t>}));
    CHECK_REFUSED("2 extents but 1 stride", assay::view(&value, {1, 1}, {1}));
    CHECK_REFUSED("strides[0]", assay::view(&value, {3}, {1LL << 62}));
    CHECK_REFUSED("null", assay::view(static_cast<float*>(nullptr), {1}));
    CHECK_REFUSED("at most 32 axes", assay::view(&value, std::vector(33, 1)));
}

TEST_CASE("any strides give the elements in row-major order") {
    engine random{1};
    std::vector<float> memory = values_between<float>(random, 600'000, -1, 1);
    for (int i = 0; i < 300; ++i) {
        memory[random() % memory.size()] = quiet_nan<float>;
    }
    for (int round = 0; round < 300; ++round) {
        std::vector<std::int64_t> shape;
        std::vector<std::int64_t> strides;
        std::int64_t size = 1;
        for (std::size_t axis = random() % 5; axis > 0; --axis) {
            const std::int64_t extent = std::array{1, 2, 3, 7, 40, 600, 5000}[random() % 7];
            const std::int64_t stride =
                std::array<std::int64_t, 5>{size, size, size + 1, 2, 0}[random() % 5];
            if (size * extent <= 100'000) {
                const auto place = static_cast<std::ptrdiff_t>(random() % (shape.size() + 1));
                shape.insert(shape.begin() + place, extent);
                strides.insert(strides.begin() + place, random() % 4 == 0 ? -stride : stride);
                size *= extent;
            }
        }
        INFO(shape, " ", strides);
        const auto x = assay::view<const float>(&memory[300'000], shape, strides);
        const std::vector<float> flat = by_coordinates(x);
        const assay::simd exec{.threads = 1 + round % 3};
        REQUIRE(assay::digest(exec, x) == assay::digest(exec, flat));
        REQUIRE(assay::digest(assay::scalar{}, x) == assay::digest(exec, flat));
        REQUIRE(assay::first_nonfinite(exec, x) == assay::first_nonfinite(exec, flat));
        REQUIRE(assay::self_binning_histogram(exec, {.bins = 50}, x) ==
                assay::self_binning_histogram(exec, {.bins = 50}, flat));
    }
}

}  // namespace view_test
