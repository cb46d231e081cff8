// cuRAND's device generator, compiled for the host.

#include "../support/common.hpp"

#define QUALIFIERS inline
#include <cuda_runtime.h>
#include <curand_kernel.h>

TEST_CASE_TEMPLATE("the words are those of cuRAND's curand()", Backend, BACKENDS) {
    support::engine random{1};
    for (const std::uint64_t offset : {0ULL, 3ULL, (1ULL << 34) - 500, 1ULL << 63}) {
        const std::uint64_t seed = random();
        const std::uint64_t subsequence = random();
        curandStatePhilox4_32_10_t state;
        curand_init(seed, subsequence, offset, &state);
        std::vector<std::uint32_t> expected(1000);
        std::ranges::generate(expected, [&] { return curand(&state); });

        const auto words = assay::uniform_int<std::uint32_t>(
            Backend{}, {1000}, {.seed = seed, .subsequence = subsequence, .offset = offset});
        CHECK(support::to_vector(words) == expected);
    }
}
