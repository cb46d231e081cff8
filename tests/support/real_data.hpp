#pragma once

// Real tensors that are not part of the project. CMakeLists.txt reports a skip without them.

#include <cstring>
#include <filesystem>
#include <vector>

#include <doctest/doctest.h>

#include "npy.hpp"

namespace support {

inline const std::filesystem::path real_folder{ASSAY_REAL_DATA};

/// The elements of a file under data/, as they are stored.
template <class T>
std::vector<T> real_values(const std::filesystem::path& name) {
    const inspect::tensor x = inspect::read_npy(real_folder / "data" / name);
    REQUIRE(x.kind == (std::is_floating_point_v<T> ? 'f' : 'i'));
    REQUIRE(x.element_size == sizeof(T));
    std::vector<T> values(x.bytes.size() / sizeof(T));
    std::memcpy(values.data(), x.bytes.data(), x.bytes.size());
    return values;
}

}  // namespace support
