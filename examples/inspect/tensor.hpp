#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace inspect {

/// A tensor whose element type is known only at run time.
struct tensor {
    /// numpy's letter: 'f', 'i', 'u' or 'b'.
    char kind = 'f';
    std::size_t element_size = 4;
    std::vector<std::size_t> shape;
    bool fortran_order = false;
    /// The elements, in this machine's byte order.
    std::vector<char> bytes;

    [[nodiscard]] std::string type_name() const {
        if (kind == 'b') {
            return "bool";
        }
        const char* const family = kind == 'f' ? "float" : "int";
        return std::string{kind == 'u' ? "u" : ""} + family + std::to_string(8 * element_size);
    }
};

/// Formats numbers as a tuple, such as "(2, 3)".
inline std::string tuple_text(const std::vector<std::size_t>& numbers) {
    std::string text = "(";
    for (const std::size_t number : numbers) {
        text.append(text.size() > 1 ? ", " : "").append(std::to_string(number));
    }
    return text + ")";
}

}  // namespace inspect
