#pragma once

// The functor that compares one worker's share of two tensors. The element types are run-time
// values that all threads share, so one kernel serves every pair of them without divergence. Floats
// and 16-bit floats in contiguous memory have loops of their own, which assume finite values.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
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

    template <class T>
    [[nodiscard]] ASSAY_DEVICE const T* as() const {
        return static_cast<const T*>(static_cast<const void*>(raw(data)));
    }

    [[nodiscard]] ASSAY_DEVICE exact_number at(std::uint64_t position) const {
        const std::int64_t offset = axes.offset_of(position);
        return with_number_type(type, [&]<class T>(std::type_identity<T>) {
            return exact_number::of(as<T>()[offset]);
        });
    }

    /// Whether whole groups of it can be loaded, and its squares always fit a double.
    [[nodiscard]] ASSAY_DEVICE bool is_plain() const {
        return type >= element_type::float16 && type <= element_type::float32 &&
               axes.is_contiguous() &&
               std::bit_cast<std::uintptr_t>(data) % (type == element_type::float32 ? 16 : 8) == 0;
    }

    /// Calls `work(std::type_identity<T>{})` with the type of a tensor that `is_plain()`.
    template <class Work>
    [[nodiscard]] ASSAY_DEVICE differences with_plain_type(Work work) const {
        if (type == element_type::float32) {
            return work(std::type_identity<float>{});
        }
        return type == element_type::float16 ? work(std::type_identity<float16>{})
                                             : work(std::type_identity<bfloat16>{});
    }
};

struct differences_share {
    device_numbers expected;
    device_numbers got;

    ASSAY_DEVICE differences operator()(worker own) const {
        const std::uint64_t size = got.axes.size;
        std::uint64_t done = 0;
        differences found;
        if (expected.is_plain() && got.is_plain()) {
            found = expected.with_plain_type([&]<class E>(std::type_identity<E>) {
                return got.with_plain_type(
                    [&]<class G>(std::type_identity<G>) { return this->scan_plainly<E, G>(own); });
            });
            const bool are_finite =
                is_finite(found.sums.expected.value) && is_finite(found.sums.got.value);
            done = are_finite ? size / compared_group * compared_group : 0;
            found = are_finite ? found : differences{};
        }
        difference_meter meter;
        const std::uint64_t step = own.count * compared_group;
        const std::uint64_t first = own.index * compared_group;
        ASSAY_NO_UNROLL
        for (std::uint64_t group =
                 first + (done > first ? (done - first + step - 1) / step * step : 0);
             group < size; group += step) {
            ASSAY_NO_UNROLL
            for (std::uint64_t at = group; at < std::min(group + compared_group, size); ++at) {
                meter.add(expected.at(at), got.at(at), at);
            }
        }
        return found += meter.result();
    }

private:
    template <class T>
    struct alignas(compared_group * sizeof(T)) group_of {
        std::array<T, compared_group> values;
    };

    /// Compares the worker's whole groups. If a value is not finite, neither is one of the sums.
    template <class E, class G>
    [[nodiscard]] ASSAY_DEVICE differences scan_plainly(worker own) const {
        differences found{.greatest = -1};
        product_sums<double> sums;
        ASSAY_NO_UNROLL
        for (std::uint64_t at = own.index * compared_group; at + compared_group <= got.axes.size;
             at += own.count * compared_group) {
            group_of<E> first;   // NOLINT(*-member-init): filled next
            group_of<G> second;  // NOLINT(*-member-init): filled next
            copy_aligned(&first, expected.as<E>() + at);
            copy_aligned(&second, got.as<G>() + at);
            ASSAY_UNROLL
            for (std::size_t i = 0; i < compared_group; ++i) {
                const double e = widened(first.values[i]);
                const double g = widened(second.values[i]);
                sums += product_sums<double>{e * e, g * g, e * g, (g - e) * (g - e)};
                if (std::abs(g - e) > found.greatest) {
                    found.greatest = std::abs(g - e);
                    found.worst = at + i;
                }
            }
            found.finite += compared_group;
        }
        found.greatest = std::max(found.greatest, 0.0);
        found.sums = {{sums.expected}, {sums.got}, {sums.both}, {sums.error}};
        return found;
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
