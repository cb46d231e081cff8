#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <limits>

#include <assay/assay.hpp>

namespace bench {

inline constexpr std::size_t large = std::size_t{1} << 28;

inline void check(cudaError_t status) { assay::detail::check_cuda(status, "run a benchmark"); }

/// The quickest of 20 calls in milliseconds, each timed by events on the default stream.
template <class Work>
double time_of(const Work& work) {
    cudaEvent_t start = nullptr;
    cudaEvent_t stop = nullptr;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    float quickest = std::numeric_limits<float>::max();
    for (int call = 0; call < 20; ++call) {
        check(cudaEventRecord(start));
        static_cast<void>(work());
        check(cudaGetLastError());
        check(cudaEventRecord(stop));
        check(cudaEventSynchronize(stop));
        float elapsed = 0;
        check(cudaEventElapsedTime(&elapsed, start, stop));
        quickest = std::min(quickest, elapsed);
    }
    check(cudaEventDestroy(start));
    check(cudaEventDestroy(stop));
    return quickest;
}

/// The same for a CUB call, `call(scratch, bytes)`, whose scratch memory is made beforehand.
template <class Call>
double time_of_cub(const Call& call) {
    std::size_t bytes = 0;
    check(call(nullptr, bytes));
    assay::device_tensor<char> scratch{{bytes + 1}};
    return time_of([&] { check(call(scratch.data().get(), bytes)); });
}

inline void print_heading() {
    std::printf(
        "| Work | assay, ms | Peer | ms | Peer / assay | Target | |\n| --- | --- | --- | --- | --- "
        "| --- | --- |\n");
}

inline void print_row(const char* work, double own, const char* peer, double theirs,
                      double target) {
    std::printf("| %s | %.3f | %s | %.3f | %.2f | at least %g | %s |\n", work, own, peer, theirs,
                theirs / own, target, theirs / own >= target ? "met" : "**short**");
}

}  // namespace bench
