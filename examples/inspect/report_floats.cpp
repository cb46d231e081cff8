#include "typed_report.hpp"

std::string inspect::report_floats(const tensor& x, const settings& chosen) {
    return x.element_size == 4 ? typed_report<float>(x, chosen) : typed_report<double>(x, chosen);
}
