#include "histogram_properties.hpp"

namespace histogram_signed_test {

HISTOGRAM_PROPERTIES(std::int8_t, std::int16_t, std::int32_t, std::int64_t)

}  // namespace histogram_signed_test
