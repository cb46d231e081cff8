#pragma once

// The device memory in which the histogram kernels add up their counts.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <assay/backend/device/runtime/memory.hpp>
#include <assay/rules/histogram/channel_counts.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// A zeroed matrix of counts on the device, of the shape (channels, slots). A histogram's own
/// counts change only in `add_to`, once the kernel has succeeded, so a failure leaves them as they
/// were.
class device_totals {
public:
    device_totals(const device& on, std::size_t channels, std::size_t slots)
        : counts_(channels * slots), slots_{slots}, memory_{on, counts_.size()} {
        clear_bytes(on.stream, memory_.data(), counts_.size() * sizeof(std::uint64_t));
    }

    [[nodiscard]] on_device<std::uint64_t>* data() const { return memory_.data(); }

    /// Waits for the stream, and then adds each channel's totals to its target.
    template <class Plan>
    void add_to(const device& on, std::span<const channel_counts<Plan>> targets) {
        memory_.read(on, counts_);
        for (std::size_t channel = 0; channel < targets.size(); ++channel) {
            const std::span<std::uint64_t> to = targets[channel].slots;
            std::transform(to.begin(), to.end(), &counts_[channel * slots_], to.begin(),
                           std::plus{});
        }
    }

private:
    std::vector<std::uint64_t> counts_;
    std::size_t slots_;
    device_buffer<std::uint64_t> memory_;
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
