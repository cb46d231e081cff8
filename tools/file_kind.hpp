#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>

namespace program {

/// `tensors` is whatever `assay::tensor_file` opens. The two kinds of histogram file come last.
enum class file_kind : std::uint8_t { tensors, npz, trace, histograms, joint_histogram };

/// Tells what a file holds from its first bytes and its name. A file that is damaged or missing
/// gets the likeliest kind, whose reader then says what is wrong.
inline file_kind kind_of(const std::string& path) {
    std::string start(4096, '\0');
    std::error_code ignored;
    // Reading from a pipe here would take the bytes away from the real reader.
    const bool is_file = std::filesystem::is_regular_file(path, ignored);
    start.resize(is_file ? static_cast<std::size_t>(std::ifstream{path, std::ios::binary}
                                                        .read(start.data(), std::ssize(start))
                                                        .gcount())
                         : 0);
    const auto holds = [&](const char* text) { return start.find(text) != std::string::npos; };
    // The length of a safetensors header may start with any two bytes, but its upper half is 0.
    if (start.size() > 8 && start.compare(4, 5, {"\0\0\0\0{", 5}) == 0) {
        return file_kind::tensors;
    }
    if (start.starts_with("PK") || (path.ends_with(".npz") && !start.starts_with("\x93NUMPY"))) {
        return file_kind::npz;
    }
    if (path.ends_with(".jsonl") || (start.starts_with('{') && holds("\"assay trace\""))) {
        return file_kind::trace;
    }
    if (start.starts_with('{') && holds("\"assay joint histogram\"")) {
        return file_kind::joint_histogram;
    }
    if (path.ends_with(".index.json") || (start.starts_with('{') && holds("\"weight_map\""))) {
        return file_kind::tensors;
    }
    return start.starts_with('{') || path.ends_with(".json") ? file_kind::histograms
                                                             : file_kind::tensors;
}

}  // namespace program
