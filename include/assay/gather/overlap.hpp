#pragma once

// Finds outputs of a dense gather that share memory. Their address ranges cannot tell, since the
// column blocks of one matrix interleave.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include <assay/core/strided.hpp>

namespace assay::detail {

/// Memory that an output is known to cover: `count` runs of `width` bytes, which start `step` bytes
/// apart. That is all of a contiguous tensor or of a block of a matrix, and part of any other.
struct footprint {
    std::size_t output = 0;
    std::uintptr_t begin = 0;
    std::uint64_t width = 0;
    std::uint64_t step = 0;
    std::uint64_t count = 1;

    /// Returns the footprint of `x`, which has elements, and none of them twice.
    template <class T>
    static footprint of(const strided<T>& x, std::size_t output) {
        const strided<T> ordered = x.in_memory_order();
        footprint found{output, std::bit_cast<std::uintptr_t>(ordered.data()), sizeof(T)};
        std::size_t axis = ordered.rank();
        if (ordered[axis - 1].stride == 1) {
            found.width *= static_cast<std::uint64_t>(ordered[--axis].extent);
        }
        if (axis > 0) {
            found.step = static_cast<std::uint64_t>(ordered[axis - 1].stride) * sizeof(T);
            found.count = static_cast<std::uint64_t>(ordered[axis - 1].extent);
        }
        return found;
    }

    [[nodiscard]] std::uintptr_t end() const { return begin + (count - 1) * step + width; }

    /// Whether a run meets the first run of `later`, which begins between `begin` and `end()`. If
    /// the two have the same step, or one has a single run, they can meet in no other way.
    [[nodiscard]] bool meets(const footprint& later) const {
        const std::uint64_t offset = count == 1 ? 0 : (later.begin - begin) % step;
        return offset < width || offset + later.width > step;
    }
};

/// Returns the numbers of two outputs whose footprints are found to meet, the lower first, if there
/// are any. It reorders and changes the footprints.
inline std::optional<std::pair<std::size_t, std::size_t>> find_overlap(std::span<footprint> all) {
    std::sort(all.begin(), all.end(),
              [](const footprint& a, const footprint& b) { return a.begin < b.begin; });
    // If all are blocks within one period of the same step, their first runs decide. That spares
    // the columns of one matrix a comparison of every pair.
    if (std::all_of(all.begin(), all.end(), [&](const footprint& each) {
            return each.step == all[0].step && each.begin + each.width - all[0].begin <= each.step;
        })) {
        for (footprint& each : all) {
            each.count = 1;
        }
    }
    for (std::size_t i = 0; i < all.size(); ++i) {
        for (std::size_t j = i + 1; j < all.size() && all[j].begin < all[i].end(); ++j) {
            if (all[i].meets(all[j])) {
                return std::minmax(all[i].output, all[j].output);
            }
        }
    }
    return std::nullopt;
}

}  // namespace assay::detail
