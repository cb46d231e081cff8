#pragma once

// Reductions. Each thread computes a partial result from its share of the work, each block adds up
// its threads' results, and a second launch of one block adds up those of the blocks.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <assay/backend/device/runtime/launch.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Writes the sum of `share(worker)` over the threads of each block to `sums[block.index()]`. The
/// order of the additions depends only on the size of the launch.
template <class Partial, class Share>
struct reduction_kernel {
    /// The partial results that shared memory holds at once. It is a power of two.
    static constexpr std::uint32_t places = 64;

    Share share;
    on_device<Partial>* sums;

    [[nodiscard]] ASSAY_HOST_DEVICE static std::size_t shared_words() {
        return places * ((sizeof(Partial) + 3) / 4);
    }

    template <thread_block Block>
    ASSAY_DEVICE void operator()(const Block& block) const {
        const Partial own = share(worker_of(block));
        auto* const shared = static_cast<Partial*>(static_cast<void*>(block.shared()));
        const std::uint32_t thread = block.thread();
        if (thread < places) {
            shared[thread] = own;
        }
        for (std::uint32_t turn = places; turn < block.threads(); turn += places) {
            block.barrier();
            if (thread - turn < places) {
                shared[thread - turn] += own;
            }
        }
        for (std::uint32_t half = places / 2; half > 0; half /= 2) {
            block.barrier();
            if (thread < half && thread + half < block.threads()) {
                shared[thread] += shared[thread + half];
            }
        }
        if (thread == 0) {
            raw(sums)[block.index()] = shared[0];
        }
    }
};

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

template <class Partial>
struct stored_partial {
    const on_device<Partial>* partials;

    ASSAY_DEVICE const Partial& operator()(std::uint64_t item) const { return raw(partials)[item]; }
};

/// The most partial results that a reduction keeps in scratch memory.
inline constexpr std::uint64_t most_partials = tuning::most_reduction_blocks;

/// Queues the sum of `share(worker)` over workers that divide `size` items among them, and does not
/// wait. It goes to `*result`. `scratch` has room for `most_partials`.
template <class Partial, class Share>
void queue_reduction(const device& exec, std::uint64_t size, const Share& share,
                     on_device<Partial>* scratch, on_device<Partial>* result) {
    const std::uint64_t wanted =
        std::min(size / (tuning::block_threads * tuning::least_per_worker) + 1, most_partials);
    const std::uint64_t blocks = launch_blocks(
        exec.stream, reduction_kernel<Partial, Share>{share, wanted == 1 ? result : scratch}, 1,
        wanted);
    if (wanted > 1) {
        using last_share = share_of_terms<Partial, stored_partial<Partial>>;
        launch_blocks(exec.stream,
                      reduction_kernel<Partial, last_share>{{{scratch}, blocks}, result}, 1, 1);
    }
}

/// Returns what `queue_reduction` computes. It waits for the stream once, unless `size` is 0.
template <class Partial, class Share>
Partial sum_of_shares(const device& exec, std::uint64_t size, const Share& share) {
    Partial sum{};
    if (size > 0) {
        const device_buffer<Partial> memory{exec, 1 + most_partials};
        queue_reduction(exec, size, share, memory.data() + 1, memory.data());
        memory.read(exec, {&sum, 1});
    }
    return sum;
}

/// Returns the sum of `term(item)` for each item below `count`. It waits for the stream once,
/// unless `count` is 0.
template <class Partial, class Term>
Partial sum_of_items(const device& exec, std::uint64_t count, const Term& term) {
    return sum_of_shares<Partial>(exec, count, share_of_terms<Partial, Term>{term, count});
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
