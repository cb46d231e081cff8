// What is particular to the dispatch backend. The other files of this folder test its kernels.

#include <cmath>

#include "../support/bin_oracle.hpp"
#include "../support/ragged.hpp"

namespace dispatch_test {

using namespace support;

static_assert(std::same_as<assay::default_backend, assay::dispatch>);

namespace {

struct cube_root {
    static double forward(double x) { return std::cbrt(x); }
    static double inverse(double y) { return y * y * y; }
};

}  // namespace

TEST_CASE("dispatch names the instruction set that it chose") {
    CHECK(assay::dispatch{.limit = assay::isa::baseline}.name() == "dispatch (baseline, 1 thread)");
    const std::string widest = assay::dispatch{}.name();
    const std::string narrow = assay::dispatch{.limit = assay::isa::avx2}.name();
    CHECK(narrow ==
          (widest == "dispatch (avx512, 1 thread)" ? "dispatch (avx2, 1 thread)" : widest));
    // NOLINTNEXTLINE(concurrency-mt-unsafe)
    if (const char* const expected = std::getenv("ASSAY_EXPECTED_ISA")) {
        CHECK(widest == "dispatch (" + std::string{expected} + ", 1 thread)");
    }
#ifdef _OPENMP
    CHECK(assay::dispatch{.threads = 3}.name().ends_with(", 3 threads)"));
#endif
    CHECK_REFUSED("dispatch: threads is -1",
                  assay::digest(assay::dispatch{.threads = -1}, std::vector<float>{}));
}

TEST_CASE("dispatch counts with a user's spacing") {
    engine random{1};
    check_around_edges(assay::histogram<float, cube_root>{100, -8, 27}, random);
}

TEST_CASE_TEMPLATE("dispatch takes a type that its tables know by another name", T, char, long long,
                   char16_t, bool) {
    engine random{2};
    std::array<T, 3000> memory{};
    std::ranges::generate(memory,
                          [&] { return std::same_as<T, bool> ? T(random() % 2) : T(random()); });
    const auto x = assay::view(memory.data(), {1000, 3});
    const assay::scalar reference{};
    CHECK(assay::digest(vectors(), x) == assay::digest(reference, x));
    CHECK(assay::summarize(vectors(), x).min == assay::summarize(reference, x).min);
    CHECK(assay::summarize(vectors(), x).zeros == assay::summarize(reference, x).zeros);
    CHECK(assay::self_binning_histogram(vectors(), {.bins = 9}, x) ==
          assay::self_binning_histogram(reference, {.bins = 9}, x));
    CHECK(assay::self_binning_histogram_per_channel(vectors(), {.bins = 9}, x, 1) ==
          assay::self_binning_histogram_per_channel(reference, {.bins = 9}, x, 1));
}

TEST_CASE("dispatch draws and gathers long long") {
    std::vector<long long> expected(300);
    std::vector<long long> data(300);
    assay::fill_uniform_int(assay::scalar{}, expected, {.low = -(1LL << 40), .high = 1LL << 41});
    assay::fill_uniform_int(vectors(), data, {.low = -(1LL << 40), .high = 1LL << 41});
    CHECK(data == expected);

    engine random{3};
    const std::vector<std::size_t> lengths{5, 100};
    const auto ranges = random_ranges<long long>(random, 20, 2, data.size(),
                                                 [&](std::size_t f) { return lengths[f]; });
    check_dense(vectors(), data, ranges, lengths, data);
    CHECK(same_bytes(assay::gather_ranges(vectors(), data, ranges.view()).values,
                     expected_flat(data, ranges).values));
}

}  // namespace dispatch_test
