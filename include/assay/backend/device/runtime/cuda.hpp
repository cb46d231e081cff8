#pragma once

// The calls into the CUDA runtime, except the launch, which is in cuda_block.hpp. host.hpp has the
// same functions for a system without a GPU.

#include <assay/backend/device/target.hpp>

#if ASSAY_CUDA

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include <cuda_runtime.h>
#include <thrust/execution_policy.h>

#include <assay/backend/device/tuning.hpp>
#include <assay/core/error.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

using stream_handle = cudaStream_t;

/// Throws `assay::error`, naming the `action` that failed, unless `status` is success.
inline void check_cuda(cudaError_t status, std::string_view action) {
    if (status == cudaSuccess) {
        return;
    }
    static_cast<void>(cudaGetLastError());  // clears the error, or Thrust would report it again
    const bool has_no_gpu = status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver;
    fail("device: cannot ", action, has_no_gpu ? ": there is no usable GPU: " : ": ",
         cudaGetErrorString(status));
}

inline bool has_device() {
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess) {
        static_cast<void>(cudaGetLastError());
        return false;
    }
    return count > 0;
}

inline int current_device() {
    int number = 0;
    check_cuda(cudaGetDevice(&number), "find the GPU");
    return number;
}

inline std::string device_name() {
    cudaDeviceProp properties{};
    check_cuda(cudaGetDeviceProperties(&properties, current_device()), "name the GPU");
    return properties.name;
}

/// Returns the limits of the current GPU. Each thread remembers those of the GPU that it last used.
/// A test may lower them, to take the paths of a smaller GPU.
inline device_limits& current_limits() {
    thread_local int known_gpu = -1;
    thread_local device_limits known;
    if (const int gpu = current_device(); gpu != known_gpu) {
        const auto ask = [gpu](cudaDeviceAttr attribute) {
            int value = 0;
            check_cuda(cudaDeviceGetAttribute(&value, attribute, gpu), "find the GPU's limits");
            return static_cast<std::uint32_t>(value);
        };
        known = {ask(cudaDevAttrMultiProcessorCount), ask(cudaDevAttrMaxSharedMemoryPerBlockOptin)};
        known_gpu = gpu;
    }
    return known;
}

/// Makes a GPU the current one for as long as it lives. It cannot throw, since destructors use it.
/// A failure stays in CUDA's last error.
class gpu_scope {
public:
    explicit gpu_scope(int gpu) noexcept : gpu_{gpu} {
        if (cudaGetDevice(&callers_) == cudaSuccess && callers_ != gpu_) {
            cudaSetDevice(gpu_);
        }
    }

    gpu_scope(const gpu_scope&) = delete;
    gpu_scope& operator=(const gpu_scope&) = delete;

    ~gpu_scope() {
        if (callers_ != gpu_) {
            cudaSetDevice(callers_);
        }
    }

private:
    int gpu_;
    int callers_ = gpu_;
};

inline cudaPointerAttributes attributes_of(const void* address) {
    cudaPointerAttributes attributes{};
    check_cuda(cudaPointerGetAttributes(&attributes, address), "find where memory lies");
    return attributes;
}

/// Returns the GPU that holds this memory. Pinned and managed memory count as the current GPU's.
inline int gpu_of(const void* memory) {
    const cudaPointerAttributes attributes = attributes_of(memory);
    return attributes.type == cudaMemoryTypeDevice ? attributes.device : current_device();
}

/// One of the library's own memory pools for the current GPU. CUDA's default pool is not used,
/// because it releases all its free memory at every synchronisation.
inline cudaMemPool_t memory_pool(memory_use use) {
    static std::mutex mutex;
    static std::map<std::pair<int, memory_use>, cudaMemPool_t> pools;
    const int number = current_device();
    const std::scoped_lock lock{mutex};
    cudaMemPool_t& pool = pools[{number, use}];
    if (pool == nullptr) {
        cudaMemPoolProps properties{};
        properties.allocType = cudaMemAllocationTypePinned;
        properties.location = {cudaMemLocationTypeDevice, number};
        check_cuda(cudaMemPoolCreate(&pool, &properties), "make a memory pool");
        std::uint64_t kept = tuning::pooled_device_bytes;
        check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept),
                   "set up a memory pool");
    }
    return pool;
}

/// Allocates from the pool in stream order: only later work on `stream` may use the memory.
inline void* allocate_in_order(stream_handle stream, std::size_t bytes, memory_use use) {
    void* memory = nullptr;
    check_cuda(cudaMallocFromPoolAsync(&memory, bytes, memory_pool(use), stream),
               joined("allocate ", bytes, " bytes"));
    return memory;
}

/// Allocates memory that any stream may use. Freeing it waits for all streams.
inline void* allocate_for_any_stream(std::size_t bytes) {
    void* memory = nullptr;
    check_cuda(cudaMalloc(&memory, bytes), joined("allocate ", bytes, " bytes"));
    return memory;
}

/// Allocates host memory that kernels can write, at the same address. It is never freed, since
/// that would wait for all streams.
inline void* allocate_pinned(std::size_t bytes) {
    void* memory = nullptr;
    check_cuda(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped),
               joined("allocate ", bytes, " bytes of pinned memory"));
    return memory;
}

/// Whether the address is in pinned host memory, and so can be read.
inline bool is_pinned(const void* address) {
    return attributes_of(address).type == cudaMemoryTypeHost;
}

// Destructors call the next three functions, so they cannot throw. A failure stays in CUDA's last
// error.
inline void free_in_order(stream_handle stream, void* memory) noexcept {
    cudaFreeAsync(memory, stream);
}
inline void free_for_any_stream(void* memory) noexcept { cudaFree(memory); }
inline bool try_to_wait_for(stream_handle stream) noexcept {
    return cudaStreamSynchronize(stream) == cudaSuccess;
}

inline void wait_for(stream_handle stream) {
    check_cuda(cudaStreamSynchronize(stream), "finish the stream's work");
}
inline void wait_for_all() { check_cuda(cudaDeviceSynchronize(), "finish the GPU's work"); }

/// Queues a copy between host and device memory, in any direction. A source in pageable host memory
/// has been read by the time this returns, so the caller may free it.
inline void copy_bytes(stream_handle stream, void* to, const void* from, std::size_t bytes) {
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copy");
}

inline void clear_bytes(stream_handle stream, void* to, std::size_t bytes) {
    check_cuda(cudaMemsetAsync(to, 0, bytes, stream), "clear memory");
}

/// Gives Thrust its temporary memory from the library's pool, in stream order.
struct scratch_allocator {
    using value_type = char;

    stream_handle stream;

    char* allocate(std::ptrdiff_t bytes) const {
        return bytes == 0 ? nullptr
                          : static_cast<char*>(allocate_in_order(
                                stream, static_cast<std::size_t>(bytes), memory_use::scratch));
    }

    void deallocate(char* memory, std::size_t /*bytes*/) const {
        if (memory != nullptr) {
            free_in_order(stream, memory);
        }
    }
};

/// Calls `algorithm(policy)` with a Thrust policy for `stream`, which waits only for an algorithm
/// that returns a value. Thrust's errors are rethrown as `assay::error`.
template <class Algorithm>
auto run_thrust(stream_handle stream, const Algorithm& algorithm) try {
    scratch_allocator scratch{stream};
    return algorithm(thrust::cuda::par_nosync(scratch).on(stream));
} catch (const thrust::system_error& cause) {
    fail("device: ", std::string{cause.what()});
}

}  // namespace assay::detail::inline ASSAY_SYSTEM

#endif
