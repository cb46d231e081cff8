#pragma once

// The sources of counting.hpp that read one tensor, and find the slots of its values.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <assay/backend/device/histogram/counting.hpp>
#include <assay/rules/summary/value_bounds.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Calls `visit(values)` for a worker's share, with at most four values at a time. The slots of
/// more would not fit in registers beside the loads that are under way.
template <reading how, class T, class Visit>
ASSAY_DEVICE void read_in_fours(const device_elements<T>& x, const worker& own,
                                const Visit& visit) {
    x.template read_share<how>(own, [&]<std::size_t size>(const std::array<T, size>& values,
                                                          std::uint64_t, std::uint64_t) {
        if constexpr (size <= 4) {
            visit(values);
        } else {
            ASSAY_UNROLL
            for (std::size_t i = 0; i < size; i += 4) {
                visit(std::array<T, 4>{values[i], values[i + 1], values[i + 2], values[i + 3]});
            }
        }
    });
}

template <class T, class Locator>
struct value_source : plain_source {
    device_elements<T> x;
    Locator locator;

    [[nodiscard]] ASSAY_DEVICE bool is_quick(const worker& /*own*/) const {
        return locator.is_quick();
    }

    template <reading how, class Count>
    [[nodiscard]] ASSAY_DEVICE nothing read(const worker& own, const Count& count) const {
        read_in_fours<how>(
            x, own, [&](const auto& values) { count(locator.template slots_of<how>(values)); });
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
        read_in_fours<how>(
            x, own, [&](const auto& values) { count(locator.template slots_of<how>(values)); });
        return {};
    }
};

/// The least and the greatest of the finite values so far.
template <class Number>
struct finite_bounds {
    Number least = std::numeric_limits<Number>::max();
    Number greatest = std::numeric_limits<Number>::lowest();

    template <class T, std::size_t size>
    ASSAY_DEVICE void add(const std::array<T, size>& values) {
        if constexpr (real_element<T>) {
            if (!is_finite(sum_of(values))) [[unlikely]] {
                ASSAY_UNROLL
                for (std::size_t i = 0; i < size; ++i) {
                    if (is_finite(values[i])) {
                        add_finite(widened(values[i]));
                    }
                }
                return;
            }
        }
        ASSAY_UNROLL
        for (std::size_t i = 0; i < size; ++i) {
            add_finite(widened(values[i]));
        }
    }

    [[nodiscard]] ASSAY_DEVICE value_bounds result() const {
        return least > greatest
                   ? value_bounds{}
                   : value_bounds{to_double(exact_value(least)), to_double(exact_value(greatest))};
    }

private:
    ASSAY_DEVICE void add_finite(Number value) {
        if constexpr (real_element<Number>) {
            least = std::fmin(least, value);
            greatest = std::fmax(greatest, value);
        } else {
            least = std::min(least, value);
            greatest = std::max(greatest, value);
        }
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
        finite_bounds<widened_t<T>> found;
        read_in_fours<how>(x, own, [&](const auto& values) {
            found.add(values);
            count(locator.template slots_of<how>(values));
        });
        return found.result();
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
