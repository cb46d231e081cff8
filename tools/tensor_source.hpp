#pragma once

#include <functional>
#include <string>
#include <vector>

#include <assay/core/any_view.hpp>

namespace program {

/// The named tensors of any kind of file. Each is read only when it is asked for.
struct tensor_source {
    std::vector<std::string> names{};
    /// Returns a view that keeps its memory alive. Errors name the file.
    std::function<assay::any_view(const std::string&)> read{};
    /// Whether the file is one .npy file, whose tensor has no name of its own.
    bool is_single = false;
};

/// Opens a .npz file, or whatever `assay::tensor_file` opens. Errors name the file.
tensor_source open_tensors(const std::string& path);

}  // namespace program
