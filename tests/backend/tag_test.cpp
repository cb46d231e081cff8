#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

#include "../support/common.hpp"
#include "../support/in_child.hpp"

namespace tag_test {

static_assert(assay::backend<assay::scalar> && assay::backend<assay::default_backend>);
static_assert(!assay::backend<int>);

TEST_CASE("a backend names what will run") {
    CHECK(assay::scalar{}.name() == "scalar");
    const std::string name = assay::simd{}.name();
    CHECK(name.ends_with(", 1 thread)"));
#if defined(__AVX512BW__)
    CHECK(name.starts_with("simd (avx512bw"));
#elif defined(__AVX2__)
    CHECK(name.find("avx2") != std::string::npos);
#elif defined(__SSE2__) && !defined(__SSE4_2__)
    CHECK(name.starts_with("simd (sse2"));
#endif
#ifdef _OPENMP
    CHECK(assay::simd{.threads = std::size_t{3}}.name().ends_with(", 3 threads)"));
#else
    CHECK(assay::simd{.threads = std::size_t{3}}.name() == name);
#endif
}

TEST_CASE("a bad number of threads is an error, even for no data") {
    const std::vector<float> none;
    CHECK_REFUSED("threads is -1", assay::summarize(assay::simd{.threads = -1}, none));
    CHECK_REFUSED("threads is 4294967297",
                  assay::digest(assay::simd{.threads = (1LL << 32) + 1}, none));
}

#if defined(_OPENMP) && __has_include(<sys/single_threaded.h>)
TEST_CASE("a forked child keeps its threads, unless any code in the parent had started some") {
    REQUIRE(__libc_single_threaded != 0);  // no other case of this program starts a thread
    CHECK(support::holds_in_child([] { return assay::simd{2}.name().ends_with(", 2 threads)"); }));
    const auto forks_after_its_own_threads = [] {
        int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
        ++threads;
        const std::vector<float> ones(100'000, 1);
        return threads == 2 && support::holds_in_child([&] {
                   return assay::summarize(assay::simd{2}, ones).mean == 1;
               });
    };
    CHECK(support::holds_in_child(forks_after_its_own_threads));
}
#endif

}  // namespace tag_test
