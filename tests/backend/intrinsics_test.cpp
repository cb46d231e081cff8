// Checks each basic vector operation against a scalar loop, on random bits and edge values. Where
// an operation has a portable form, that is checked against the same loop.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <limits>
#include <memory>
#include <random>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

// GCC 12 warns about its own AVX-512 intrinsics. backend/simd.hpp silences it in the same way.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif
#include <assay/backend/simd/vector/channel_tiles.hpp>
#include <assay/backend/simd/vector/intrinsics.hpp>
#include <assay/backend/simd/vector/lanes.hpp>
#include <assay/backend/simd/vector/portable.hpp>
#pragma GCC diagnostic pop

namespace intrinsics_test {

namespace detail = assay::detail;
namespace portable = assay::detail::portable;
using detail::batch;
using detail::batch_pair;
using detail::lane_count;
using detail::lanes;
using detail::wide_words;
using detail::words;
using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::size_t;
using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

namespace {

constexpr int rounds = 300;
constexpr size_t wide_count = lane_count / 2;

template <class V>
using bits_type =
    std::conditional_t<sizeof(V) == 8, uint64_t,
                       std::conditional_t<sizeof(V) == 4, uint32_t,
                                          std::conditional_t<sizeof(V) == 2, uint16_t, uint8_t>>>;

/// The array whose element `i` is `element(i)`.
template <class V, size_t size, class F>
std::array<V, size> array_of(F element) {
    std::array<V, size> values{};
    for (size_t i = 0; i < size; ++i) {
        values[i] = static_cast<V>(element(i));  // NOLINT(*-signed-char-misuse): numbers, not text
    }
    return values;
}

/// Seeded test inputs. Half are random bits, and half are edge values.
class inputs {
public:
    size_t below(size_t end) { return random_() % end; }

    template <class V, size_t size = batch<V>::size>
    std::array<V, size> next() {
        return array_of<V, size>([this](size_t) {
            return std::bit_cast<V>(
                static_cast<bits_type<V>>(below(2) == 0 ? random_() : edge_bits<V>()));
        });
    }

    /// Operands to compare with `a`. In each lane they are equal to it, differ from it in one bit,
    /// or are unrelated.
    template <class V, size_t size>
    std::array<V, size> near(const std::array<V, size>& a) {
        const auto others = next<V, size>();
        return array_of<V, size>([&](size_t i) {
            const size_t kind = below(3);
            const bits_type<V> flip = bits_type<V>{kind == 1} << below(8 * sizeof(V));
            return kind == 2 ? others[i]
                             : std::bit_cast<V>(std::bit_cast<bits_type<V>>(a[i]) ^ flip);
        });
    }

private:
    /// Zero, a power of two or an infinity, give or take 1 in the last place, with either sign.
    /// That includes each type's limits, NaNs, subnormals, and the carries between halves of a
    /// lane.
    template <class V>
    uint64_t edge_bits() {
        constexpr size_t width = 8 * sizeof(V);
        constexpr uint64_t sign = uint64_t{1} << (width - 1);
        constexpr uint64_t infinity = width == 64 ? 0x7ff0000000000000 : 0x7f800000;
        const std::array<uint64_t, 4> centres{0, infinity, uint64_t{1} << (width / 2),
                                              uint64_t{1} << below(width)};
        const uint64_t centre = centres[below(4)];
        const uint64_t bits = centre + below(3) - 1;
        return below(2) == 0 ? bits : bits ^ sign;
    }

    std::mt19937_64 random_{1};
};

/// Copies bytes, so that making and reading vectors does not depend on the code under test.
template <class To, class From>
To copy_as(const From& from) {
    static_assert(sizeof(To) == sizeof(From));
    To to{};
    std::memcpy(static_cast<void*>(&to), &from, sizeof to);
    return to;
}

template <class V>
batch<V> batch_of(const std::array<V, batch<V>::size>& values) {
    return copy_as<batch<V>>(values);
}

template <class V>
lanes<V> lanes_of(const std::array<V, lane_count>& values) {
    return copy_as<lanes<V>>(values);
}

template <class A, class B>
bool same_bits(const A& a, const B& b) {
    using bytes = std::array<uint8_t, sizeof(A)>;
    return copy_as<bytes>(a) == copy_as<bytes>(b);
}

/// Like `same_bits`, but any two NaNs match, since a conversion may change a NaN's payload.
template <class Vector, class V, size_t size>
bool same_values(const Vector& x, const std::array<V, size>& expected) {
    return std::ranges::equal(copy_as<std::array<V, size>>(x), expected, [](V a, V b) {
        return same_bits(a, b) || (std::isnan(a) && std::isnan(b));
    });
}

/// 1 in the lanes where the mask is set, and 0 elsewhere.
words ones_where(const detail::word_mask& mask) { return detail::choose(mask, words(1), words(0)); }

/// The value of a float16, from the definition of the format.
float float16_value(uint32_t bits) {
    const auto field = static_cast<int>(bits >> 10 & 31);
    const auto fraction = static_cast<float>(bits & 1023);
    float magnitude = std::ldexp(field == 0 ? fraction : 1024 + fraction, std::max(field, 1) - 25);
    if (field == 31) {
        magnitude = fraction == 0 ? std::numeric_limits<float>::infinity()
                                  : std::numeric_limits<float>::quiet_NaN();
    }
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

/// The bits of the greatest float16 at or below `x`, by a binary search of the magnitudes.
uint32_t float16_at_or_below(float x) {
    uint32_t bits = 0;
    for (uint32_t step = 0x4000; step > 0; step /= 2) {
        bits += float16_value(bits + step) <= std::abs(x) ? step : 0;
    }
    if (!std::signbit(x)) {
        return bits;
    }
    return 0x8000 + bits + (float16_value(bits) < -x ? 1 : 0);
}

void check_float16_rounding(const std::array<float, lane_count>& x) {
    const auto expected =
        array_of<uint32_t, lane_count>([&](size_t i) { return float16_at_or_below(x[i]); });
    REQUIRE(same_bits(portable::floats_to_float16(batch_of(x)), expected));

    std::array<uint16_t, lane_count + 2> stored{};
    stored.fill(0xabcd);
    detail::store_float16(&stored[1], batch_of(x));
    REQUIRE(same_bits(stored, array_of<uint16_t, lane_count + 2>([&](size_t i) {
                          return i == 0 || i > lane_count ? 0xabcd : expected[i - 1];
                      })));
}

}  // namespace

TEST_CASE_TEMPLATE("load_extended extends each value", T, int8_t, uint8_t, int16_t, uint16_t) {
    inputs random;
    for (int round = 0; round < rounds; ++round) {
        // The load is unaligned and ends with the array, so a sanitizer sees any overrun.
        const auto x = random.next<T, lane_count + 1>();
        const auto expected = array_of<int32_t, lane_count>([&](size_t i) { return x[i + 1]; });
        REQUIRE(same_bits(detail::load_extended<T>(&x[1]), expected));
        REQUIRE(same_bits(portable::load_extended<T>(&x[1]), expected));
    }
}

TEST_CASE("top_halves packs the high 16 bits of each lane") {
    inputs random;
    for (int round = 0; round < rounds; ++round) {
        const auto x = random.next<int32_t, 2 * lane_count>();
        const auto expected =
            array_of<uint16_t, 2 * lane_count>([&](size_t i) { return x[i] >> 16; });
        REQUIRE(same_bits(detail::top_halves(copy_as<batch_pair<int32_t>>(x)), expected));
        REQUIRE(same_bits(portable::top_halves(copy_as<batch_pair<int32_t>>(x)), expected));
    }
}

TEST_CASE("every float16 converts to its float") {
    for (size_t first = 0; first < 65536; first += lane_count) {
        const auto x = array_of<uint16_t, lane_count>([&](size_t i) { return first + i; });
        const auto extended = array_of<int32_t, lane_count>([&](size_t i) { return x[i]; });
        const auto expected =
            array_of<float, lane_count>([&](size_t i) { return float16_value(x[i]); });
        REQUIRE(same_values(detail::load_float16(x.data()), expected));
        REQUIRE(same_values(portable::float16_to_floats(batch_of(extended)), expected));
    }
}

TEST_CASE("every 16-bit float is loaded as its double") {
    for (size_t first = 0; first < 65536; first += lane_count) {
        const auto x = array_of<uint16_t, lane_count>([&](size_t i) { return first + i; });
        REQUIRE(same_values(
            detail::load_widened_float16(x.data()),
            array_of<double, lane_count>([&](size_t i) { return float16_value(x[i]); })));
        REQUIRE(same_values(detail::load_widened_bfloat16(x.data()),
                            array_of<double, lane_count>([&](size_t i) {
                                return std::bit_cast<float>(uint32_t{x[i]} << 16);
                            })));
    }
}

TEST_CASE("paired_products adds the two products in each word") {
    inputs random;
    for (int round = 0; round < rounds; ++round) {
        const auto a = random.next<int16_t>();
        const auto b = round % 4 == 0 ? a : random.next<int16_t>();
        const auto expected = array_of<uint32_t, lane_count>([&](size_t i) {
            return int64_t{a[2 * i]} * b[2 * i] + int64_t{a[2 * i + 1]} * b[2 * i + 1];
        });
        REQUIRE(same_bits(detail::paired_products(batch_of(a), batch_of(b)), expected));
        REQUIRE(same_bits(portable::paired_products(batch_of(a), batch_of(b)), expected));
    }
}

TEST_CASE("maximum_magnitude ignores both signs") {
    inputs random;
    for (int round = 0; round < rounds; ++round) {
        const auto a = random.next<double>();
        const auto b = random.near(a);
        const auto found = detail::to_array(detail::maximum_magnitude(batch_of(a), batch_of(b)));
        for (size_t i = 0; i < found.size(); ++i) {
            REQUIRE((std::isunordered(a[i], b[i]) ||
                     found[i] == std::max(std::abs(a[i]), std::abs(b[i]))));
        }
    }
}

TEST_CASE("floats round down to float16") {
    constexpr float most = 65504;
    for (const float direction : {-most, 0.0F, most}) {
        for (size_t first = 0; first < 65536; first += lane_count) {
            // These are all finite float16s, or for each one the next float in this direction.
            check_float16_rounding(array_of<float, lane_count>([&](size_t i) {
                const float x = float16_value(static_cast<uint32_t>(first + i));
                const float finite = std::isfinite(x) ? x : 0;
                return direction == 0 ? finite : std::nextafter(finite, direction);
            }));
        }
    }
    inputs random;
    for (int round = 0; round < rounds; ++round) {
        const auto x = random.next<float>();
        check_float16_rounding(array_of<float, lane_count>(
            [&](size_t i) { return std::isnan(x[i]) ? 0 : std::clamp(x[i], -most, most); }));
    }
}

TEST_CASE("floats round to the nearest float16, with ties to even") {
    // For each pair of neighbouring float16s, these are the float halfway and those beside it.
    for (const int side : {-1, 0, 1}) {
        for (uint32_t first = 0; first < 0x7bff; first += lane_count) {
            const auto lower = [&](size_t i) {
                return std::min(first + static_cast<uint32_t>(i), 0x7bfeU) +
                       (first % 3 == 0 ? 0x8000 : 0);
            };
            const auto x = array_of<float, lane_count>([&](size_t i) {
                const float halfway = (float16_value(lower(i)) + float16_value(lower(i) + 1)) / 2;
                return side == 0 ? halfway : std::nextafter(halfway, side < 0 ? 0 : 2 * halfway);
            });
            const auto expected = [&](size_t i) {
                return lower(i) + (side == 0 ? lower(i) % 2 : side > 0);
            };
            REQUIRE(same_bits(portable::floats_to_nearest_float16(batch_of(x)),
                              array_of<uint32_t, lane_count>(expected)));
            std::array<uint16_t, lane_count> stored{};
            detail::store_nearest_float16(stored.data(), batch_of(x));
            REQUIRE(same_bits(stored, array_of<uint16_t, lane_count>(expected)));
        }
    }
}

TEST_CASE_TEMPLATE("widen converts each lane to a double", V, float, int32_t) {
    inputs random;
    for (int round = 0; round < rounds; ++round) {
        const auto x = random.next<V>();
        const auto expected = array_of<double, lane_count>([&](size_t i) { return x[i]; });
        REQUIRE(same_values(detail::widen(batch_of(x)), expected));
        REQUIRE(same_values(portable::widen(batch_of(x)), expected));
        if constexpr (std::same_as<V, float>) {
            REQUIRE(same_values(detail::load_widened(x.data()), expected));
        }
    }
}

TEST_CASE_TEMPLATE("high_words and low_words split each lane", V, double, int64_t, uint64_t) {
    inputs random;
    for (int round = 0; round < rounds; ++round) {
        const auto x = random.next<V, lane_count>();
        const auto bits = copy_as<std::array<uint64_t, lane_count>>(x);
        const auto high = array_of<uint32_t, lane_count>([&](size_t i) { return bits[i] >> 32; });
        const auto low = array_of<uint32_t, lane_count>([&](size_t i) { return bits[i]; });
        REQUIRE(same_bits(detail::high_words(lanes_of(x)), high));
        REQUIRE(same_bits(portable::high_words(lanes_of(x)), high));
        REQUIRE(same_bits(detail::low_words(lanes_of(x)), low));
        REQUIRE(same_bits(portable::low_words(lanes_of(x)), low));
    }
}

TEST_CASE_TEMPLATE("less compares each lane", V, float, double, int32_t, int64_t) {
    inputs random;
    for (int round = 0; round < rounds; ++round) {
        const auto a = random.next<V, lane_count>();
        const auto b = random.near(a);
        const auto expected = array_of<int32_t, lane_count>([&](size_t i) { return a[i] < b[i]; });
        REQUIRE(same_bits(ones_where(detail::less(lanes_of(a), lanes_of(b))), expected));
        if constexpr (sizeof(V) == 8) {
            REQUIRE(same_bits(ones_where(portable::less(lanes_of(a), lanes_of(b))), expected));
        }
    }
}

TEST_CASE_TEMPLATE("gather reads each lane's entry", V, float, double, int32_t, int64_t) {
    inputs random;
    for (int round = 0; round < rounds; ++round) {
        const auto table = random.next<V, 37>();
        const auto at = array_of<size_t, lane_count>([&](size_t) { return random.below(37); });
        const words index =
            batch_of(array_of<int32_t, lane_count>([&](size_t i) { return at[i]; }));
        const auto expected = array_of<V, lane_count>([&](size_t i) { return table[at[i]]; });
        REQUIRE(same_bits(detail::gather(table.data(), index), expected));
        REQUIRE(same_bits(portable::gather(table.data(), index), expected));
    }
}

TEST_CASE("the arithmetic on 64-bit lanes that sampling uses is exact") {
    inputs random;
    for (int round = 0; round < rounds; ++round) {
        const auto a = random.next<uint64_t>();
        const auto b = random.next<uint64_t>();
        const auto products = array_of<uint64_t, wide_count>(
            [&](size_t i) { return (a[i] & 0xffffffff) * (b[i] & 0xffffffff); });
        REQUIRE(same_bits(detail::multiply_low_halves(batch_of(a), batch_of(b)), products));
        REQUIRE(same_bits(portable::multiply_low_halves(batch_of(a), batch_of(b)), products));

        const auto swapped =
            array_of<uint64_t, wide_count>([&](size_t i) { return std::rotl(a[i], 32); });
        REQUIRE(same_bits(detail::swap_halves(batch_of(a)), swapped));
        REQUIRE(same_bits(portable::swap_halves(batch_of(a)), swapped));

        const auto tops = array_of<double, wide_count>([&](size_t i) { return a[i] >> 11; });
        REQUIRE(same_bits(detail::top_53_bits(batch_of(a)), tops));
        REQUIRE(same_bits(portable::top_53_bits(batch_of(a)), tops));

        REQUIRE(same_bits(detail::computed_first(batch_of(a)), a));
    }
}

TEST_CASE("interleaving takes the even lanes first, which is where for_interleaving puts them") {
    const auto order = array_of<size_t, wide_count>(
        [](size_t i) { return 2 * i < wide_count ? 2 * i : 2 * i - wide_count + 1; });
    CHECK(same_bits(array_of<size_t, wide_count>(portable::interleaved_lane), order));

    inputs random;
    for (int round = 0; round < rounds; ++round) {
        const auto x = random.next<uint64_t, 4 * wide_count>();
        const auto vectors = copy_as<std::array<wide_words, 4>>(x);
        const auto interleaved = array_of<uint32_t, 4 * wide_count>(
            [&](size_t i) { return x[i % 4 * wide_count + order[i / 4]]; });
        REQUIRE(same_bits(detail::interleave_low_words(vectors), interleaved));
        REQUIRE(same_bits(portable::interleave_low_words(vectors), interleaved));

        std::array<uint64_t, wide_count> moved{};
        for (size_t i = 0; i < wide_count; ++i) {
            moved[order[i]] = x[i];
        }
        REQUIRE(same_bits(detail::for_interleaving(vectors[0]), moved));
        REQUIRE(same_bits(portable::for_interleaving(vectors[0]), moved));
    }
}

TEST_CASE_TEMPLATE("choose selects each lane", V, float, double, int32_t, uint32_t, int64_t,
                   uint64_t) {
    constexpr size_t size = batch<V>::size;
    inputs random;
    for (int round = 0; round < rounds; ++round) {
        const auto yes = random.next<V>();
        const auto no = random.next<V>();
        const auto flags = array_of<V, size>([&](size_t) { return random.below(2); });
        REQUIRE(same_bits(
            detail::choose<V>(batch_of(flags) == batch<V>(V{1}), batch_of(yes), batch_of(no)),
            array_of<V, size>([&](size_t i) { return flags[i] == 1 ? yes[i] : no[i]; })));
    }
}

TEST_CASE_TEMPLATE("count_where and store_where take the lanes of a mask", V, int32_t, int64_t) {
    constexpr size_t size = batch<V>::size;
    inputs random;
    for (int round = 0; round < rounds; ++round) {
        const auto a = random.next<V>();
        const auto b = random.near(a);
        const auto mask = detail::at_most(batch_of(a), batch_of(b));
        batch<V> counts(7);
        detail::count_where(mask, counts);
        REQUIRE(same_bits(counts, array_of<V, size>([&](size_t i) { return 7 + (a[i] <= b[i]); })));

        std::vector<V> expected;
        std::ranges::copy_if(a, std::back_inserter(expected), [&](const V& lane) {
            return lane <= *(b.data() + (&lane - a.data()));
        });
        std::vector<V> stored(size);
        stored.resize(detail::store_where(mask, batch_of(a), stored.data()));
        REQUIRE(stored == expected);
    }
}

TEST_CASE_TEMPLATE("wrapping_sum adds to each lane", V, int32_t, int64_t) {
    constexpr size_t size = batch<V>::size;
    using bits = bits_type<V>;
    inputs random;
    for (int round = 0; round < rounds; ++round) {
        const auto a = random.next<V>();
        const auto b = random.near(a);
        REQUIRE(same_bits(detail::wrapping_sum(batch_of(a), batch_of(b)),
                          array_of<bits, size>([&](size_t i) {
                              return static_cast<bits>(a[i]) + static_cast<bits>(b[i]);
                          })));
    }
}

TEST_CASE("step_back and step_forward change the lanes of a mask by one") {
    constexpr size_t size = batch<int32_t>::size;
    inputs random;
    for (int round = 0; round < rounds; ++round) {
        const auto a = random.next<int32_t>();
        const auto b = random.near(a);
        const auto mask = detail::less(batch_of(a), batch_of(b));
        const auto stepped = [&](uint32_t step) {
            return array_of<uint32_t, size>(
                [&](size_t i) { return static_cast<uint32_t>(a[i]) + (a[i] < b[i] ? step : 0); });
        };
        REQUIRE(same_bits(detail::step_forward(mask, batch_of(a)), stepped(1)));
        REQUIRE(same_bits(detail::step_back(mask, batch_of(a)), stepped(~0U)));
    }
}

TEST_CASE_TEMPLATE("moving values into and out of vectors keeps their bits", V, float, double,
                   int32_t, uint32_t, int64_t, uint64_t) {
    inputs random;
    for (int round = 0; round < rounds; ++round) {
        const auto x = random.next<V>();
        REQUIRE(same_bits(detail::to_array(batch_of(x)), x));
        REQUIRE(same_bits(detail::in_register(batch_of(x)), x));
        REQUIRE(same_bits(detail::as<uint16_t>(batch_of(x)), x));
        REQUIRE(same_bits(detail::as<double>(batch_of(x)), x));
        REQUIRE(
            same_bits(detail::splat(x[0]), array_of<V, lane_count>([&](size_t) { return x[0]; })));

        auto memory = random.next<uint8_t, 2 * sizeof x>();
        auto expected = memory;
        const size_t offset = random.below(sizeof x + 1);
        std::memcpy(&expected[offset], x.data(), sizeof x);
        detail::store_anywhere(&memory[offset], batch_of(x));
        REQUIRE(same_bits(memory, expected));
        REQUIRE(same_bits(detail::load<V>(&expected[offset]), x));

        const auto all = random.next<V, lane_count>();
        REQUIRE(same_bits(portable::generate<V>([&](size_t i) { return all[i]; }), all));
        REQUIRE(
            same_bits(detail::each(lanes_of(all),
                                   [](const batch<V>& v) { return ~detail::as<bits_type<V>>(v); }),
                      array_of<bits_type<V>, lane_count>(
                          [&](size_t i) { return ~std::bit_cast<bits_type<V>>(all[i]); })));
    }
}

TEST_CASE_TEMPLATE("reductions take every lane once", V, float, double, int32_t, uint32_t, int64_t,
                   uint64_t) {
    constexpr size_t size = batch<V>::size;
    inputs random;
    for (int round = 0; round < rounds; ++round) {
        auto x = random.next<V>();
        std::ranges::replace_if(x, [](V value) { return std::isnan(value); }, V{1});
        REQUIRE(detail::fold_lanes(batch_of(x), [](auto a, auto b) { return b < a ? b : a; }) ==
                std::ranges::min(x));
        REQUIRE(detail::fold_lanes(batch_of(x), [](auto a, auto b) { return a < b ? b : a; }) ==
                std::ranges::max(x));

        // Unsigned sums may wrap. Other terms are kept small, so that any order of adding is exact.
        const auto small = random.next<int16_t, size>();
        const auto terms = array_of<V, size>(
            [&](size_t i) { return std::is_unsigned_v<V> ? x[i] : static_cast<V>(small[i]); });
        V sum = 0;
        for (const V term : terms) {
            sum += term;
        }
        REQUIRE(detail::sum_of_lanes(batch_of(terms)) == sum);
    }
}

TEST_CASE("progression steps evenly, modulo 2^32") {
    inputs random;
    for (int round = 0; round < rounds; ++round) {
        const auto x = random.next<uint32_t, 2>();
        REQUIRE(
            same_bits(detail::progression(x[0], x[1]),
                      array_of<uint32_t, lane_count>([&](size_t i) { return x[0] + i * x[1]; })));
    }
}

TEST_CASE("for_each_group visits every element, and pads the last group") {
    const auto x = inputs{}.next<int32_t, 25>();
    for (size_t size = 0; size <= x.size(); ++size) {
        const std::span<const int32_t> run = std::span{x}.last(size);
        std::vector<int32_t> expected(run.begin(), run.end());
        expected.resize((size + 7) / 8 * 8, 42);
        std::vector<int32_t> seen;
        const auto visit = [&](const int32_t* group) {
            for (const int32_t value : std::span{group, 8}) {
                seen.push_back(value);
            }
        };
        detail::for_each_group<8>(run, 42, visit);
        CHECK((seen == expected));
        seen.clear();
        detail::for_each_group<8, true>(run, 42, visit);
        CHECK((seen == expected));
    }
}

TEST_CASE_TEMPLATE("zip interleaves rows, and transpose_square moves rows to columns", T, uint8_t,
                   uint16_t, uint32_t, uint64_t) {
    using row = detail::square_row<sizeof(T), 16>;
    constexpr size_t side = 16 / sizeof(T);
    constexpr size_t pitch = side + 3;
    inputs random;
    for (int round = 0; round < 30; ++round) {
        const auto from = random.next<T, 300>();
        const auto both = random.next<T, 2 * side>();
        const auto rows = copy_as<std::array<row, 2>>(both);
        const std::make_index_sequence<side> all{};
        const std::array zipped{rows[0].template zip<0>(rows[1], all),
                                rows[0].template zip<1>(rows[1], all)};
        REQUIRE(same_bits(
            zipped, array_of<T, 2 * side>([&](size_t i) { return both[i % 2 * side + i / 2]; })));

        const auto offsets =
            array_of<int64_t, side>([&](size_t) { return random.below(from.size() - side + 1); });
        auto to = random.next<T, side * pitch>();
        auto expected = to;
        for (size_t i = 0; i < side; ++i) {
            for (size_t j = 0; j < side; ++j) {
                expected[j * pitch + i] = from[static_cast<size_t>(offsets[i]) + j];
            }
        }
        detail::transpose_square<16>(from.data(), offsets.data(), to.data(), pitch);
        REQUIRE(same_bits(to, expected));
    }
}

TEST_CASE_TEMPLATE("square roots are exactly rounded", V, float, double) {
    inputs random;
    for (int round = 0; round < rounds; ++round) {
        const auto x = random.next<V>();
        const auto roots = array_of<V, batch<V>::size>([&](size_t i) { return std::sqrt(x[i]); });
        REQUIRE(same_values(detail::square_root(batch_of(x)), roots));
        REQUIRE(same_values(portable::square_root(batch_of(x)), roots));
    }
}

TEST_CASE_TEMPLATE("zero_unless keeps only the lanes of its mask", V, float, double) {
    const auto x = array_of<V, batch<V>::size>([](size_t i) { return static_cast<V>(i % 3) - 1; });
    const auto kept = array_of<V, batch<V>::size>([&](size_t i) { return std::min(x[i], V{0}); });
    CHECK(same_values(detail::zero_unless(batch_of(x) < batch<V>(V{0}), batch_of(x)), kept));
}

TEST_CASE("four_sums adds each lane of each register once") {
    constexpr size_t size = batch<double>::size;
    const auto powers =
        batch_of(array_of<double, size>([](size_t i) { return static_cast<double>(1U << i); }));
    const auto sums =
        detail::four_sums(std::array{powers, powers * 2.0, powers * 3.0, powers * 4.0});
    for (size_t i = 0; i < 4; ++i) {
        CHECK(detail::to_array(sums[i / size])[i % size] ==
              static_cast<double>((i + 1) * ((1U << size) - 1)));
    }
}

TEST_CASE_TEMPLATE("a channel tile yields each channel's elements in order", T, uint8_t, uint16_t,
                   uint32_t, uint64_t) {
    // Both the channels and the rows fill whole tiles, then a whole square, and leave some over.
    constexpr size_t count = 336 / sizeof(T) + 2;
    constexpr size_t rows = detail::tuning::tile_rows + 19;
    const auto tile = std::make_unique<detail::channel_tile<T>>();
    inputs random;
    for (const size_t stride : {size_t{1}, size_t{2}}) {
        const size_t row_stride = count * stride + 1;
        std::vector<T> memory(rows * row_stride);
        std::ranges::generate(memory, [&] { return random.next<T, 1>()[0]; });
        const detail::channels<T> x{{memory.data(), std::array{rows}, std::array{row_stride}},
                                    count,
                                    static_cast<int64_t>(stride)};

        std::vector<std::vector<T>> seen(count);
        tile->for_each_run(x, {1, count}, [&](size_t channel, std::span<const T> run) {
            seen[channel].insert(seen[channel].end(), run.begin(), run.end());
        });
        std::vector<std::vector<T>> expected(count);
        for (size_t channel = 1; channel < count; ++channel) {
            for (size_t i = 0; i < rows; ++i) {
                expected[channel].push_back(memory[i * row_stride + channel * stride]);
            }
        }
        CHECK((seen == expected));
    }
}

}  // namespace intrinsics_test
