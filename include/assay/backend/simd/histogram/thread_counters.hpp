#pragma once

// The choice of how a histogram counts: by value, in copied counters, or directly.

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include <assay/backend/simd/histogram/cell_finders.hpp>
#include <assay/backend/simd/histogram/copied_counters.hpp>
#include <assay/backend/simd/histogram/count_by_value.hpp>
#include <assay/backend/simd/histogram/counting.hpp>
#include <assay/backend/simd/histogram/locators.hpp>
#include <assay/core/buffer.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The counters that each of `parts` threads needs for `size` elements at a time. With them made,
/// counting cannot fail.
template <class T>
class thread_counters {
public:
    thread_counters(std::size_t parts, std::uint64_t size, [[maybe_unused]] std::size_t slots) {
        if constexpr (few_valued<T>) {
            if (size >= value_counters<T>::least_that_pays) {
                by_value_ = make_buffer<value_counters<T>>(parts);
                return;
            }
        }
        if (has_copies && copied_counters::pay(size, slots)) {
            copied_ = make_buffer<copied_counters>(parts);
        }
    }

    /// `plan` is a `bin_plan` or a `cell_rule`, with no more slots than the constructor was told.
    template <class Plan>
    void count(std::size_t thread, const strided<T>& x, interval part, const Plan& plan,
               std::span<std::uint64_t> slots) const {
        with_finder<T>(plan, [&](const auto& finder) {
            const direct_counter<T> direct{finder, slots.size()};
            if constexpr (few_valued<T>) {
                if (by_value_) {
                    by_value_[thread].count(x, part, finder, slots);
                    return;
                }
            }
            if constexpr (has_copies) {
                if (copied_) {
                    count_in_copies(copied_[thread], x, part, {finder, slots.size()},
                                    {finder, slots.size()}, direct, slots);
                    return;
                }
            }
            count_directly(x, part, direct, slots);
        });
    }

private:
    /// Bytes are counted by value long before copies would pay.
    static constexpr bool has_copies = sizeof(T) > 1;

    static void count_in_copies(copied_counters& counters, const strided<T>& x, interval part,
                                const copied_counters::counter_of<T, 1>& singly,
                                const copied_counters::counter_of<T, 2>& in_pairs,
                                const direct_counter<T>& rest, std::span<std::uint64_t> slots) {
        if (copied_counters::pay(part.size() / 2, slots.size() * slots.size())) {
            counters.count<2>(x, part, in_pairs, rest, slots);
        } else {
            counters.count<1>(x, part, singly, rest, slots);
        }
    }

    buffer<value_counters<std::conditional_t<few_valued<T>, T, bool>>> by_value_;
    buffer<copied_counters> copied_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
