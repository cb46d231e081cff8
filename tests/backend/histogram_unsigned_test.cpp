#include "histogram_properties.hpp"

namespace histogram_unsigned_test {

using namespace support;

HISTOGRAM_PROPERTIES(std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t)

TEST_CASE_TEMPLATE("bools count as 0 and 1", Backend, BACKENDS) {
    for (const std::size_t size : {3U, 1023U, 100'003U}) {
        xt::xtensor<bool, 1> flags = xt::ones<bool>({size});
        flags(0) = flags(size - 1) = false;
        assay::histogram<bool> h{2, 0, 2};
        CHECK(slots_of(h.add(Backend{}, flags)) == counts{0, 2, size - 2, 0, 0});
    }
}

}  // namespace histogram_unsigned_test
