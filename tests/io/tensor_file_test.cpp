#include <assay/io.hpp>

#include "../support/common.hpp"
#include "../support/scratch_folder.hpp"
#include "../support/tensor_bytes.hpp"
#include "../support/text.hpp"

namespace tensor_file_test {

using namespace support;

namespace {

using floats = std::vector<float>;
using names = std::vector<std::string>;

/// Writes a file, and returns its path.
std::filesystem::path written(const std::filesystem::path& path, const std::string& bytes) {
    std::ofstream{path, std::ios::binary} << bytes;
    return path;
}

std::string safetensors(const std::string& header, const std::string& data) {
    return bytes_of<std::uint64_t>({header.size()}) + header + data;
}

std::string entry(const std::string& type, const std::string& shape, int start, int end) {
    return assay::detail::joined(R"({"dtype":")", type, R"(","shape":)", shape,
                                 R"(,"data_offsets":[)", start, ",", end, "]}");
}

}  // namespace

TEST_CASE("tensors of any type and layout are saved and read back") {
    const scratch_folder folder;
    const floats x{1, 2, 3, 4, 5, 6};
    const std::vector<std::int8_t> bytes{-1, 2, 3};
    const std::vector<std::complex<float>> waves{{1, 2}, {3, 4}};
    const std::vector<assay::bfloat16> halves{1.5, -2};
    assay::save_safetensors(folder / "a.safetensors", {{"z\"é", bytes},
                                                       {"x", assay::view(x.data(), {3, 2}, {1, 3})},
                                                       {"waves", waves},
                                                       {"none", assay::view(x.data(), {0, 4})},
                                                       {"one", assay::view(x.data(), {})},
                                                       {"halves", halves}});
    const assay::tensor_file file{folder / "a.safetensors"};
    CHECK(file.names() == names{"z\"é", "x", "waves", "none", "one", "halves"});
    CHECK((file.contains("x") && !file.contains("y")));
    CHECK(values_of(file["x"]) == doubles{1, 4, 2, 5, 3, 6});
    CHECK(file["x"].shape() == assay::extents{3, 2});
    CHECK(file["none"].shape() == assay::extents{0, 4});
    CHECK(file["one"].shape() == assay::extents{});
    CHECK(file["z\"é"].as<std::int8_t>().data()[0] == -1);
    CHECK(file["waves"].as<std::complex<float>>().data()[1] == waves[1]);
    CHECK_REFUSED("a.safetensors has no tensor named \"y\"", file["y"]);

    std::filesystem::create_directory(folder / "all");
    for (const std::string& name : file.names()) {
        assay::save_npy(folder / "all" / (name + ".npy"), file[name]);
        const assay::any_view copy =
            assay::tensor_file{folder / "all"}[name];  // it outlives the file
        CHECK((copy.type() == file[name].type() && copy.shape() == file[name].shape()));
        CHECK(values_of(copy) == values_of(file[name]));
    }
    assay::save_npy(folder / "flags.npy", std::vector<bool>{true, false});
    CHECK(values_of(assay::tensor_file{folder / "flags.npy"}["flags"]) == doubles{1, 0});

    CHECK_REFUSED("\"x\" names two", assay::save_safetensors(folder / "b", {{"x", x}, {"x", x}}));
    CHECK_REFUSED("not a name", assay::save_safetensors(folder / "b", {{"__metadata__", x}}));
    CHECK_REFUSED("complex128", assay::save_safetensors(
                                    folder / "b", {{"x", std::vector<std::complex<double>>(1)}}));
    CHECK_FALSE(std::filesystem::exists(folder / "b"));
}

TEST_CASE("a .npy header is read as numpy reads it") {
    const scratch_folder folder;
    const auto read = [&](const std::string& header, const std::string& data) {
        const std::string length =
            bytes_of<std::uint16_t>({static_cast<std::uint16_t>(header.size())});
        return assay::tensor_file{written(
            folder / "x.npy", std::string{"\x93NUMPY\x01\0", 8} + length + header + data)}["x"];
    };
    const std::string data = bytes_of<float>({1, 2, 3, 4, 5, 6});
    CHECK(values_of(read(R"({"shape":(6,),"fortran_order":False,"descr":"=f4"})", data)) ==
          doubles{1, 2, 3, 4, 5, 6});
    CHECK(values_of(read("{'fortran_order': True, 'descr': 'f4', 'shape': ( 2 , 3 )}\n", data)) ==
          doubles{1, 3, 5, 2, 4, 6});
    for (const std::string code : {"<V2", "|V2"}) {
        const assay::any_view x =
            read("{'descr':'" + code + "','fortran_order':False,'shape':()}", "\xc0\x3f");
        CHECK((x.type() == "bfloat16" && values_of(x) == doubles{1.5}));
    }
    CHECK(values_of(read("{'descr':'>c8','fortran_order':False,'shape':(1,)}",
                         {"\x3f\x80\0\0\xc0\0\0\0", 8})) == doubles{1, -2});
    CHECK_REFUSED("x.npy: damaged header", read("{'descr':'<f4','shape':(6,)}", data));
    CHECK_REFUSED("not a tuple", read("{'descr':'<f4','fortran_order':False,'shape':(6)}", data));
    CHECK_REFUSED("limit is 10000", read(std::string(10001, ' '), data));
}

TEST_CASE("unaligned data, metadata and 8-bit floats") {
    const scratch_folder folder;
    const std::string codes = bytes_of<std::uint8_t>({0x01, 0x7b, 0x7c, 0x7e, 0x80, 0xc0, 0xff});
    const auto widened = [&](const std::string& type) {
        const assay::any_view x = assay::tensor_file{written(
            folder / type, safetensors("{\"x\":" + entry(type, "[7]", 0, 7) + "}", codes))}["x"];
        CHECK(x.type() == "float32");
        doubles values = values_of(x);
        std::ranges::replace_if(values, [](double value) { return std::isnan(value); }, 99);
        return values;
    };
    CHECK(widened("F8_E4M3") == doubles{0x1p-9, 352, 384, 448, 0, -2, 99});
    CHECK(widened("F8_E5M2") == doubles{0x1p-16, 57344, inf<double>, 99, 0, -2, 99});
    CHECK(widened("F8_E4M3FNUZ") == doubles{0x1p-10, 176, 192, 224, 99, -1, -240});
    CHECK(widened("F8_E5M2FNUZ") == doubles{0x1p-17, 28672, 32768, 49152, 99, -1, -57344});
    CHECK(widened("F8_E8M0") == doubles{0x1p-126, 0x1p-4, 0x1p-3, 0.5, 2, 0x1p65, 99});

    for (std::size_t spaces = 0; spaces < 8; ++spaces) {
        const std::string header =
            R"({"__metadata__":{"format":"pt"},"x":)" + entry("F64", "[2]", 1, 17) +
            ",\"tiny\":" + entry("F4", "[2]", 0, 1) + "}" + std::string(spaces, ' ');
        const assay::tensor_file file{
            written(folder / "x", safetensors(header, "?" + bytes_of<double>({1, 2})))};
        const double* const values =
            file["x"].as<double>().data();  // the file keeps any copy alive
        CHECK(std::bit_cast<std::uintptr_t>(values) % 8 == 0);
        CHECK(values[1] == 2);
        CHECK_REFUSED("\"tiny\" has the type F4", file["tiny"]);
    }
}

TEST_CASE("a damaged safetensors file is named with its cause") {
    const scratch_folder folder;
    const auto open = [&](const std::string& bytes) {
        return assay::tensor_file{written(folder / "m.safetensors", bytes)};
    };
    const std::string data = bytes_of<float>({1, 2, 3});
    const auto two = [&](const std::string& second, const char* name = "b") {
        return safetensors(
            "{\"a\":" + entry("F32", "[1]", 0, 4) + ",\"" + name + "\":" + second + "}", data);
    };
    const std::string good = two(entry("F32", "[2]", 4, 12));
    for (std::size_t size = 1; size < good.size(); ++size) {
        const std::string message =
            error_of<assay::error>([&] { open(good.substr(0, size)); }).what();
        CHECK_HOLDS(message, "m.safetensors: ");
        CHECK_HOLDS(message, "truncated");
    }
    CHECK_REFUSED("the file is empty", open(""));
    CHECK_REFUSED("goes on for 1 byte", open(good + "x"));
    CHECK_REFUSED("\"b\" overlaps", open(two(entry("F32", "[3]", 0, 12))));
    CHECK_REFUSED("\"b\" follows a gap", open(two(entry("F32", "[1]", 8, 12))));
    CHECK_REFUSED("needs 4 bytes", open(two(entry("F32", "[1]", 4, 12))));
    CHECK_REFUSED("not a start and an end", open(two(entry("F32", "[2]", 12, 4))));
    CHECK_REFUSED("whole number", open(two(entry("F32", "[-2]", 4, 12))));
    CHECK_REFUSED("overflow", open(two(entry("F32", "[4611686018427387906]", 4, 12))));
    CHECK_REFUSED("two tensors are named", open(two(entry("F32", "[2]", 4, 12), "a")));
    CHECK_REFUSED("nest more than", open(two(std::string(100'000, '['))));
    CHECK_REFUSED("limit is 100000000", open(bytes_of<std::uint64_t>({1ULL << 40}) + "{}"));
    CHECK_REFUSED("Git LFS", open("version https://git-lfs.github.com/spec/v1\n"));

    engine random{1};
    for (int round = 0; round < 300; ++round) {
        std::string damaged = good;
        damaged[random() % (good.size() - data.size())] = static_cast<char>(random());
        try {
            const assay::tensor_file file = open(damaged);
            CHECK(assay::digest(
                      assay::scalar{},
                      assay::view(static_cast<const float*>(assay::detail::any_view_access::data(
                                      file[file.names().at(1)])),
                                  {2})) == assay::digest(assay::scalar{}, floats{2, 3}));
        } catch (const assay::error& cause) {
            CHECK_HOLDS(cause.what(), "m.safetensors");
        }
    }
}

TEST_CASE("a file of 10 GB is opened without reading it") {
    const scratch_folder folder;
    const std::string start = safetensors(
        R"({"x":{"dtype":"F32","shape":[2500000000],"data_offsets":[0,10000000000]}}       )", "");
    std::filesystem::resize_file(written(folder / "x", start), start.size() + 10'000'000'000);
    CHECK(assay::tensor_file{folder / "x"}["x"].as<float>().data()[2'499'999'999] == 0);
}

TEST_CASE("shards, and a folder") {
    const scratch_folder folder;
    assay::save_safetensors(folder / "1.safetensors", {{"b", floats{1}}, {"c", floats{2}}});
    assay::save_safetensors(folder / "2.safetensors", {{"a", floats{3}}});
    const auto open = [&](const std::string& shard) {
        return assay::tensor_file{
            written(folder / "m.safetensors.index.json",
                    R"({"metadata":{},"weight_map":{"c":"1.safetensors","a":")" + shard + "\"}}")};
    };
    CHECK(open("2.safetensors").names() == names{"c", "a"});
    CHECK(values_of(open("2.safetensors")["a"]) == doubles{3});
    CHECK_REFUSED("index.json: it places \"a\" in 1.safetensors", open("1.safetensors"));
    CHECK_REFUSED("3.safetensors: No such file", open("3.safetensors"));
    CHECK_REFUSED("not within the folder", open("../2.safetensors"));

    CHECK_REFUSED("no .npy file", assay::tensor_file{folder / ""});
    for (const char* name : {"h.10.npy", "h.2.npy", "h.02.npy"}) {
        assay::save_npy(folder / name, floats{1});
    }
    CHECK(assay::tensor_file{folder / ""}.names() == names{"h.02", "h.2", "h.10"});
    std::filesystem::resize_file(folder / "h.2.npy", 130);
    CHECK_REFUSED("h.2.npy: truncated", assay::tensor_file{folder / ""});
}

}  // namespace tensor_file_test
