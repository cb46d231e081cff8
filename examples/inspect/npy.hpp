#pragma once

#include <filesystem>

#include "tensor.hpp"

namespace inspect {

/// Reads a whole .npy file of bools, integers, float16, float32 or float64, in either byte order.
/// Anything else throws a std::runtime_error that gives the cause.
tensor read_npy(const std::filesystem::path& path);

}  // namespace inspect
