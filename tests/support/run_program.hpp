#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "command.hpp"
#include "text.hpp"

namespace support {

struct outcome {
    int status = 0;
    std::string out;
    std::string errors;
};

inline outcome run_program(const std::vector<std::string>& arguments, bool on_terminal = false) {
    std::vector<const char*> argv{"assay"};
    for (const std::string& argument : arguments) {
        argv.push_back(argument.c_str());
    }
    std::ostringstream out;
    std::ostringstream errors;
    const int status =
        program::run(static_cast<int>(argv.size()), argv.data(), {out, errors, on_terminal});
    return {status, out.str(), errors.str()};
}

}  // namespace support
