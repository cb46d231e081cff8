#pragma once

// Real tensors that are not part of the project. CMakeLists.txt reports a skip without them.

#include <filesystem>
#include <vector>

#include <doctest/doctest.h>

#include <assay/io/tensor_file.hpp>

namespace support {

inline const std::filesystem::path real_folder{ASSAY_REAL_DATA};

/// The elements of a file under data/, as they are stored.
template <class T>
std::vector<T> real_values(const std::filesystem::path& name) {
    const assay::tensor_file file{real_folder / "data" / name};
    const assay::tensor_view<const T> x = file[name.stem().string()].template as<T>();
    return {x.data(), x.data() + x.size()};
}

}  // namespace support
