// copy_tensors FROM FOLDER: saves each tensor of a file as .npy, and all of them as safetensors.

#include <iostream>

#include <assay/io/save_tensors.hpp>
#include <assay/io/tensor_file.hpp>

int main(int argc, char** argv) try {
    const std::vector<std::filesystem::path> paths(argv + 1, argv + argc);
    const assay::tensor_file file{paths.at(0)};
    std::vector<std::pair<std::string, assay::any_view>> all;
    for (const std::string& name : file.names()) {
        assay::save_npy(paths.at(1) / (name + ".npy"), file[name]);
        if (file[name].type() != "complex128") {
            all.emplace_back(name, file[name]);
        }
    }
    assay::save_safetensors(paths.at(1) / "all.safetensors", all);
} catch (const std::exception& cause) {
    std::cerr << cause.what() << '\n';
    return 1;
}
