#pragma once

// Runs a test of the device's kernels in launches of several sizes. On a GPU that includes tensors
// that fill it. On the host, a block has several threads, so that ThreadSanitizer can find races.

#include <utility>

#include "../conformance/tested.hpp"

namespace support {

/// Gives the current GPU other limits for as long as it lives.
class smaller_gpu {
public:
    explicit smaller_gpu(assay::detail::device_limits limits)
        : real_{std::exchange(assay::detail::current_limits(), limits)} {}
    smaller_gpu(const smaller_gpu&) = delete;
    smaller_gpu& operator=(const smaller_gpu&) = delete;
    ~smaller_gpu() { assay::detail::current_limits() = real_; }

private:
    assay::detail::device_limits real_;
};

/// The shared memory of an sm_75, which is the least of any GPU that nvcc still compiles for.
inline constexpr std::size_t least_shared_bytes = 64 << 10;

/// Calls `check(exec, size)` for each launch. `size` is about how many elements it should use, and
/// is a multiple of 4096.
template <class Check>
void for_each_launch(const Check& check) {
#if ASSAY_CUDA
    // Under compute-sanitizer, large tensors would take minutes.
    const bool is_brief = std::getenv("ASSAY_TEST_BRIEFLY") != nullptr;
    if (!is_brief) {
        check(each_tested().back(), std::int64_t{1} << 22);
    }
    const smaller_gpu limits{{3, least_shared_bytes}};
    check(each_tested().front(), std::int64_t{9} << 13);
#else
    const std::size_t most = assay::detail::current_limits().shared_bytes;
    for (const auto& [processors, threads, bytes] :
         {std::tuple{1U, 32U, most}, {3U, 4U, least_shared_bytes}, {2U, 7U, most}}) {
        INFO(processors, " multiprocessors with blocks of ", threads);
        const smaller_gpu limits{{processors, bytes}};
        assay::detail::pretended_threads = threads;
        check(tested{}, std::int64_t{9} << 12);
    }
#endif
}

/// Normal values, with a stretch of zeros, padding at the end, a mask of -inf, an outlier, a NaN
/// and an infinity.
template <class T>
std::vector<T> activations(std::int64_t size, std::uint64_t seed = 0) {
    std::vector<T> values(static_cast<std::size_t>(size));
    assay::fill_normal(reference, values, {.seed = seed});
    std::fill_n(values.begin() + size / 8, size / 8, T{0});
    std::fill_n(values.end() - size / 8, size / 8, T{2});
    std::fill_n(values.begin() + size / 2, 300, -inf<T>);
    values[1] = 9;
    values[7 + seed] = quiet_nan<T>;
    values.back() = inf<T>;
    return values;
}

}  // namespace support
