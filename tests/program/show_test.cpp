#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <limits>
#include <random>

#include <doctest/doctest.h>

#include <assay/core/half.hpp>

#include "../support/run_program.hpp"
#include "../support/tensor_bytes.hpp"

namespace show_test {

using namespace support;

namespace {

struct npy {
    std::string type = "'<f4'";
    std::string shape = "(3,)";
    std::string data = bytes_of<float>({1, 2, 3});
    bool fortran = false;
    char version = 1;
    std::size_t header_size = 118;

    [[nodiscard]] std::string bytes() const {
        std::string header = "{'descr': ";
        header.append(type).append(", 'fortran_order': ").append(fortran ? "True" : "False");
        header.append(", 'shape': ").append(shape).append(", }");
        header.resize(header_size - 1, ' ');
        const std::string length =
            bytes_of<std::size_t>({header_size}).substr(0, version == 1 ? 2 : 4);
        return std::string{"\x93NUMPY"} + version + '\0' + length + header + '\n' + data;
    }
};

const std::string scratch = "scratch, with a comma.npy";

outcome show_bytes(const std::string& bytes, std::vector<std::string> arguments = {}) {
    std::ofstream{scratch, std::ios::binary} << bytes;
    arguments.push_back(scratch);
    outcome result = run_program(arguments);
    std::filesystem::remove(scratch);
    return result;
}

void check_shows(const npy& file, const std::string& text,
                 const std::vector<std::string>& arguments = {}) {
    const outcome result = show_bytes(file.bytes(), arguments);
    CHECK_MESSAGE(result.status == 0, result.errors);
    CHECK_HOLDS(result.out, text);
}

void check_refused(const std::string& bytes, const std::string& cause) {
    const outcome result = show_bytes(bytes);
    CHECK(result.status == 2);
    CHECK_HOLDS(result.errors, scratch);
    CHECK_HOLDS(result.errors, cause);
}

template <class T>
void check_type(const std::string& type, const std::string& name) {
    const npy file{
        .type = type,
        .data = bytes_of<T>({static_cast<T>(std::numeric_limits<T>::is_signed ? -4 : 0), 2, 20})};
    check_shows(file, name + ", shape (3)\n3 values in " +
                          (std::numeric_limits<T>::is_signed ? "[-4, 20]" : "[0, 20]"));
    check_shows(file, "over [2, 20]", {"--log"});
}

}  // namespace

TEST_CASE("without files it shows built-in tensors") {
    const outcome result = run_program({"--bins=20"});
    CHECK(result.status == 0);
    CHECK_HOLDS(result.out, "weights (built in): float32, shape (1000, 784)");
    CHECK_HOLDS(result.out, "first NaN or infinity at (61, 105)");
}

TEST_CASE("every element type is read") {
    check_type<float>("'<f4'", "float32");
    check_type<assay::float16>("'<f2'", "float16");
    check_type<double>("'<f8'", "float64");
    check_type<std::int8_t>("'|i1'", " int8");
    check_type<std::int16_t>("'<i2'", " int16");
    check_type<std::int32_t>("'<i4'", " int32");
    check_type<std::int64_t>("'<i8'", " int64");
    check_type<std::uint8_t>("'|u1'", "uint8");
    check_type<std::uint16_t>("'<u2'", "uint16");
    check_type<std::uint32_t>("'<u4'", "uint32");
    check_type<std::uint64_t>("'<u8'", "uint64");
    check_shows({.type = "'<c8'",
                 .shape = "(2,)",
                 .data = bytes_of<float>({1, 2, 3, std::numeric_limits<float>::infinity()})},
                "first NaN or infinity at (1)");
    check_shows({.type = "'|b1'", .data = bytes_of<char>({0, 1, 7})},
                "bool, shape (3)\n3 values in [0, 1]");
}

TEST_CASE("every layout of a file is read") {
    const std::string range = "3 values in [1, 3]";
    check_shows({.type = "'>i2'", .data = bytes_of<char>({0, 1, 0, 2, 0, 3})}, range);
    check_shows({.type = "'>f2'", .data = bytes_of<char>({0x3c, 0, 0x40, 0, 0x42, 0})}, range);
    check_shows({.shape = "(3L,)"}, range);
    check_shows({.version = 2}, range);
    check_shows({.version = 3}, range);
    check_shows({.header_size = 182}, range);
    check_shows({.shape = "()", .data = bytes_of<float>({5})}, "1 value in [5, 5]");
    check_shows({.shape = "(0, 4)", .data = ""}, "0 values");

    const std::string data =
        bytes_of<float>({1, std::numeric_limits<float>::infinity(), 3, 4, 5, 6});
    check_shows({.shape = "(2, 3)", .data = data}, "at (0, 1)");
    check_shows({.shape = "(2, 3)", .data = data, .fortran = true}, "at (1, 0)");
}

TEST_CASE("a tensor's median and tail quantiles are shown") {
    npy ranks{.type = "'<i8'", .shape = "(1000,)", .data = ""};
    for (std::int64_t rank = 1000; rank > 0; --rank) {
        ranks.data += bytes_of<std::int64_t>({rank < 999 ? rank : (std::int64_t{1} << 60) + rank});
    }
    check_shows(ranks, "\nquantiles: 0.1% 1, 1% 10, median 500, 99% 990, 99.9% 1.15292e+18\n");
    check_shows(ranks,
                R"("median":500,"quantiles":{"0.001":1,"0.01":10,"0.5":500,"0.99":990,)"
                R"("0.999":1152921504606847975})",
                {"--json"});
    check_shows({.data = bytes_of<float>({1, 1.0000001F, 1})}, "median 1, 99% 1.0000001,");

    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    const npy masked{.data = bytes_of<float>({nan, 2, -std::numeric_limits<float>::infinity()})};
    check_shows(masked, "median -inf, 99% 2,");
    check_shows(masked, R"("0.5":null,"0.99":2.0,)", {"--json"});
    const npy only_nan{.data = bytes_of<float>({nan, nan, nan})};
    check_shows(only_nan, "-inf\nfirst NaN");
    check_shows(only_nan, R"("median":null,"quantiles":{"0.001":null,)", {"--json"});
    CHECK_HOLDS(run_program({ASSAY_FIXTURES "/two_steps.npz"}).out, "median");
}

TEST_CASE("a bad file is named with its cause") {
    const std::string good = npy{}.bytes();
    check_refused("", "empty");
    check_refused("1,2,3\n", "a file of another format");
    check_refused("PK\x03\x04", "cut short");
    for (std::size_t size = 6; size < good.size(); ++size) {
        check_refused(good.substr(0, size), "truncated");
    }
    check_refused(good + good, "more than one array");
    check_refused(npy{.type = "[('a', '<f4')]"}.bytes(), "structured");
    check_refused(npy{.type = "'<f16'"}.bytes(), "'<f16' is not supported");
    check_refused(npy{.type = "'|O'"}.bytes(), "'|O' is not supported");
    check_refused(npy{.shape = "(-3,)"}.bytes(), "shape");
    check_refused(npy{.shape = "(3.5,)"}.bytes(), "shape");
    check_refused(npy{.shape = "(1000000000000,)"}.bytes(), "promises 4000000000000 bytes");
    check_refused(npy{.shape = "(4294967296, 4294967296)"}.bytes(), "overflow");
    check_refused(npy{.version = 9}.bytes(), "version 9");
}

TEST_CASE("a damaged header is refused or makes no difference") {
    const std::string good = npy{}.bytes();
    std::mt19937_64 random{1};
    for (int round = 0; round < 500; ++round) {
        std::string damaged = good;
        damaged[random() % 72] = static_cast<char>(random());
        const outcome result = show_bytes(damaged);
        const bool same_type = damaged.find("'<f4'") != std::string::npos;
        CHECK((result.status == 2 || !same_type ||
               result.out.find("3 values in [1, 3]") != std::string::npos));
    }
}

TEST_CASE("a missing file does not stop the others") {
    const outcome result = show_bytes(npy{}.bytes(), {"missing.npy"});
    CHECK(result.status == 2);
    CHECK_HOLDS(result.errors, "missing.npy: No such file");
    CHECK_HOLDS(result.out, "3 values in [1, 3]");
}

TEST_CASE("flags choose the bins") {
    const npy file{.data = bytes_of<float>({-100, 0, -1})};
    check_shows(file, "3 values, 50 bins over [-100, 0.01)\n", {"--bins", "50", "--threads=0"});
    check_shows(file, "3 magnitudes, 2 bins over [0, 100)", {"--abs", "--bins=2"});
    check_shows(file, "[  1,  10) 1", {"--abs", "--log", "--bins=2"});
    check_shows(file, "try --abs", {"--log"});
    check_shows({.data = bytes_of<float>({0, 2, 2})}, "only one positive value", {"--log"});
    CHECK_HOLDS(run_program({"--help"}).out, "--threads");
    for (const char* const bad :
         {"--bins=0", "--bins=x", "--bins=99999999", "--threads=-1", "--nope"}) {
        const outcome result = run_program({bad});
        CHECK((result.status == 2 && result.out.empty()));
        CHECK_HOLDS(result.errors, "Try --help");
    }
}

}  // namespace show_test
