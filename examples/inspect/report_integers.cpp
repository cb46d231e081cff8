#include <cstdint>
#include <type_traits>

#include "typed_report.hpp"

namespace inspect {
namespace {

template <class Signed>
std::string report_either_sign(const tensor& x, const settings& chosen) {
    // Bools arrive as the bytes 0 and 1, and show the same way.
    return x.kind == 'i' ? typed_report<Signed>(x, chosen)
                         : typed_report<std::make_unsigned_t<Signed>>(x, chosen);
}

}  // namespace

std::string report_integers(const tensor& x, const settings& chosen) {
    switch (x.element_size) {
        case 1: return report_either_sign<std::int8_t>(x, chosen);
        case 2: return report_either_sign<std::int16_t>(x, chosen);
        case 4: return report_either_sign<std::int32_t>(x, chosen);
        default: return report_either_sign<std::int64_t>(x, chosen);
    }
}

}  // namespace inspect
