#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include <assay/sample/random_seed.hpp>

namespace support {

class scratch_folder {
public:
    scratch_folder() { std::filesystem::create_directory(path_); }
    scratch_folder(const scratch_folder&) = delete;
    scratch_folder& operator=(const scratch_folder&) = delete;
    ~scratch_folder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    std::filesystem::path operator/(const std::filesystem::path& name) const {
        return path_ / name;
    }

    [[nodiscard]] std::ptrdiff_t files() const {
        return std::distance(std::filesystem::directory_iterator{path_}, {});
    }

private:
    std::filesystem::path path_ =
        std::filesystem::temp_directory_path() / std::to_string(assay::random_seed());
};

/// Writes a file and any missing folders, and returns its path.
inline std::string written(const std::filesystem::path& path, const std::string& bytes) {
    std::filesystem::create_directories(path.parent_path());
    std::ofstream{path, std::ios::binary} << bytes;
    return path;
}

inline std::string contents_of(const std::filesystem::path& path) {
    return (std::ostringstream{} << std::ifstream{path, std::ios::binary}.rdbuf()).str();
}

}  // namespace support
