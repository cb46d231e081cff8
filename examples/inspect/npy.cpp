// xtensor parses the header. Its load_npy is not enough by itself: it needs the element type in
// advance, misreads a header of 128 to 255 bytes, and takes a truncated file without complaint.

#include "npy.hpp"

#if __has_include(<xtensor/io/xnpy.hpp>)
#include <xtensor/io/xnpy.hpp>
#else
#include <xtensor/xnpy.hpp>
#endif

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <fstream>
#include <regex>
#include <stdexcept>
#include <string>
#include <system_error>

namespace inspect {
namespace {

using std::to_string;

/// numpy's own limit is 10000 bytes.
constexpr std::size_t longest_header = 10000;

[[noreturn]] void refuse(const std::string& cause) { throw std::runtime_error{cause}; }

std::string read_header_bytes(std::istream& file, std::size_t count) {
    std::string bytes(count, '\0');
    if (!file.read(bytes.data(), static_cast<std::streamsize>(count))) {
        refuse("truncated: the file ends inside its header");
    }
    return bytes;
}

std::string read_header(std::istream& file) {
    std::string magic(6, '\0');
    file.read(magic.data(), 6);
    if (magic != "\x93NUMPY") {
        refuse(magic.starts_with("PK") ? "a zip archive such as .npz; unzip it to get .npy files"
                                       : "not a .npy file: it does not start with \\x93NUMPY");
    }
    const auto version = static_cast<unsigned char>(read_header_bytes(file, 2)[0]);
    if (version < 1 || version > 3) {
        refuse("unknown .npy format version " + to_string(version));
    }
    const std::string digits = read_header_bytes(file, version == 1 ? 2 : 4);
    std::size_t length = 0;
    for (std::size_t i = 0; i < digits.size(); ++i) {
        length |= std::size_t{static_cast<unsigned char>(digits[i])} << (8 * i);
    }
    if (length > longest_header) {
        refuse("the header claims " + to_string(length) + " bytes; the limit is " +
               to_string(longest_header));
    }
    return read_header_bytes(file, length);
}

/// Refuses, with a reason, the headers that xtensor's parser would misread or reject without one.
void check_header(const std::string& header) {
    if (std::regex_search(header, std::regex{R"('descr' *: *\[)"})) {
        refuse("a structured array; save one of its fields instead");
    }
    std::smatch type;
    if (!std::regex_search(header, type, std::regex{R"('descr' *: *'([ -~]{1,20}?)')"})) {
        refuse("damaged header: it gives no element type");
    }
    if (!std::regex_match(type.str(1), std::regex{R"([<>|][biu]1|[<>][iuf][248])"})) {
        refuse("the element type '" + type.str(1) +
               "' is not supported; bool, integers, float16, float32 and float64 are");
    }
    if (!std::regex_search(
            header, std::regex{R"('shape' *: *\(( *\d{1,18}L? *(,|(?=\))))* *\) *,? *\} *\n$)"})) {
        refuse("damaged header: it does not end with a shape of whole numbers");
    }
}

std::size_t data_size(const tensor& x) {
    std::size_t size = std::ranges::count(x.shape, 0U) > 0 ? 0 : x.element_size;
    for (const std::size_t extent : x.shape) {
        if (__builtin_mul_overflow(size, extent, &size)) {
            refuse("damaged header: the size of its shape overflows");
        }
    }
    return size;
}

void swap_bytes(tensor& x) {
    for (std::size_t i = 0; i < x.bytes.size(); i += x.element_size) {
        std::reverse(&x.bytes[i], &x.bytes[i] + x.element_size);
    }
}

}  // namespace

tensor read_npy(const std::filesystem::path& path) {
    std::error_code problem;
    const std::uintmax_t file_size = std::filesystem::file_size(path, problem);
    if (problem) {
        refuse(problem == std::errc::not_supported ? "not a regular file" : problem.message());
    }
    std::ifstream file{path, std::ios::binary};
    if (!file) {
        refuse(std::generic_category().message(errno));
    }
    if (file_size == 0) {
        refuse("the file is empty");
    }
    const std::string header = read_header(file);
    check_header(header);

    tensor x;
    std::string type;
    try {
        xt::detail::parse_header(header, type, &x.fortran_order, x.shape);
    } catch (const std::exception& cause) {
        refuse(std::string{"damaged header: "} + cause.what());
    }
    x.kind = type[1];
    x.element_size = static_cast<std::size_t>(type[2] - '0');

    const std::size_t expected = data_size(x);
    const std::uintmax_t present = file_size - static_cast<std::uintmax_t>(file.tellg());
    if (present != expected) {
        refuse(std::string{present < expected ? "truncated" : "more than one array, or damaged"} +
               ": the header promises " + to_string(expected) + " bytes of data, but there are " +
               to_string(present));
    }
    x.bytes.resize(expected);
    if (!file.read(x.bytes.data(), static_cast<std::streamsize>(expected))) {
        refuse("reading failed after " + to_string(file.gcount()) + " bytes of data");
    }
    if (type[0] == (std::endian::native == std::endian::little ? '>' : '<')) {
        swap_bytes(x);
    }
    if (x.kind == 'b') {  // numpy takes any other byte for true; C++ allows only 1
        std::ranges::replace_if(x.bytes, [](char byte) { return byte != 0; }, char{1});
    }
    return x;
}

}  // namespace inspect
