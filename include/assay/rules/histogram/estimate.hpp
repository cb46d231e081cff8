#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include <assay/core/host_device.hpp>

namespace assay::detail {

/// An estimate of a slot in fixed point that is never too low. Its whole part is the slot, unless
/// its fraction is below `margin`: then it may be one too high, and the cut decides.
struct estimate_format {
    int fraction_bits = 0;
    std::int32_t margin = 0;
    /// The middle of the underflow and overflow slots, where clamped values raise no doubt.
    std::int32_t least = 0;
    std::int32_t most = 0;

    static estimate_format for_slots(std::size_t overflow_slot) {
        const auto last = static_cast<std::uint32_t>(overflow_slot);
        const int bits = std::countl_zero(last) - 2;
        const std::int32_t half = 1 << (bits - 1);
        return {bits, 0, half, static_cast<std::int32_t>(last << bits) + half};
    }

    [[nodiscard]] ASSAY_HOST_DEVICE std::int32_t one() const { return 1 << fraction_bits; }
};

}  // namespace assay::detail
