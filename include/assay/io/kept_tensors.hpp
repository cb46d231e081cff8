#pragma once

// Writes the tensors of a step as .npy files. kept_values.hpp reads them back.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <assay/core/buffer.hpp>
#include <assay/core/complex.hpp>
#include <assay/core/input.hpp>
#include <assay/core/runs.hpp>
#include <assay/io/files.hpp>
#include <assay/io/output_file.hpp>
#include <assay/monitor/trace.hpp>

namespace assay::detail {

static_assert(std::endian::native == std::endian::little);

/// The header of a .npy file, for elements of `size` bytes whose type numpy gives the letter
/// `kind`.
[[gnu::cold]] inline std::string npy_header(char kind, std::size_t size, const extents& shape) {
    std::string tuple = shape_text(shape);
    tuple.insert(tuple.size() - 1, shape.size() == 1 ? "," : "");
    std::string text = joined("{'descr': '", size == 1 ? "|" : "<", std::string(1, kind), size,
                              "', 'fortran_order': False, 'shape': ", tuple, ", }");
    text.append(63 - (text.size() + 10) % 64, ' ') += '\n';
    std::string header = "\x93NUMPY";
    header += {1, 0, static_cast<char>(text.size() % 256), static_cast<char>(text.size() / 256)};
    return header.append(text);
}

/// Writes a tensor as a .npy file. `xt::dump_npy` is not used, since it copies its tensor and
/// ignores a full disk.
template <readable_tensor X>
void write_npy(const std::filesystem::path& path, const X& x) {
    output_file file{path, path};
    using T = element_t<X>;
    // numpy has no bfloat16, and itself saves that extension type as two plain bytes.
    const char kind = same_element<T, bfloat16> ? 'V' : type_name<T>().front();
    file.write(npy_header(kind, sizeof(T), shape_of(x)));
    for_each_piece(x, [&](const auto& piece, std::uint64_t) {
        const auto& reals = as_reals(piece);
        for_each_run(reals, {0, reals.size()}, reals.size(),
                     [&](auto run, std::uint64_t) { file.write(run.data(), run.size_bytes()); });
        return true;
    });
    file.close();
}

/// Makes a step's name safe to use in a file name, by shortening it and replacing other characters
/// than letters, digits, '.' and '-'.
[[gnu::cold]] inline std::string file_name_part(std::string_view name) {
    std::string part{name.substr(0, 80)};
    for (char& c : part) {
        const bool is_safe = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') ||
                             (c >= 'A' && c <= 'Z') || c == '.' || c == '-';
        c = is_safe ? c : '_';
    }
    return part;
}

/// Writes a tensor to `stem.npy` in `folder`. A value of several tensors gets a file for each, with
/// a name such as `stem.values.npy`.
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

}  // namespace assay::detail
