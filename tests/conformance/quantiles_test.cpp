#include <cstring>
#include <numeric>

#include "../support/quantile_oracle.hpp"
#include "tested.hpp"

namespace quantiles_conformance {

using namespace support;

namespace {

/// Any bit patterns, and so NaNs of both signs, infinities and subnormals.
template <class T>
std::vector<T> any_patterns(std::size_t size) {
    engine random{1};
    const counts words = any_values<std::uint64_t>(random, size);
    std::vector<T> values(size);
    std::memcpy(static_cast<void*>(values.data()), words.data(), size * sizeof(T));
    return values;
}

template <class T>
void check_against_sorting(const std::vector<T>& values, bool abs = false) {
    const quantile_oracle<T> oracle{values, abs};
    for (const tested& exec : each_tested()) {
        const auto x = sent(exec, values);
        for (const doubles& q : {doubles{0.5}, spread_shares(5), spread_shares(100)}) {
            REQUIRE(bits_of_each(assay::quantiles(exec, x, q, {.abs = abs})) == oracle.at(q));
        }
    }
}

}  // namespace

TEST_CASE_TEMPLATE("quantiles are those of the sorted values", T, float, double, assay::float16,
                   assay::bfloat16, assay::float8_e4m3, assay::float8_e5m2, std::int8_t,
                   std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                   std::int64_t, std::uint64_t) {
    std::vector<T> values = any_patterns<T>(sizeof(T) < 4 ? 3001 : 33'001);
    values[1] = std::numeric_limits<T>::lowest();
    values[2] = std::numeric_limits<T>::max();
    check_against_sorting(values);
    check_against_sorting(values, true);
}

TEST_CASE("quantiles of every layout") {
    const std::vector<float> values = any_patterns<float>(layout_room);
    const doubles q = spread_shares(3);
    std::vector<layout> places = layouts();
    places.push_back({5, {300, 2}, {0, 1}});
    places.push_back({0, {350, 99}, {200, 2}});
    for (const tested& exec : each_tested()) {
        const auto memory = sent(exec, values);
        for (const layout& place : places) {
            const auto x = place.on_tested(memory);
            const auto same = place.on_host(values);
            const quantile_oracle oracle{to_vector(assay::detail::owned(same)), false};
            if (oracle.empty()) {
                CHECK_REFUSED("x holds no values", assay::quantiles(exec, x, q));
            } else {
                REQUIRE(bits_of_each(assay::quantiles(exec, x, q)) == oracle.at(q));
                REQUIRE(bits_of_each(assay::quantiles(reference, same, q)) == oracle.at(q));
            }
        }
    }
}

TEST_CASE("quantiles of special values") {
    constexpr float tiny = std::numeric_limits<float>::denorm_min();
    constexpr std::int32_t least = std::numeric_limits<std::int32_t>::min();
    const std::vector<float> floats{tiny, 0.0F, inf<float>, -quiet_nan<float>, -0.0F, -inf<float>};
    for (const tested& exec : each_tested()) {
        CHECK(bits_of_each(assay::quantiles(exec, sent(exec, floats), {0, 0.4, 0.6, 0.8, 1})) ==
              bits_of_each(std::vector{-inf<float>, -0.0F, 0.0F, tiny, inf<float>}));
        CHECK(assay::quantiles(exec, sent(exec, std::vector{least, -3, least + 1}), {0, 0.5, 1},
                               {.abs = true}) == std::vector{3, greatest<std::int32_t>, least});
        CHECK(assay::quantiles(exec, sent(exec, xt::xtensor<bool, 1>{true, false, true, false}),
                               {0.5, 0.51}) == std::vector{false, true});
    }
}

TEST_CASE("quantiles have the ranks of a histogram's, and refuse what it refuses") {
    std::vector<std::int32_t> ranks(100);
    std::iota(ranks.begin(), ranks.end(), 1);
    for (const tested& exec : each_tested()) {
        const auto x = sent(exec, ranks);
        CHECK(assay::quantiles(exec, x, {0.55, 0, 0.551, 0.07, 1, 0.55}) ==
              std::vector{55, 1, 56, 7, 100, 55});
        CHECK(assay::quantiles(exec, x, {}).empty());
        CHECK_REFUSED("q[1] is 1.5, but must lie in [0, 1]", assay::quantiles(exec, x, {0, 1.5}));
        CHECK_REFUSED("q[0] is -0.1", assay::quantiles(exec, x, {-0.1}));
        CHECK_REFUSED("must lie in [0, 1]", assay::quantiles(exec, x, {quiet_nan<double>}));
        CHECK_REFUSED("q has 1048577 entries", assay::quantiles(exec, x, doubles((1 << 20) + 1)));
        CHECK_REFUSED(
            "x holds no values but NaN",
            assay::quantiles(exec, sent(exec, std::vector(40'000, quiet_nan<float>)), {0.5}));
    }
}

}  // namespace quantiles_conformance
