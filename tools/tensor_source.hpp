#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <assay/core/any_view.hpp>
#include <assay/io/tensors/listing.hpp>

namespace program {

/// The named tensors of any kind of file. Each is read only when it is asked for.
struct tensor_source {
    std::vector<std::string> names{};
    /// Returns a view that keeps its memory alive. Errors name the file.
    std::function<assay::any_view(const std::string&)> read{};
    /// Whether the file is one .npy file, whose tensor has no name of its own.
    bool is_single = false;
    /// Why each of the names whose type is not supported cannot be read.
    std::map<std::string, std::string> unsupported{};
    /// The files of a folder or an archive that may hold tensors in another format.
    std::vector<assay::unread_tensor> unread_files{};
    /// The `tensor_file::short_name` of each name that differs from it.
    std::map<std::string, std::string> short_names{};

    [[nodiscard]] const std::string& short_name(const std::string& name) const {
        const auto found = short_names.find(name);
        return found == short_names.end() ? name : found->second;
    }

    /// Returns null if the tensor can be read.
    [[nodiscard]] const std::string* why_unread(const std::string& name) const {
        const auto found = unsupported.find(name);
        return found == unsupported.end() ? nullptr : &found->second;
    }

    /// Keeps only the names that match `only`, and moves those that cannot be read out of `names`.
    /// Returns them and the `unread_files`. Throws if `only` is the very name of one.
    std::vector<assay::unread_tensor> select(const std::optional<std::string>& only);
};

/// Opens a .npz file, or whatever `assay::tensor_file` opens. Errors name the file.
tensor_source open_tensors(const std::string& path);

}  // namespace program
