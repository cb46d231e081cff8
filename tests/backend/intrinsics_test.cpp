#include "../support/common.hpp"

namespace intrinsics_test {

using namespace support;
namespace fast = assay::detail;
namespace portable = assay::detail::portable;

namespace {

template <class Vector>
auto bytes_of(const Vector& x) {
    return to_vector(std::bit_cast<std::array<std::uint8_t, sizeof x>>(x));
}

template <class V>
fast::lanes<V> lanes_between(engine& random, double low, double high) {
    return portable::generate<V>([&](std::size_t) { return between(random, low, high); });
}

}  // namespace

TEST_CASE_TEMPLATE("extending loads equal their portable form", T, std::int8_t, std::uint8_t,
                   std::int16_t, std::uint16_t) {
    engine random{1};
    for (int round = 0; round < 100; ++round) {
        const auto values = any_values<T>(random, fast::lane_count);
        CHECK(bytes_of(fast::load_extended<T>(values.data())) ==
              bytes_of(portable::load_extended<T>(values.data())));
    }
}

TEST_CASE_TEMPLATE("widening and gathering equal their portable forms", V, float, std::int32_t) {
    engine random{2};
    const auto narrow = values_between<V>(random, 100, -2e9, 2e9);
    const auto wide = values_between<double>(random, 100, -1, 1);
    for (int round = 0; round < 100; ++round) {
        const auto x = lanes_between<V>(random, -2e9, 2e9);
        const auto at = lanes_between<std::int32_t>(random, 0, 100);
        CHECK(bytes_of(fast::widen(x)) == bytes_of(portable::widen(x)));
        CHECK(bytes_of(fast::gather(narrow.data(), at)) ==
              bytes_of(portable::gather(narrow.data(), at)));
        CHECK(bytes_of(fast::gather(wide.data(), at)) ==
              bytes_of(portable::gather(wide.data(), at)));
    }
}

TEST_CASE_TEMPLATE("64-bit operations equal their portable forms", V, double, std::int64_t) {
    engine random{3};
    for (int round = 0; round < 100; ++round) {
        const double reach = round % 2 == 0 ? 9e18 : 1e10;
        const auto a = lanes_between<V>(random, -reach, reach);
        const auto b = lanes_between<V>(random, -reach, reach);
        const auto x = fast::as<std::uint64_t>(a.first);
        const auto y = fast::as<std::uint64_t>(b.first);
        CHECK(bytes_of(fast::high_words(a)) == bytes_of(portable::high_words(a)));
        CHECK(bytes_of(fast::low_words(a)) == bytes_of(portable::low_words(a)));
        CHECK(bytes_of(fast::less(a, b)) == bytes_of(portable::less(a, b)));
        CHECK(bytes_of(fast::multiply_low_halves(x, y)) ==
              bytes_of(portable::multiply_low_halves(x, y)));
        const fast::batch_pair<std::int32_t> both{fast::as<std::int32_t>(x),
                                                  fast::as<std::int32_t>(y)};
        CHECK(bytes_of(fast::top_halves(both)) == bytes_of(portable::top_halves(both)));
        CHECK(bytes_of(fast::swap_halves(x)) == bytes_of(portable::swap_halves(x)));
        CHECK(bytes_of(fast::for_interleaving(x)) == bytes_of(portable::for_interleaving(x)));
        CHECK(bytes_of(fast::top_53_bits(x)) == bytes_of(portable::top_53_bits(x)));
        CHECK(bytes_of(fast::interleave_low_words({x, y, x + y, x ^ y})) ==
              bytes_of(portable::interleave_low_words({x, y, x + y, x ^ y})));
    }
}

}  // namespace intrinsics_test
