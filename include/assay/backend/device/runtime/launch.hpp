#pragma once

// The parallel loops and scans from which the device backend is built. Each takes a
// functor and calls it for every item: an index below some count, which one thread handles.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scan.h>

#include <assay/backend/device/runtime/memory.hpp>
#include <assay/backend/device/tuning.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Calls `work(item)` for each item below `count`, without waiting. Neighbouring threads get
/// neighbouring items. Nothing is launched if `count` is 0.
template <class Work>
void for_each_item(const device& exec, std::uint64_t count, const Work& work) {
    if (count > 0) {
        run_thrust(exec.stream, [&](const auto& policy) {
            thrust::for_each_n(policy, thrust::counting_iterator<std::uint64_t>{0},
                               static_cast<std::int64_t>(count), for_device_threads(work));
        });
    }
}

/// Kernels that are not launched through Thrust are written against this concept, so that the same
/// source runs on a GPU and, under ThreadSanitizer, on host threads.
///
/// One thread's view of its block. The block is number `index()` of `count()`, and the thread is
/// number `thread()` of its `threads()`. `shared()` is the block's uninitialised shared memory.
/// `increment` adds 1 to a count there, and `add` adds to a total in global memory, both
/// atomically.
template <class Block>
concept thread_block = requires(const Block& block, std::uint32_t* shared, std::uint64_t* total) {
    {
        block.index() + block.count() + block.thread() + block.threads()
    } -> std::same_as<std::uint32_t>;
    { block.shared() } -> std::same_as<std::uint32_t*>;
    block.barrier();
    block.increment(shared);
    block.add(total, 1);
};

/// Calls `launch_blocks` on the backend's stream, for kernels that are not launched through Thrust.
struct launch_on {
    const device& exec;

    template <class Kernel>
    void operator()(const Kernel& kernel, std::uint64_t least, std::uint64_t most) const {
        launch_blocks(exec.stream, kernel, least, most);
    }
};

/// Carries values in a kernel's arguments, and writes them to device memory.
template <class T>
struct write_arguments {
    std::array<T, 1024 / sizeof(T)> values;
    on_device<T>* to;
    std::uint32_t count;

    [[nodiscard]] ASSAY_HOST_DEVICE static std::size_t shared_words() { return 0; }

    template <thread_block Block>
    ASSAY_DEVICE void operator()(const Block& block) const {
        for (std::uint32_t i = block.thread(); i < count; i += block.threads()) {
            raw(to)[i] = values[i];
        }
    }
};

/// Copies `values` to the device. Up to 1 KiB is passed as a kernel's arguments, because a copy
/// from pageable memory may wait for the stream.
template <class T>
device_buffer<T> upload(const device& exec, std::span<const T> values) {
    if (values.empty() || values.size_bytes() > sizeof write_arguments<T>::values) {
        return {exec, values};
    }
    device_buffer<T> copy{exec, values.size()};
    write_arguments<T> write{{}, copy.data(), static_cast<std::uint32_t>(values.size())};
    std::ranges::copy(values, write.values.begin());
    launch_blocks(exec.stream, write, 1, 1);
    return copy;
}

/// A worker is one of `count` threads that divide some items among them. Its share is the items
/// `index`, `index + count`, `index + 2 * count`, and so on.
struct worker {
    std::uint64_t index;
    std::uint64_t count;
};

template <thread_block Block>
ASSAY_DEVICE worker worker_of(const Block& block) {
    return {std::uint64_t{block.index()} * block.threads() + block.thread(),
            std::uint64_t{block.count()} * block.threads()};
}

/// Stores `count` terms and then a zero, as the input of the scan in `sums_before`.
template <class Term>
struct store_term {
    Term term;
    on_device<std::uint64_t>* terms;
    std::uint64_t count;

    ASSAY_DEVICE void operator()(std::uint64_t item) const {
        raw(terms)[item] = item < count ? term(item) : 0;
    }
};

/// Returns `count + 1` prefix sums, modulo 2^64. Entry `i` is the sum of `term(item)` for the items
/// below `i`, so the last entry is the total.
template <class Term>
device_buffer<std::uint64_t> sums_before(const device& exec, std::uint64_t count,
                                         const Term& term) {
    device_buffer<std::uint64_t> sums{exec, count + 1};
    for_each_item(exec, count + 1, store_term<Term>{term, sums.data(), count});
    run_thrust(exec.stream, [&](const auto& policy) {
        thrust::exclusive_scan(policy, sums.begin(),
                               sums.begin() + static_cast<std::int64_t>(count + 1), sums.begin());
    });
    return sums;
}

/// The index of the last of `count` prefix sums that is at most `position`, which is the item that
/// covers that position. The sums must ascend from 0.
ASSAY_DEVICE inline std::uint64_t covering_item(const std::uint64_t* sums, std::uint64_t count,
                                                std::uint64_t position) {
    std::uint64_t low = 0;
    while (count > 1) {
        const std::uint64_t half = count / 2;
        low += sums[low + half] <= position ? half : 0;
        count -= half;
    }
    return low;
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
