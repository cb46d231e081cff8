#pragma once

// How the GPU benchmarks time their work and print it.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <vector>

#include <assay/assay.hpp>

namespace bench {

inline constexpr std::size_t large = std::size_t{1} << 28;
inline constexpr assay::device gpu{};

inline void check(cudaError_t status) { assay::detail::check_cuda(status, "run a benchmark"); }

/// Returns the median time of a call and of the wait for it, in microseconds, after two calls that
/// are not timed.
template <class Work>
double time_of(const Work& work, std::size_t calls = 21) {
    std::vector<double> times;
    for (std::size_t call = 0; call < calls + 2; ++call) {
        check(cudaDeviceSynchronize());
        const auto start = std::chrono::steady_clock::now();
        static_cast<void>(work());
        check(cudaDeviceSynchronize());
        const std::chrono::duration<double, std::micro> taken =
            std::chrono::steady_clock::now() - start;
        times.push_back(taken.count());
    }
    check(cudaGetLastError());
    std::sort(times.begin() + 2, times.end());
    return times[2 + calls / 2];
}

/// The same for a CUB call, `call(scratch, bytes)`, whose scratch memory is made beforehand.
template <class Call>
double time_of_cub(const Call& call) {
    std::size_t bytes = 0;
    check(call(nullptr, bytes));
    assay::device_tensor<char> scratch{{bytes + 1}};
    return time_of([&] { check(call(scratch.data().get(), bytes)); });
}

struct peer {
    const char* name;
    double time;
};

inline constexpr double no_target = 0;

/// Prints a row of the table, with PyTorch among the peers if it has a time for the same `work`.
/// The target is the most microseconds that the work should take on an H200.
void print_row(const std::string& work, double time, double target = no_target,
               std::initializer_list<peer> peers = {});

/// Sets the negative values to 0, as a ReLU does. The size is a multiple of 256.
void zero_negatives(float* values, std::size_t size);

// Each of these prints the rows of one suite.
void time_sampling();
void time_summaries();
void time_histograms();
void time_channels();
void time_points();
void time_gathers();
void time_monitors();

}  // namespace bench
