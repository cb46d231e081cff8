// `compare` for several pairs of types, and `judge` for several kinds of rows, beside a plain read
// of both tensors.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "backend.hpp"
#include "measure.hpp"
#include "plain_read.hpp"

namespace comparison_bench {
namespace {

template <class T>
std::vector<T> values_near_100(std::uint64_t seed) {
    const auto x = assay::uniform<float>(bench::one_thread, {bench::large},
                                         {.low = 90, .high = 110, .seed = seed});
    std::vector<T> values(x.size());
    std::transform(x.begin(), x.end(), values.begin(),
                   [](float value) { return static_cast<T>(value); });
    return values;
}

template <bool prefetch, class T>
auto read_all(const std::vector<T>& x) {
    return bench::plain_read<prefetch>(std::span{
        static_cast<const float*>(static_cast<const void*>(x.data())), x.size() * sizeof(T) / 4});
}

template <class Expected, class Got>
void measure_pair() {
    const auto measure = [](const char* contender, auto work) {
        bench::measure("comparison/" + assay::detail::type_name<Expected>() + " and " +
                           assay::detail::type_name<Got>() + "/" + contender,
                       bench::large, [=] {
                           return [work, a = values_near_100<Expected>(1),
                                   b = values_near_100<Got>(2)] { return work(a, b); };
                       });
    };
    measure("read", [](const auto& a, const auto& b) {
        return std::pair{read_all<false>(a), read_all<false>(b)};
    });
    measure("read_prefetched", [](const auto& a, const auto& b) {
        return std::pair{read_all<true>(a), read_all<true>(b)};
    });
    measure("compare",
            [](const auto& a, const auto& b) { return assay::compare(bench::one_thread, a, b); });
}

/// What the rows hold besides normal values. A mask covers the upper triangle.
enum class rows_with : std::uint8_t { nothing, large_values, same_mask, infinite_mask };

/// Returns rows of `length` values, and a copy that differs by rounding.
template <class Got>
std::pair<std::vector<float>, std::vector<Got>> rounded_rows(std::size_t length, rows_with extra) {
    const std::size_t rows = bench::large / length;
    std::vector<float> expected(rows * length);
    assay::fill_normal(bench::one_thread, expected, {.seed = 1});
    const auto places = assay::uniform<double>(bench::one_thread, {3 * rows}, {.seed = 2});
    for (std::size_t i = 0; i < places.size() && extra == rows_with::large_values; ++i) {
        expected[i / 3 * length +
                 static_cast<std::size_t>(places[i] * static_cast<double>(length))] *= 500;
    }
    std::vector<Got> got(expected.size());
    std::ranges::transform(expected, got.begin(),
                           [](float x) { return static_cast<Got>(x * (1 + 0x1p-23F)); });
    const float mask =
        extra == rows_with::same_mask ? -1e9F : -std::numeric_limits<float>::infinity();
    for (std::size_t row = 0; row < rows && extra >= rows_with::same_mask; ++row) {
        const std::size_t kept = row % length * length / std::min(rows, length) + 1;
        std::fill_n(expected.data() + row * length + kept, length - kept, -1e9F);
        std::fill_n(got.data() + row * length + kept, length - kept, static_cast<Got>(mask));
    }
    return {std::move(expected), std::move(got)};
}

template <class Got>
void measure_rows(const std::string& data, std::size_t length, rows_with extra) {
    const auto measure = [&](const char* contender, auto work) {
        bench::measure(
            "comparison/rows of " + std::to_string(length) + ", " + data + "/" + contender,
            bench::large / length * length, [=] {
                return [work, x = rounded_rows<Got>(length, extra)] {
                    return work(x.first, x.second);
                };
            });
    };
    measure("read", [](const auto& a, const auto& b) {
        return std::pair{read_all<false>(a), read_all<false>(b)};
    });
    measure("read_prefetched", [](const auto& a, const auto& b) {
        return std::pair{read_all<true>(a), read_all<true>(b)};
    });
    measure("judge", [length](const auto& a, const auto& b) {
        const assay::extents shape{a.size() / length, length};
        return assay::judge(bench::one_thread, assay::view(a.data(), shape),
                            assay::view(b.data(), shape));
    });
}

const bool registered = [] {
    measure_pair<float, float>();
    measure_pair<double, float>();
    measure_pair<double, double>();
    measure_pair<float, assay::bfloat16>();
    measure_pair<float, assay::float16>();
    measure_pair<assay::bfloat16, assay::bfloat16>();
    measure_pair<assay::float16, assay::float16>();
    measure_pair<float, std::int8_t>();
    measure_pair<std::int32_t, std::int32_t>();
    measure_pair<std::int64_t, std::int64_t>();
    measure_pair<std::uint8_t, std::uint8_t>();
    measure_pair<std::int8_t, std::int8_t>();
    for (const std::size_t length : {64U, 768U, 50'000U}) {
        measure_rows<float>("normal", length, rows_with::nothing);
        measure_rows<float>("3 large values in each", length, rows_with::large_values);
        measure_rows<float>("masked alike", length, rows_with::same_mask);
        measure_rows<float>("masked with -1e9 and -inf", length, rows_with::infinite_mask);
    }
    measure_rows<float>("normal", 16, rows_with::nothing);
    measure_rows<assay::bfloat16>("float32 and bfloat16", 768, rows_with::nothing);
    measure_rows<assay::float16>("float32 and float16", 768, rows_with::nothing);
    return true;
}();

}  // namespace
}  // namespace comparison_bench
