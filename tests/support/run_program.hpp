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

inline outcome run_inspect(const std::vector<std::string>& arguments) {
    std::vector<const char*> argv{"inspect"};
    for (const std::string& argument : arguments) {
        argv.push_back(argument.c_str());
    }
    std::ostringstream out;
    std::ostringstream errors;
    const int status = inspect::run(static_cast<int>(argv.size()), argv.data(), out, errors);
    return {status, out.str(), errors.str()};
}

}  // namespace support
