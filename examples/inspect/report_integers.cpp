// Each element type takes seconds to compile, so only four integer types have a report of their
// own. The other four are first copied to a signed type of twice their size.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <assay/summary/digest.hpp>

#include "typed_report.hpp"

namespace inspect {
namespace {

template <class Narrow, class Wide>
std::string widened_report(const tensor& x, const settings& chosen) {
    const std::size_t size = x.bytes.size() / sizeof(Narrow);
    tensor wide{'i', sizeof(Wide), x.shape, x.fortran_order,
                std::vector<char>(size * sizeof(Wide))};
    // NOLINTBEGIN(*-reinterpret-cast): the bytes are elements, aligned as new aligns anything
    std::copy_n(reinterpret_cast<const Narrow*>(x.bytes.data()), size,
                reinterpret_cast<Wide*>(wide.bytes.data()));
    // NOLINTEND(*-reinterpret-cast)
    std::string text = typed_report<Wide>(wide, chosen);
    if (chosen.page != nullptr) {
        // The page's graph finds the steps that read a tensor by its digest, which widening
        // changes.
        chosen.page->steps.back().output.digest = assay::digest(
            assay::simd{.threads = chosen.threads}, view_of<std::make_unsigned_t<Narrow>>(x));
    }
    return text;
}

}  // namespace

std::string report_integers(const tensor& x, const settings& chosen) {
    const bool is_signed = x.kind == 'i';  // bools arrive as the unsigned bytes 0 and 1
    switch (x.element_size) {
        case 1:
            return is_signed ? widened_report<std::int8_t, std::int16_t>(x, chosen)
                             : widened_report<std::uint8_t, std::int16_t>(x, chosen);
        case 2:
            return is_signed ? typed_report<std::int16_t>(x, chosen)
                             : widened_report<std::uint16_t, std::int32_t>(x, chosen);
        case 4:
            return is_signed ? typed_report<std::int32_t>(x, chosen)
                             : widened_report<std::uint32_t, std::int64_t>(x, chosen);
        default:
            return is_signed ? typed_report<std::int64_t>(x, chosen)
                             : typed_report<std::uint64_t>(x, chosen);
    }
}

}  // namespace inspect
