#pragma once

#include <iosfwd>

namespace inspect {

/// Runs the whole program, and returns its exit status. That is 1 if two traces do not agree, 2 for
/// bad arguments or a file that could not be shown, and otherwise 0.
int run(int argc, const char* const* argv, std::ostream& out, std::ostream& errors);

}  // namespace inspect
