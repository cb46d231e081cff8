#pragma once

#include <iosfwd>

namespace inspect {

/// The whole program. Returns 0, 1 if a file could not be shown, or 2 for bad arguments.
int run(int argc, const char* const* argv, std::ostream& out, std::ostream& errors);

}  // namespace inspect
