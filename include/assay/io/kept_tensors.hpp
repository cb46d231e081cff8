#pragma once

// The tensors of a step as .npy files, and back.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <assay/core/buffer.hpp>
#include <assay/core/complex.hpp>
#include <assay/io/files.hpp>
#include <assay/io/output_file.hpp>
#include <assay/monitor/trace.hpp>

namespace assay::detail {

static_assert(std::endian::native == std::endian::little);

/// xt::dump_npy copies its tensor and ignores a full disk, so only the format is shared with it.
template <readable_element T>
std::string npy_header(const extents& shape) {
    // numpy has no bfloat16, and itself saves that extension type as two plain bytes.
    const char kind = same_element<T, bfloat16> ? 'V' : type_name<T>().front();
    std::string tuple = shape_text(shape);
    tuple.insert(tuple.size() - 1, shape.size() == 1 ? "," : "");
    std::string text = joined("{'descr': '", sizeof(T) == 1 ? "|" : "<", std::string(1, kind),
                              sizeof(T), "', 'fortran_order': False, 'shape': ", tuple, ", }");
    text.append(63 - (text.size() + 10) % 64, ' ') += '\n';
    return std::string{'\x93',
                       'N',
                       'U',
                       'M',
                       'P',
                       'Y',
                       1,
                       0,
                       static_cast<char>(text.size() % 256),
                       static_cast<char>(text.size() / 256)} +
           text;
}

template <readable_tensor X>
void write_npy(const std::filesystem::path& path, const X& x) {
    output_file file{path, path};
    file.write(npy_header<element_t<X>>(shape_of(x)));
    for_each_real_piece(x, [&](const auto& piece, std::uint64_t) {
        for_each_run(piece, {0, piece.size()}, piece.size(),
                     [&](auto run, std::uint64_t) { file.write(run.data(), run.size_bytes()); });
        return true;
    });
    file.close();
}

/// A step's name, as far as it is safe in a file's.
inline std::string file_name_part(std::string_view name) {
    std::string part{name.substr(0, 80)};
    const auto is_plain = [](char c) {
        return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
               c == '.' || c == '-';
    };
    std::ranges::replace_if(part, [&](char c) { return !is_plain(c); }, '_');
    return part;
}

/// Writes `stem.npy`, or for each tensor of a larger value `stem.values.npy` and the like.
template <class Backend, class Value>
std::vector<kept_tensor> keep_tensors(const Backend& exec, const std::filesystem::path& folder,
                                      std::string_view stem, const Value& value) {
    std::vector<kept_tensor> kept;
    for_each_component(
        exec, value, [&](const auto& side, const auto& given, const component& part) {
            const auto& x = evaluated_if_lazy(given);
            const std::filesystem::path file =
                folder / joined(stem, file_name_part(part.path), ".npy");
            make_folder(folder);
            if constexpr (device_memory<decltype(x)>) {
                write_npy(file, to_host(side, x));
            } else {
                write_npy(file, x);
            }
            kept.push_back({file.string(), record_tensor(side, x, {.summary = false})});
        });
    return kept;
}

/// 2 for a complex tensor, which is read as pairs of reals.
inline std::uint64_t parts_of(const kept_tensor& kept) {
    return kept.record.type.starts_with("complex") ? 2 : 1;
}

/// The type of the numbers in the file. A bool is read as its byte.
inline std::string stored_type(const std::string& type) {
    if (type == "complex64" || type == "complex128") {
        return type == "complex64" ? "float32" : "float64";
    }
    return type == "bool" ? "uint8" : type;
}

/// Calls `use(T{})` for the type that `read_kept` should read.
template <class Use>
void with_kept_type(const kept_tensor& kept, const Use& use) {
    const std::string type = stored_type(kept.record.type);
    const auto try_each = [&]<class... Ts>(Ts... zeros) {
        return ((type == type_name<Ts>() && (use(zeros), true)) || ...);
    };
    if (!try_each(float{}, double{}, float16{}, bfloat16{}, std::int8_t{}, std::int16_t{},
                  std::int32_t{}, std::int64_t{}, std::uint8_t{}, std::uint16_t{}, std::uint32_t{},
                  std::uint64_t{})) {
        fail(printable(kept.file), " has the unknown type ", printable(type));
    }
}

/// The trace knows the type and shape, so the elements are the file's last bytes; and the digest
/// proves that they are the ones that were recorded.
template <element T>
std::vector<T> read_kept(const kept_tensor& kept) {
    const std::uint64_t size = size_of_result<std::array<T, 2>>(kept.record.shape) * parts_of(kept);
    const auto bytes = static_cast<std::streamsize>(size * sizeof(T));
    std::ifstream file = open_to_read(kept.file);
    if (file.seekg(0, std::ios::end).tellg() > bytes) {
        std::vector<T> values(size);
        file.seekg(-bytes, std::ios::end)
            .read(static_cast<char*>(static_cast<void*>(values.data())), bytes);
        if (file && digest(scalar{}, values) == kept.record.digest) {
            return values;
        }
    }
    fail(printable(kept.file),
         " does not hold the tensor that the trace recorded: it is damaged, or from another run");
}

/// The folder in which the recorder of this trace file keeps tensors.
inline std::filesystem::path tensor_folder(const std::filesystem::path& trace_file) {
    return trace_file.string() + ".tensors";
}

inline bool is_intact(const kept_tensor& kept) try {
    with_kept_type(kept, [&]<class T>(T) { read_kept<T>(kept); });
    return true;
} catch (const error&) {
    return false;
}

/// A trace names its tensors' folder, which is wrong once both have been renamed. So this also
/// looks in the folder that belongs to the trace's present name. A later run may have made the old
/// folder anew, so where both hold a file of the name, the digest decides.
inline void follow_renaming(kept_tensor& kept, const std::filesystem::path& trace_file) {
    const std::filesystem::path renamed =
        tensor_folder(trace_file) / std::filesystem::path{kept.file}.filename();
    std::error_code ignored;
    if (renamed != kept.file && std::filesystem::is_regular_file(renamed, ignored) &&
        (!std::filesystem::exists(kept.file, ignored) ||
         is_intact({renamed.string(), kept.record}))) {
        kept.file = renamed.string();
    }
}

}  // namespace assay::detail
