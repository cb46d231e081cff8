#pragma once

// How the simd backend splits the counting of ordinals among threads. backend/kernels.hpp has the
// contract, and the folder quantiles/ has the vector loops.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <assay/backend/simd/histogram.hpp>
#include <assay/backend/simd/quantiles/bracket_counter.hpp>
#include <assay/core/buffer.hpp>
#include <assay/core/runs.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Each block of the tensor goes through the sieves of all brackets while it is in the cache.
template <class Ordinal>
void sieve_in_parts(std::size_t parts, const strided<Ordinal>& x,
                    const ordinal_pass<Ordinal>& pass) {
    using counter = bracket_counter<Ordinal>;
    const std::size_t brackets = pass.targets.size();
    const auto counters = make_buffer<counter>(parts * brackets);
    std::vector<candidate_totals> totals(brackets);
    other_threads_slots others{parts, pass.slots.size()};
    for_each_part(parts, x.size(), [&](std::size_t thread, interval part) {
        const std::span<counter> own{&counters[thread * brackets], brackets};
        for (std::size_t i = 0; i < brackets; ++i) {
            own[i].start(pass.targets[i], thread == 0 ? pass.slots : others.of(thread), part.size(),
                         totals[i]);
        }
        run_reader<Ordinal> reader{x, part, counter::block};
        for (auto run = reader.next(); !run.empty(); run = reader.next()) {
            for (counter& each : own) {
                each.add(run, pass.rule);
            }
        }
        for (counter& each : own) {
            each.finish();
        }
    });
    others.add_to(pass.slots);
    for (std::size_t i = 0; i < brackets; ++i) {
        pass.targets[i].candidates->size = totals[i].size;
        std::ranges::copy(totals[i].repeats, pass.targets[i].candidates->repeats.begin());
    }
}

template <class Bits>
void count_ordinals(simd exec, const strided<Bits>& x, const ordinal_pass<ordinal_t<Bits>>& pass) {
    const std::size_t parts = count_parts(
        exec, x.size(), std::max<std::uint64_t>(tuning::least_per_thread, pass.slots.size()));
    if constexpr (sizeof(Bits) >= 4) {
        sieve_in_parts(parts, x, pass);
    } else {
        const auto& only = pass.targets.front();
        count_in_parts(parts, as_bytes(x), bulk_counting::by_value,
                       any_finder::of<Bits, narrow_ordinal_finder<Bits>, true>(pass.rule),
                       pass.slots.subspan(only.first_slot, only.plan->slots()));
    }
}

}  // namespace assay::detail::inline ASSAY_TARGET
