#pragma once

// Tells what a file holds from its format's own marker. Its name plays no part.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include <assay/io/json_parser.hpp>
#include <assay/io/markers.hpp>
#include <assay/io/tensors/mapped_file.hpp>

namespace assay::detail {

enum class file_kind : std::uint8_t {
    /// There is no such file, or it is one whose bytes can be read only once, such as a pipe.
    unseen,
    folder,
    empty,
    npy,
    safetensors,
    safetensors_index,
    /// Any zip archive, such as a .npz file.
    zip,
    trace,
    histograms,
    joint_histogram,
    report,
    // assay reads none of the rest.
    lfs_pointer,
    gguf,
    hdf5,
    pickle,
    other
};

/// Returns words for a kind, which can follow "it is".
inline std::string_view words_for_kind(file_kind kind) {
    switch (kind) {
        case file_kind::unseen: return "not a regular file";
        case file_kind::folder: return "a folder";
        case file_kind::empty: return "empty";
        case file_kind::npy: return "a .npy file";
        case file_kind::safetensors: return "a safetensors file";
        case file_kind::safetensors_index: return "the index of a sharded model";
        case file_kind::zip: return "a zip archive such as .npz";
        case file_kind::trace: return "an assay trace";
        case file_kind::histograms: return "a file of assay histograms";
        case file_kind::joint_histogram: return "an assay joint or weighted histogram";
        case file_kind::report: return "an assay report";
        case file_kind::lfs_pointer: return "only a pointer of Git LFS";
        case file_kind::gguf: return "a GGUF file";
        case file_kind::hdf5: return "an HDF5 file";
        case file_kind::pickle: return "a Python pickle";
        default: return "a file of another format";
    }
}

/// Looks for a marker among the fields of the outermost JSON object, and stops at the first. It
/// keeps nothing, so a file of any size can be searched. The functions are the SAX interface of
/// nlohmann/json.
class json_marker_search {
public:
    file_kind result = file_kind::other;

    bool key(const std::string& name) {
        field_ = depth_ == 1 ? name : field_;
        return true;
    }

    bool string(const std::string& text) {
        if (depth_ == 1 && field_ == "format") {
            result = text == trace_format ? file_kind::trace : result;
            result = text == histogram_format ? file_kind::histograms : result;
            result = text == joint_format ? file_kind::joint_histogram : result;
        }
        result = depth_ == 2 && field_ == "weight_map" ? file_kind::safetensors_index : result;
        return result == file_kind::other;
    }

    bool start_object(std::size_t size) { return start_array(size); }

    bool start_array(std::size_t /*size*/) { return ++depth_ <= max_file_nesting; }
    bool end_object() { return end_array(); }
    bool end_array() { return --depth_ > 0; }

    static bool null() { return true; }
    static bool boolean(bool /*flag*/) { return true; }
    static bool number_unsigned(std::uint64_t /*number*/) { return true; }
    static bool number_integer(std::int64_t /*number*/) { return true; }
    static bool number_float(double /*number*/, const std::string& /*text*/) { return true; }
    static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
    static bool parse_error(std::size_t /*byte*/, const std::string& /*token*/,
                            const nlohmann::json::exception& /*cause*/) {
        return false;
    }

private:
    std::size_t depth_ = 0;
    std::string field_;
};

/// A file that is damaged after its marker has the marker's kind, and its reader says what is
/// wrong.
template <class = void>
[[gnu::cold]] file_kind kind_of_bytes(std::string_view bytes) {
    using namespace std::string_view_literals;
    // A safetensors file begins with its header's length, which may look like any short marker.
    if (bytes.size() > 8 && bytes.substr(4, 4) == "\0\0\0\0"sv &&
        "{ \t\r\n"sv.find(bytes[8]) != std::string_view::npos) {
        return file_kind::safetensors;
    }
    struct marker {
        std::string_view start;
        file_kind kind = file_kind::other;
    };
    for (const auto& [start, kind] : {marker{npy_magic, file_kind::npy},
                                      {"PK\x03\x04", file_kind::zip},
                                      {"PK\x05\x06", file_kind::zip},
                                      {page_start, file_kind::report},
                                      {"version https://git-lfs", file_kind::lfs_pointer},
                                      {"GGUF", file_kind::gguf},
                                      {"\x89HDF", file_kind::hdf5},
                                      {"\x80\x02", file_kind::pickle},
                                      {"\x80\x03", file_kind::pickle},
                                      {"\x80\x04", file_kind::pickle},
                                      {"\x80\x05", file_kind::pickle}}) {
        if (bytes.starts_with(start)) {
            return kind;
        }
    }
    json_marker_search search;
    return bytes.empty() ? file_kind::empty : parse_json_text(bytes, search);
}

/// Throws if there is such a regular file, but it cannot be read.
template <class = void>
[[gnu::cold]] file_kind kind_of(const std::filesystem::path& path) {
    std::error_code ignored;
    const std::filesystem::file_status status = std::filesystem::status(path, ignored);
    if (!is_regular_file(status)) {
        return is_directory(status) ? file_kind::folder : file_kind::unseen;
    }
    return work_on_file("read", path, [&] { return kind_of_bytes(map_file(path).bytes); });
}

/// Says why a file of this kind gives no tensors, and what to do about it.
[[gnu::cold]] inline std::string why_not_tensors(file_kind kind) {
    switch (kind) {
        case file_kind::empty: return "the file is empty";
        case file_kind::zip:
            return joined("it is ", words_for_kind(kind),
                          "; give it to the program assay by itself, or unzip it");
        case file_kind::lfs_pointer:
            return joined("it is ", words_for_kind(kind), "; fetch the file with git lfs pull");
        default:
            return joined("it is ", kind == file_kind::other ? "truncated, or " : "",
                          words_for_kind(kind),
                          "; assay reads tensors from .npy, .npz and .safetensors files, from the "
                          "index of a sharded model, and from folders");
    }
}

}  // namespace assay::detail
