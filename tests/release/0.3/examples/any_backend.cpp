// One source for every backend, which the compiler or ASSAY_BACKEND chooses. All print the same
// numbers. On a GPU the tensors stay there; only the counts and the digest come back.

#include <exception>
#include <iostream>

#include <assay/assay.hpp>

int main() try {
    const assay::default_backend exec{};
    std::cout << exec.name() << '\n';

    const auto scores = assay::uniform<float>(exec, {80'000}, {.low = -1, .seed = 7});
    const auto lengths = assay::uniform_int<int>(exec, {10'000}, {.high = 8, .seed = 8});
    const auto batch =
        assay::gather_ranges(exec, scores, assay::ranges_from_lengths(exec, lengths));

    assay::probe probe{exec, assay::nan_guard{}};
    probe("batch", batch);

    std::cout << assay::self_binning_histogram(exec, {.bins = 4}, batch.values) << '\n'
              << "digest " << assay::digest(exec, batch.values) << '\n';
} catch (const std::exception& cause) {
    std::cerr << cause.what() << '\n';
    return 1;
}
