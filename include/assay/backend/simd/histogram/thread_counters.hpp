#pragma once

// Chooses how a histogram counts: by value, in copied counters, or directly.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include <assay/backend/simd/function_ref.hpp>
#include <assay/backend/simd/histogram/copied_counters.hpp>
#include <assay/backend/simd/histogram/count_by_value.hpp>
#include <assay/backend/simd/histogram/counting.hpp>
#include <assay/core/buffer.hpp>
#include <assay/core/runs.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// How the elements of a type can be counted when there are very many.
enum class bulk_counting : std::uint8_t { by_slot, by_value, as_bools };

template <class T>
consteval bulk_counting bulk_counting_of() {
    if constexpr (std::same_as<T, bool>) {
        return bulk_counting::as_bools;
    }
    return countable_by_value<T> ? bulk_counting::by_value : bulk_counting::by_slot;
}

/// The working memory of `parts` threads, each of which counts about `count` elements of `size`
/// bytes at a time into at most `slots` slots. The constructor does all the allocation, so counting
/// cannot fail.
template <std::size_t size>
class thread_counters {
public:
    thread_counters(bulk_counting bulk, std::size_t parts, std::uint64_t count, std::size_t slots)
        : are_bools_{bulk == bulk_counting::as_bools} {
        if (counts_by_value(bulk, count)) {
            by_value_ = make_buffer<value_table>(parts);
        } else if (copied_counters::are_worthwhile(count, slots)) {
            copied_ = make_buffer<copied_counters>(parts);
        }
    }

    /// Whether there are so few elements that they are best counted in the slots themselves.
    static bool counts_directly(bulk_counting bulk, std::uint64_t count, std::size_t slots) {
        return !counts_by_value(bulk, count) && !copied_counters::are_worthwhile(count, slots);
    }

    /// Adds the counts of the elements `part` of `x` to `slots`, in the memory of `thread`. There
    /// must be no more slots than the constructor was given.
    void count(std::size_t thread, const strided_bytes<size>& x, interval part,
               const any_finder& finder, std::span<std::uint64_t> slots) const {
        if (size <= 2 && by_value_) {
            count_by_value(by_value_[thread], x, part, finder, slots);
        } else if (copied_) {
            copied_counters& counters = copied_[thread];
            counters.start(slots, part.size());
            visit_runs(x, part,
                       [&](const void* run, std::size_t n) { counters.count(finder, run, n); });
            counters.finish();
        } else if (x.is_contiguous()) {
            finder.count(x.data() + part.begin, part.size(), {slots});
        } else {
            visit_runs(x, part,
                       [&](const void* run, std::size_t n) { finder.count(run, n, {slots}); });
        }
    }

private:
    using value_table = value_counters<size == 2 ? 2 : 1>;

    static bool counts_by_value(bulk_counting bulk, std::uint64_t count) {
        return size <= 2 && bulk != bulk_counting::by_slot && count >= value_table::least_elements;
    }

    [[gnu::noinline]] static void visit_runs(const strided_bytes<size>& x, interval part,
                                             function_ref<void(const void*, std::size_t)> visit) {
        run_reader<element_bytes<size>> reader{x, part, copied_counters::capacity};
        for (auto run = reader.next(); !run.empty(); run = reader.next()) {
            visit(run.data(), run.size());
        }
    }

    void count_by_value(value_table& table, const strided_bytes<size>& x, interval part,
                        const any_finder& finder, std::span<std::uint64_t> slots) const {
        for (std::uint64_t begin = part.begin; begin < part.end; begin += value_table::capacity) {
            table.start();
            visit_runs(x, {begin, std::min(begin + value_table::capacity, part.end)},
                       [&](const void* run, std::size_t n) {
                           size == 1 && are_bools_
                               ? table.count_bools({static_cast<const bool*>(run), n})
                               : table.count(run, n);
                       });
            table.add_to(slots, finder);
        }
    }

    bool are_bools_;
    buffer<value_table> by_value_;
    buffer<copied_counters> copied_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
