#pragma once

#include <iosfwd>

namespace program {

/// Where the program writes.
struct console {
    std::ostream& out;
    std::ostream& errors;
    /// Whether `errors` is a terminal, which then gets a progress line.
    bool is_terminal = false;
};

/// Runs the whole program, and returns its exit status: 1 if two runs do not agree, 2 for bad
/// arguments or a file that could not be used, and otherwise 0.
int run(int argc, const char* const* argv, const console& to);

}  // namespace program
