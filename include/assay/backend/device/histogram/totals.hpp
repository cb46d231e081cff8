#pragma once

// The device memory in which the histogram kernels add up their totals, and its way to the host.

#include <cstddef>
#include <cstdint>
#include <span>

#include <assay/backend/device/runtime/launch.hpp>
#include <assay/backend/device/runtime/workspace.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Moves each total to the host's memory as a `Word`, and leaves a zero behind.
template <class Word>
struct move_total {
    on_device<std::uint64_t>* totals;
    on_device<Word>* to;

    ASSAY_DEVICE void operator()(std::uint64_t item) const {
        raw(to)[item] = static_cast<Word>(raw(totals)[item]);
        raw(totals)[item] = 0;
    }
};

/// Calls `launch(totals)`, which queues a kernel that adds to `size` totals that start at 0. It
/// then waits, and returns the totals, each of which must fit a `Word`. A histogram's own counts
/// change only after this, so a failure leaves them as they were.
template <class Word, class Launch>
std::span<const Word> totals_of(const device& exec, workspace& memory, std::size_t size,
                                const Launch& launch) {
    on_device<std::uint64_t>* const totals = memory.zeros<std::uint64_t>(size);
    const host_results<Word> moved = memory.results<Word>(size);
    launch(totals);
    for_each_item(exec, size, move_total<Word>{totals, moved.address});
    memory.wait();
    return moved.values;
}

template <class Word>
void add_totals(std::span<std::uint64_t> counts, const Word* totals) {
    for (std::size_t i = 0; i < counts.size(); ++i) {
        counts[i] += totals[i];
    }
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
