#pragma once

// Chooses how a histogram counts: by value, in copied counters, or directly.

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

/// The working memory of `parts` threads, each of which counts about `size` elements at a time into
/// at most `slots` slots. The constructor does all the allocation, so counting cannot fail.
template <class T>
class thread_counters {
public:
    thread_counters(std::size_t parts, std::uint64_t size, [[maybe_unused]] std::size_t slots) {
        if constexpr (countable_by_value<T>) {
            if (size >= value_counters<T>::least_elements) {
                by_value_ = make_buffer<value_counters<T>>(parts);
                return;
            }
        }
        if (has_copies && copied_counters::are_worthwhile(size, slots)) {
            copied_ = make_buffer<copied_counters>(parts);
        }
    }

    /// Adds the counts of the elements `part` of `x` to `slots`, in the memory of `thread`. `plan`
    /// is a `bin_plan` or a `cell_rule`, with no more slots than the constructor was given.
    template <class Plan>
    void count(std::size_t thread, const strided<T>& x, interval part, const Plan& plan,
               std::span<std::uint64_t> slots) const {
        with_finder<T>(plan, [&](const auto& finder) {
            const direct_counter<T> direct{finder, slots.size()};
            if constexpr (countable_by_value<T>) {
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
    /// 8-bit elements never use `copied_counters`, since counting by value starts to save time at
    /// much smaller sizes.
    static constexpr bool has_copies = sizeof(T) > 1;

    /// Counts in pairs if there are few enough pairs of slots and enough elements, and otherwise
    /// singly.
    static void count_in_copies(copied_counters& counters, const strided<T>& x, interval part,
                                const copied_counters::counter_of<T, 1>& singly,
                                const copied_counters::counter_of<T, 2>& in_pairs,
                                const direct_counter<T>& rest, std::span<std::uint64_t> slots) {
        if (copied_counters::are_worthwhile(part.size() / 2, slots.size() * slots.size())) {
            counters.count<2>(x, part, in_pairs, rest, slots);
        } else {
            counters.count<1>(x, part, singly, rest, slots);
        }
    }

    buffer<value_counters<std::conditional_t<countable_by_value<T>, T, bool>>> by_value_;
    buffer<copied_counters> copied_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
