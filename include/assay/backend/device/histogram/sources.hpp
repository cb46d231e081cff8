#pragma once

// The sources of counting.hpp that read one tensor, and find the slots of its values.

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <assay/backend/device/histogram/counting.hpp>
#include <assay/rules/summary/value_bounds.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

template <class T, class Locator>
struct value_source : plain_source {
    device_elements<T> x;
    Locator locator;

    [[nodiscard]] ASSAY_DEVICE bool is_quick(const worker& /*own*/) const {
        return locator.is_quick();
    }

    template <reading how, class Count>
    [[nodiscard]] ASSAY_DEVICE nothing read(const worker& own, const Count& count) const {
        x.template read_share<how>(own, [&](const auto& values, std::uint64_t, std::uint64_t) {
            count(locator.template slots_of<how>(values));
        });
        return {};
    }
};

/// Each channel has a locator of its own.
template <class T, class Locator>
struct channel_source : plain_source {
    device_elements<T> x;
    const on_device<Locator>* locators;

    [[nodiscard]] ASSAY_DEVICE bool is_quick(const worker& own) const {
        return raw(locators)[own.channel].is_quick();
    }

    template <reading how, class Count>
    [[nodiscard]] ASSAY_DEVICE nothing read(const worker& own, const Count& count) const {
        // A copy stays in registers, but a call would need it on the stack.
        const std::conditional_t<how == reading::quick, const Locator, const Locator&> locator =
            raw(locators)[own.channel];
        x.template read_share<how>(own, [&](const auto& values, std::uint64_t, std::uint64_t) {
            count(locator.template slots_of<how>(values));
        });
        return {};
    }
};

/// Also writes the bounds of the finite values that each block read.
template <class T, class Locator>
struct bounded_source {
    static constexpr std::size_t shared_words = summing_words<value_bounds>;

    device_elements<T> x;
    Locator locator;
    on_device<value_bounds>* bounds;

    [[nodiscard]] ASSAY_DEVICE bool is_quick(const worker& /*own*/) const {
        return locator.is_quick();
    }

    template <reading how, class Count>
    [[nodiscard]] ASSAY_DEVICE value_bounds read(const worker& own, const Count& count) const {
        using number = widened_t<T>;
        number least = std::numeric_limits<number>::max();
        number greatest = std::numeric_limits<number>::lowest();
        x.template read_share<how>(own, [&]<std::size_t size>(const std::array<T, size>& values,
                                                              std::uint64_t, std::uint64_t) {
            count(locator.template slots_of<how>(values));
            ASSAY_UNROLL
            for (std::size_t i = 0; i < size; ++i) {
                if constexpr (!real_element<T>) {
                    least = std::min(least, values[i]);
                    greatest = std::max(greatest, values[i]);
                } else if (const number value = widened(values[i]);
                           std::abs(value) <= std::numeric_limits<number>::max()) {
                    least = std::fmin(least, value);
                    greatest = std::fmax(greatest, value);
                }
            }
        });
        return least > greatest ? value_bounds{}
                                : value_bounds{to_double(exact_value(least)),
                                               to_double(exact_value(greatest))};
    }

    template <class Block>
    ASSAY_DEVICE void finish(const Block& block, const value_bounds& found) const {
        const value_bounds all = sum_in_block(block, found);
        if (block.thread() == 0) {
            raw(bounds)[block.index()] = all;
        }
    }
};

}  // namespace assay::detail::inline ASSAY_SYSTEM
