#pragma once

// The functor that compares one worker's share of two tensors. The element types are run-time
// values that all threads share, so one kernel serves every pair of them without divergence.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <assay/backend/device/runtime/elements.hpp>
#include <assay/core/untyped.hpp>
#include <assay/rules/summary/differences.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// A thread reads this many neighbouring elements of each tensor at once.
inline constexpr std::size_t compared_group = 4;

/// An `untyped` tensor as kernels read it.
struct device_numbers {
    element_type type;
    const on_device<std::byte>* data;
    device_axes axes;

    using group = std::array<exact_number, compared_group>;

    /// Returns the group that starts at `position`. Past the end, it repeats the last element.
    [[nodiscard]] ASSAY_DEVICE group group_at(std::uint64_t position) const {
        group numbers;  // NOLINT(*-member-init): filled next
        with_number_type(type, [&]<class T>(std::type_identity<T>) {
            struct alignas(std::min<std::size_t>(compared_group * sizeof(T), 16)) elements {
                std::array<T, compared_group> values;
            };
            const auto* const first = static_cast<const T*>(static_cast<const void*>(raw(data)));
            elements loaded;  // NOLINT(*-member-init): filled next
            if (axes.is_contiguous() && position + compared_group <= axes.size &&
                std::bit_cast<std::uintptr_t>(first) % alignof(elements) == 0) {
                loaded = *static_cast<const elements*>(static_cast<const void*>(first + position));
            } else {
                for (std::size_t i = 0; i < compared_group; ++i) {
                    loaded.values[i] = first[axes.offset_of(std::min(position + i, axes.size - 1))];
                }
            }
            for (std::size_t i = 0; i < compared_group; ++i) {
                numbers[i] = exact_number::of(loaded.values[i]);
            }
        });
        return numbers;
    }
};

struct differences_share {
    device_numbers expected;
    device_numbers got;

    ASSAY_DEVICE differences operator()(worker own) const {
        const std::uint64_t size = got.axes.size;
        difference_meter meter;
        for (std::uint64_t at = own.index * compared_group; at < size;
             at += own.count * compared_group) {
            const device_numbers::group e = expected.group_at(at);
            const device_numbers::group g = got.group_at(at);
            for (std::size_t i = 0; i < compared_group; ++i) {
                if (at + i < size) {
                    meter.add(e[i], g[i], at + i);
                }
            }
        }
        return meter.result();
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
