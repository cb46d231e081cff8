#pragma once

// The functions of cuda.hpp, which gives their contracts, for Thrust's OpenMP system. Here every
// call has finished its work when it returns.

#include <assay/backend/device/target.hpp>

#if !ASSAY_CUDA

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <string>
#include <vector>

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <assay/core/float_mode.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

using stream_handle = std::nullptr_t;

inline bool has_device() { return true; }
inline int current_device() { return 0; }
inline std::string device_name() { return "Thrust on the host"; }

inline void* allocate_for_any_stream(std::size_t bytes) {
    return operator new(bytes, std::align_val_t{256});
}
inline void free_for_any_stream(void* memory) noexcept {
    operator delete(memory, std::align_val_t{256});
}
inline void* allocate_in_order(stream_handle /*stream*/, std::size_t bytes) {
    return allocate_for_any_stream(bytes);
}
inline void free_in_order(stream_handle /*stream*/, void* memory) noexcept {
    free_for_any_stream(memory);
}

inline void wait_for(stream_handle /*stream*/) {}
inline void wait_for_all() {}

inline void copy_bytes(stream_handle /*stream*/, void* to, const void* from, std::size_t bytes) {
    std::memcpy(to, from, bytes);
}
inline void clear_bytes(stream_handle /*stream*/, void* to, std::size_t bytes) {
    std::memset(to, 0, bytes);
}

template <class Algorithm>
auto run_thrust(stream_handle /*stream*/, const Algorithm& algorithm) {
    const callers_mode_scope starting_threads;
    return algorithm(thrust::device);
}

/// Prepares a functor for Thrust's threads. Each host thread has its own floating-point mode, so
/// the functor is wrapped to run in the standard one.
template <class Work>
auto for_device_threads(const Work& work) {
    return [work](const auto&... arguments) {
        return in_standard_mode([&] { return work(arguments...); });
    };
}

inline void add_atomically(std::uint64_t* count,
                           std::uint64_t more) {  // NOLINT(*-non-const-parameter)
    std::atomic_ref{*count}.fetch_add(more, std::memory_order_relaxed);
}

/// The `thread_block` (see histogram/kernel.hpp) of the host, which has a single thread.
struct single_thread_block {
    std::uint32_t number;
    std::uint32_t blocks;
    std::uint32_t* memory;

    [[nodiscard]] std::uint32_t index() const { return number; }
    [[nodiscard]] std::uint32_t count() const { return blocks; }
    static std::uint32_t thread() { return 0; }
    static std::uint32_t threads() { return 1; }
    static void barrier() {}
    static void increment(std::uint32_t* shared_count) { ++*shared_count; }
    static void add(std::uint64_t* total, std::uint64_t more) { add_atomically(total, more); }
    [[nodiscard]] std::uint32_t* shared() const { return memory; }
};

template <class Kernel>
void launch_blocks(stream_handle stream, const Kernel& kernel, std::uint64_t least,
                   std::uint64_t most) {
    const auto blocks =
        static_cast<std::uint32_t>(std::max(least, std::min<std::uint64_t>(most, 8)));
    std::vector<std::uint32_t> shared(blocks * kernel.shared_words());
    const auto run_block = [&](std::uint32_t number) {
        kernel(single_thread_block{number, blocks, shared.data() + number * kernel.shared_words()});
    };
    run_thrust(stream, [&](const auto& policy) {
        thrust::for_each_n(policy, thrust::counting_iterator<std::uint32_t>{0}, blocks,
                           for_device_threads(run_block));
    });
}

}  // namespace assay::detail::inline ASSAY_SYSTEM

#endif
