// Other libraries store true as any byte but 0. Each result must be that of the same bools stored
// as 0 and 1.

#include <assay/monitor/value_record.hpp>

#include "tested.hpp"

namespace bools_conformance {

using namespace support;

namespace {

/// Calls `check(exec, x, same)`, where `x` has true bytes of many values and `same` has only 1.
template <class Check>
void for_each_mask(const std::vector<layout>& places, const Check& check) {
    engine random{1};
    std::vector<std::uint8_t> bytes(layout_room);
    xt::xtensor<bool, 1> plain = xt::zeros<bool>({layout_room});
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        const std::array<std::uint8_t, 6> choices{255, 2, 128,
                                                  0,   0, any_value<std::uint8_t>(random)};
        bytes[i] = choices[i < 3 ? i : random() % choices.size()];
        plain(i) = bytes[i] != 0;
    }
    const std::span odd{static_cast<const bool*>(static_cast<const void*>(bytes.data())),
                        bytes.size()};
    for (const tested& exec : each_tested()) {
        const auto memory = sent(exec, bytes);
        const std::span own{static_cast<const bool*>(
                                static_cast<const void*>(assay::detail::memory_of(memory).data())),
                            bytes.size()};
        for (const layout& place : places) {
            check(exec, place.on_tested(own), place.on_host(plain));
            check(reference, place.on_host(odd), place.on_host(plain));
        }
    }
}

void check_same(assay::summary got, const assay::summary& expected) {
    if (expected.count > 0) {
        REQUIRE(std::abs(got.mean - expected.mean) < 1e-12);
        REQUIRE(std::abs(got.stddev - expected.stddev) < 1e-12);
        got.mean = expected.mean;
        got.stddev = expected.stddev;
    }
    REQUIRE(got == expected);
}

}  // namespace

TEST_CASE("any byte but 0 is true in summaries, digests, comparisons and records") {
    for_each_mask(layouts(), [](const auto& exec, const auto& x, const auto& same) {
        check_same(assay::summarize(exec, x), assay::summarize(reference, same));
        REQUIRE(assay::digest(exec, x) == assay::digest(reference, same));
        const assay::value_record record = assay::record_of(exec, {}, x);
        REQUIRE(record.digest == assay::digest(reference, same));
        check_same(record.summary, assay::summarize(reference, same));
        if constexpr (std::same_as<decltype(exec), const assay::scalar&>) {
            REQUIRE(assay::compare(exec, x, same).max_absolute == 0);
        } else {
            REQUIRE(assay::compare(exec, x, sent(exec, same)).max_absolute == 0);
        }
    });
}

TEST_CASE("any byte but 0 is true in histograms") {
    for_each_mask(layouts(), [](const auto& exec, const auto& x, const auto& same) {
        const auto check = [&](auto h) {
            auto expected = h;
            REQUIRE(h.add(exec, x) == expected.add(reference, same));
        };
        check(assay::histogram<bool>{2, 0, 2});
        check(assay::histogram<bool>{300, -0.1, 1.3});
        check(assay::streaming_histogram<bool>{8});
        check(assay::joint_histogram{assay::axis<bool>{2, 0, 2}});
        assay::weighted_histogram sums{{.squares = true}, assay::axis<bool>{2, 0, 2}};
        auto right = sums;
        REQUIRE(sums.add(exec, x, x) == right.add(reference, same, same));
        REQUIRE(assay::self_binning_histogram(exec, {.bins = 4}, x) ==
                assay::self_binning_histogram(reference, {.bins = 4}, same));
    });
}

TEST_CASE("any byte but 0 is true in quantiles") {
    for_each_mask({{1, {1000}, {3}}}, [](const auto& exec, const auto& x, const auto& /*same*/) {
        REQUIRE(assay::quantiles(exec, x, {0.25, 0.5, 1}) == std::vector{false, true, true});
    });
}

TEST_CASE("any byte but 0 is true in each channel") {
    const std::vector<layout> places{{0, {3, 20'000}, {20'000, 1}}, {1, {40, 100}, {1, 40}}};
    for_each_mask(places, [](const auto& exec, const auto& x, const auto& same) {
        const auto got = assay::summarize_per_channel(exec, x, 0);
        const auto expected = assay::summarize_per_channel(reference, same, 0);
        for (std::size_t channel = 0; channel < expected.size(); ++channel) {
            check_same(got.at(channel), expected[channel]);
        }
        const assay::streaming_histogram<bool> empty{8};
        auto streams = assay::histogram_per_channel(exec, empty, x, 0);
        auto right = assay::histogram_per_channel(reference, empty, same, 0);
        assay::add_per_channel(exec, streams, x, 0);
        assay::add_per_channel(reference, right, same, 0);
        REQUIRE((streams == right));
    });
}

}  // namespace bools_conformance
