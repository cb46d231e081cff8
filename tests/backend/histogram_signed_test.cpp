#include "histogram_properties.hpp"

HISTOGRAM_PROPERTIES(std::int8_t, std::int16_t, std::int32_t, std::int64_t)
