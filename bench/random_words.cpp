// Writes raw words to standard output until it closes, for dieharder. `random_words N` takes one
// word from each of the seeds 0 to N - 1 in turn.

#include <cstdint>
#include <cstdio>
#include <iostream>
#include <string>
#include <vector>

#include <assay/assay.hpp>

int main(int argc, char** argv) try {
    constexpr std::size_t run = 4096;
    const std::size_t seeds = argc > 1 ? std::stoul(argv[1]) : 1;
    std::vector<std::uint32_t> words(seeds * run);
    for (std::uint64_t offset = 0;; offset += run) {
        for (std::size_t seed = 0; seed < seeds; ++seed) {
            assay::fill_uniform_int(assay::simd{}, assay::view(&words[seed], {run}, {seeds}),
                                    {.seed = seed, .offset = offset});
        }
        if (std::fwrite(words.data(), 4, words.size(), stdout) < seeds * run || seeds == 0) {
            return 0;
        }
    }
} catch (const std::exception& error) {
    std::cerr << "usage: random_words [SEEDS] (" << error.what() << ")\n";
    return 2;
}
