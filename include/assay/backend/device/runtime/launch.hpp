#pragma once

// The parallel loops, reductions and scans from which the device backend is built. Each takes a
// functor and calls it for every item: an index below some count, which one thread handles.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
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

    ASSAY_DEVICE void operator()(std::uint64_t item) const { raw(to)[item] = values[item]; }
};

/// Copies `values` to the device. Up to 1 KiB is passed as a kernel's arguments, because a copy
/// from pageable memory may wait for the stream.
template <class T>
device_buffer<T> upload(const device& exec, std::span<const T> values) {
    if (values.empty() || values.size_bytes() > sizeof write_arguments<T>::values) {
        return {exec, values};
    }
    device_buffer<T> copy{exec, values.size()};
    write_arguments<T> write{{}, copy.data()};
    std::ranges::copy(values, write.values.begin());
    for_each_item(exec, values.size(), write);
    return copy;
}

/// A worker is one of `count` threads that divide some items among them. Its share is the items
/// `index`, `index + count`, `index + 2 * count`, and so on.
struct worker {
    std::uint64_t index;
    std::uint64_t count;
};

/// Stores the partial result that each worker computes from its share.
template <class Partial, class Share>
struct store_partial {
    Share share;
    on_device<Partial>* partials;
    std::uint64_t workers;

    ASSAY_DEVICE void operator()(std::uint64_t index) const {
        raw(partials)[index] = share(worker{index, workers});
    }
};

template <class Partial>
struct add_partials {
    ASSAY_HOST_DEVICE Partial operator()(Partial a, const Partial& b) const { return a += b; }
};

/// Divides `size` items among workers, and returns the sum of their results `share(worker)`, added
/// with `+=` in any order. It waits for the stream, unless `size` is 0.
template <class Partial, class Share>
Partial sum_of_shares(const device& exec, std::uint64_t size, const Share& share) {
    if (size == 0) {
        return {};
    }
    const std::uint64_t workers =
        std::min(size / tuning::least_per_worker + 1, tuning::most_workers);
    const device_buffer<Partial> partials{exec, workers};
    for_each_item(exec, workers, store_partial<Partial, Share>{share, partials.data(), workers});
    return run_thrust(exec.stream, [&](const auto& policy) {
        return thrust::reduce(policy, partials.begin(),
                              partials.begin() + static_cast<std::int64_t>(workers), Partial{},
                              for_device_threads(add_partials<Partial>{}));
    });
}

/// Sums `term(item)` over one worker's share of `size` items.
template <class Partial, class Term>
struct share_of_terms {
    Term term;
    std::uint64_t size;

    ASSAY_DEVICE Partial operator()(worker own) const {
        Partial sum{};
        for (std::uint64_t item = own.index; item < size; item += own.count) {
            sum += term(item);
        }
        return sum;
    }
};

/// Returns the sum of `term(item)` for each item below `count`. It waits for the stream, unless
/// `count` is 0.
template <class Partial, class Term>
Partial sum_of_items(const device& exec, std::uint64_t count, const Term& term) {
    return sum_of_shares<Partial>(exec, count, share_of_terms<Partial, Term>{term, count});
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
