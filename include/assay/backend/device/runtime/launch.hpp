#pragma once

// The shapes of work that kernels are made from. Each takes a functor, and launches nothing for no
// items.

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

/// Calls `work(item)` for each item below `count`. Neighbouring threads get neighbouring items.
template <class Work>
void for_each_item(const device& exec, std::uint64_t count, const Work& work) {
    if (count > 0) {
        run_thrust(exec.stream, [&](const auto& policy) {
            thrust::for_each_n(policy, thrust::counting_iterator<std::uint64_t>{0},
                               static_cast<std::int64_t>(count), for_device_threads(work));
        });
    }
}

template <class T>
struct write_arguments {
    std::array<T, 1024 / sizeof(T)> values;
    on_device<T>* to;

    ASSAY_DEVICE void operator()(std::uint64_t item) const { raw(to)[item] = values[item]; }
};

/// A copy on the device. Up to 1 KiB goes as a kernel's arguments, since a copy from pageable
/// memory may wait for the stream.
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

/// One of `count` workers, which takes the items `index`, `index + count`, and so on.
struct worker {
    std::uint64_t index;
    std::uint64_t count;
};

template <class Partial, class Share>
struct keep_partial {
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

/// The sum, in any order, of `share(worker)` over workers that split `size` items. It waits.
template <class Partial, class Share>
Partial sum_of_shares(const device& exec, std::uint64_t size, const Share& share) {
    if (size == 0) {
        return {};
    }
    const std::uint64_t workers =
        std::min(size / tuning::least_per_worker + 1, tuning::most_workers);
    const device_buffer<Partial> partials{exec, workers};
    for_each_item(exec, workers, keep_partial<Partial, Share>{share, partials.data(), workers});
    return run_thrust(exec.stream, [&](const auto& policy) {
        return thrust::reduce(policy, partials.begin(),
                              partials.begin() + static_cast<std::int64_t>(workers), Partial{},
                              for_device_threads(add_partials<Partial>{}));
    });
}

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

/// The sum of `term(item)` for each item below `count`. It waits.
template <class Partial, class Term>
Partial sum_of_items(const device& exec, std::uint64_t count, const Term& term) {
    return sum_of_shares<Partial>(exec, count, share_of_terms<Partial, Term>{term, count});
}

template <class Term>
struct keep_term {
    Term term;
    on_device<std::uint64_t>* terms;
    std::uint64_t count;

    ASSAY_DEVICE void operator()(std::uint64_t item) const {
        raw(terms)[item] = item < count ? term(item) : 0;
    }
};

/// The sums of `term` before each item and, last, of all. They wrap.
template <class Term>
device_buffer<std::uint64_t> sums_before(const device& exec, std::uint64_t count,
                                         const Term& term) {
    device_buffer<std::uint64_t> sums{exec, count + 1};
    for_each_item(exec, count + 1, keep_term<Term>{term, sums.data(), count});
    run_thrust(exec.stream, [&](const auto& policy) {
        thrust::exclusive_scan(policy, sums.begin(),
                               sums.begin() + static_cast<std::int64_t>(count + 1), sums.begin());
    });
    return sums;
}

/// The last of `count` sums that is at most `position`. The first is 0.
ASSAY_DEVICE inline std::uint64_t holder_of(const std::uint64_t* sums, std::uint64_t count,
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
