#pragma once

// The fixed-point format shared by the methods that estimate a slot and then correct it.

#include <bit>
#include <cstddef>
#include <cstdint>

#include <assay/core/host_device.hpp>

namespace assay::detail {

/// Describes a 32-bit fixed-point estimate of a slot that is never too low. If the estimate's
/// fraction is at least `margin`, its whole part is the slot. Otherwise the value is near an edge
/// and the whole part may be one too high, so the value must be compared with that slot's cut.
struct estimate_format {
    int fraction_bits = 0;
    std::int32_t margin = 0;
    /// Estimates are clamped to these bounds. They are the middles of the underflow and overflow
    /// slots, so that a clamped value does not look as if it were near an edge.
    std::int32_t least = 0;
    std::int32_t most = 0;

    /// The format with the most fraction bits that keeps every estimate below 2^30. The caller sets
    /// the margin.
    static estimate_format for_slots(std::size_t overflow_slot) {
        const auto last = static_cast<std::uint32_t>(overflow_slot);
        const int bits = std::countl_zero(last) - 2;
        const std::int32_t half = 1 << (bits - 1);
        return {bits, 0, half, static_cast<std::int32_t>(last << bits) + half};
    }

    [[nodiscard]] ASSAY_HOST_DEVICE std::int32_t one() const { return 1 << fraction_bits; }

    /// Whether the whole part of this estimate may be one too high.
    [[nodiscard]] bool is_near_edge(std::int32_t estimate) const {
        return (estimate & (one() - 1)) < margin;
    }
};

}  // namespace assay::detail
