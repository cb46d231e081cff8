// Runs the tests that suit this machine. With `--no-gpu` it wants one without a GPU. If the machine
// is the other kind, it says so and exits with 77, which CTest reports as a skip.

#define DOCTEST_CONFIG_IMPLEMENT
#include <iostream>
#include <string_view>

#include <cuda_runtime_api.h>
#include <doctest/doctest.h>

int main(int argc, char** argv) {
    const bool wants_none = argc > 1 && std::string_view{argv[1]} == "--no-gpu";
    int gpus = 0;
    if (const bool has_none = cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0;
        has_none != wants_none) {
        std::cout << "skipped: this machine has " << (has_none ? "no" : "a") << " GPU\n";
        return 77;
    }
    doctest::Context context{argc, argv};
    context.addFilter(wants_none ? "test-suite" : "test-suite-exclude", "no GPU");
    return context.run();
}
