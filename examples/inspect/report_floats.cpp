#include "typed_report.hpp"

std::string inspect::report_floats(const tensor& x, const settings& chosen) {
    switch (x.element_size) {
        case 2: return typed_report<assay::float16>(x, chosen);
        case 4: return typed_report<float>(x, chosen);
        default: return typed_report<double>(x, chosen);
    }
}
