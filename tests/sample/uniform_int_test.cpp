#include "../support/common.hpp"

namespace uniform_int_test {

using namespace support;
using assay::uniform_int;

namespace {

using words = std::vector<std::uint32_t>;

}  // namespace

TEST_CASE("Philox gives its published answers") {
    const auto block = [](std::uint64_t seed, const assay::detail::philox_block& counter) {
        return to_vector(assay::detail::philox{seed}.encrypt(counter));
    };
    CHECK(block(0, {}) == words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
    CHECK(block(~0ULL, {~0U, ~0U, ~0U, ~0U}) ==
          words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
    CHECK(block(0x299f31d0a4093822, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}) ==
          words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE_TEMPLATE("the whole of uint32 is the raw words, at 64-bit positions", Backend, BACKENDS) {
    CHECK(uniform_int<std::uint32_t>(Backend{}, {10000}, {.seed = 20111115})(9999) == 1955073260);
    for (const auto& [power, word] :
         {std::pair{31, 0xe366efdbU}, {32, 0xac15fe8fU}, {34, 0x6ad0c5ecU}}) {
        const std::uint64_t offset = 1ULL << power;
        CHECK(uniform_int<std::uint32_t>(Backend{}, {1}, {.offset = offset})(0) == word);
        CHECK(assay::uniform<float>(Backend{}, {1}, {.offset = offset})(0) ==
              (word >> 8) * 0x1p-24);
    }
}

TEST_CASE_TEMPLATE("three quarters of a type show no bias", T, std::uint32_t, std::uint64_t) {
    constexpr T quarter = T{1} << (8 * sizeof(T) - 2);
    const auto x = uniform_int<T>(assay::simd{}, {300000}, {.high = 3 * quarter - 1});
    // A remainder would favour the lowest third, and a plain product the multiples of 3: a half
    // instead of a third. The tolerance is five standard deviations.
    CHECK(std::abs(std::ranges::count_if(x, [](T v) { return v < quarter; }) - 100000) < 1300);
    CHECK(std::abs(std::ranges::count_if(x, [](T v) { return v % 3 == 0; }) - 100000) < 1300);
}

TEST_CASE_TEMPLATE("both ends are reached, and the type does not matter", Backend, BACKENDS) {
    const auto small = uniform_int<std::int8_t>(Backend{}, {1000}, {.low = -3, .high = 3});
    CHECK(std::ranges::min(small) == -3);
    CHECK(std::ranges::max(small) == 3);
    CHECK(std::ranges::equal(small,
                             uniform_int<long long>(Backend{}, {1000}, {.low = -3, .high = 3})));
}

TEST_CASE_TEMPLATE("a shard of integers equals that part of the whole", Backend, BACKENDS) {
    const auto whole = uniform_int<int>(Backend{}, {50, 3}, {.low = -2, .seed = 4});
    std::vector<int> column(50);
    assay::fill_uniform_int(Backend{}, assay::view(column.data(), {50, 1}),
                            {.low = -2, .seed = 4, .shard = {.whole = {50, 3}, .start = {0, 2}}});
    for (std::size_t i = 0; i < 50; ++i) {
        CHECK(column[i] == whole(i, 2));
    }
}

TEST_CASE("bad integer bounds are named") {
    const assay::simd exec{};
    CHECK_REFUSED("low is 3 and high is 2", uniform_int<int>(exec, {1}, {.low = 3, .high = 2}));
    CHECK_REFUSED("uniform_int: high is 256, but must be at most 255",
                  uniform_int<std::uint8_t>(exec, {1}, {.high = 256}));
    CHECK_REFUSED("low is -1, but must be at least 0",
                  uniform_int<std::size_t>(exec, {1}, {.low = -1}));
    CHECK_REFUSED("high is 18446744073709551615",
                  uniform_int<std::int64_t>(exec, {1}, {.high = ~0ULL}));
}

}  // namespace uniform_int_test
