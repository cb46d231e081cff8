#pragma once

// The functions of cuda.hpp, which gives their contracts, for Thrust's OpenMP system. Here every
// call has finished its work when it returns. They count the calls that would cost time on a GPU,
// and keep track of which pretended GPU holds which memory, so that tests can check both.

#include <assay/backend/device/target.hpp>

#if !ASSAY_CUDA

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <new>
#include <string>
#include <utility>

#include <thrust/execution_policy.h>

#include <assay/core/float_mode.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

using stream_handle = std::nullptr_t;

inline bool has_device() { return true; }
inline std::string device_name() { return "Thrust on the host"; }

/// What this thread has asked of the runtime so far.
struct runtime_calls {
    std::uint64_t waits = 0;
    std::uint64_t copies = 0;
    std::uint64_t launches = 0;
    std::uint64_t allocations = 0;
    /// The times that memory was freed while another GPU than its own was current.
    std::uint64_t frees_on_another_gpu = 0;
};

inline thread_local runtime_calls calls_so_far;
inline thread_local int pretended_gpu = 0;

inline int current_device() { return pretended_gpu; }
inline device_limits& current_limits() {
    thread_local device_limits limits{2, 227 << 10};  // the shared memory of an H100
    return limits;
}

class gpu_scope {
public:
    explicit gpu_scope(int gpu) noexcept : callers_{std::exchange(pretended_gpu, gpu)} {}
    gpu_scope(const gpu_scope&) = delete;
    gpu_scope& operator=(const gpu_scope&) = delete;
    ~gpu_scope() { pretended_gpu = callers_; }

private:
    int callers_;
};

/// The live allocations, by the address of their start.
struct allocation_list {
    struct entry {
        std::size_t bytes;
        int gpu;
    };

    std::mutex mutex;
    std::map<std::uintptr_t, entry, std::greater<>> entries;

    /// It is never destroyed, since a static tensor may be freed later than it would be.
    static allocation_list& get() {
        static auto* const list = new allocation_list;
        return *list;
    }
};

inline int gpu_of(const void* memory) {
    allocation_list& list = allocation_list::get();
    const auto address = std::bit_cast<std::uintptr_t>(memory);
    const std::scoped_lock lock{list.mutex};
    const auto found = list.entries.lower_bound(address);
    return found != list.entries.end() && address - found->first < found->second.bytes
               ? found->second.gpu
               : current_device();
}

inline void* allocate_for_any_stream(std::size_t bytes) {
    ++calls_so_far.allocations;
    void* const memory = operator new(bytes, std::align_val_t{256});
    allocation_list& list = allocation_list::get();
    const std::scoped_lock lock{list.mutex};
    list.entries[std::bit_cast<std::uintptr_t>(memory)] = {bytes, current_device()};
    return memory;
}
// NOLINTNEXTLINE(*-exception-escape): the list exists by now, and its mutex is not held
inline void free_for_any_stream(void* memory) noexcept {
    calls_so_far.frees_on_another_gpu += gpu_of(memory) == current_device() ? 0U : 1U;
    allocation_list& list = allocation_list::get();
    const std::scoped_lock lock{list.mutex};
    list.entries.erase(std::bit_cast<std::uintptr_t>(memory));
    operator delete(memory, std::align_val_t{256});
}
inline void* allocate_pinned(std::size_t bytes) { return allocate_for_any_stream(bytes); }
inline bool is_pinned(const void* /*address*/) { return true; }
inline void* allocate_in_order(stream_handle /*stream*/, std::size_t bytes, memory_use /*use*/) {
    return allocate_for_any_stream(bytes);
}
inline void free_in_order(stream_handle /*stream*/, void* memory) noexcept {
    free_for_any_stream(memory);
}

inline void wait_for(stream_handle /*stream*/) { ++calls_so_far.waits; }
inline bool try_to_wait_for(stream_handle stream) noexcept {
    wait_for(stream);
    return true;
}
inline void wait_for_all() { ++calls_so_far.waits; }

inline void copy_bytes(stream_handle /*stream*/, void* to, const void* from, std::size_t bytes) {
    ++calls_so_far.copies;
    std::memcpy(to, from, bytes);
}
inline void clear_bytes(stream_handle /*stream*/, void* to, std::size_t bytes) {
    std::memset(to, 0, bytes);
}

template <class Algorithm>
auto run_thrust(stream_handle /*stream*/, const Algorithm& algorithm) {
    ++calls_so_far.launches;
    const callers_mode_scope starting_threads;
    return algorithm(thrust::device);
}

}  // namespace assay::detail::inline ASSAY_SYSTEM

#endif
