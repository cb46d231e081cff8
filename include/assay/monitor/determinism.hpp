#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <assay/core/buffer.hpp>
#include <assay/core/integer.hpp>
#include <assay/monitor/recorder.hpp>
#include <assay/monitor/replayer.hpp>

#ifdef __SANITIZE_ADDRESS__
extern "C" void __sanitizer_purge_allocator();  // NOLINT(*-reserved-identifier): GCC has no header
#endif

namespace assay {

struct determinism_options {
    integer<std::int64_t> trials = 10;
    /// With the number of the trial, this decides how the heap is shifted.
    integer<std::uint64_t> seed = 0;
};

/// Builds and runs a pipeline under the monitor that it is given.
template <class Run>
concept monitored_run = std::invocable<Run&, recorder&> && std::invocable<Run&, replayer&>;

namespace detail {

/// Takes blocks of many sizes and frees a shuffled half of them. While the rest are held, new
/// allocations land at other addresses, and in another order.
inline std::vector<buffer<std::byte>> shift_heap(std::uint64_t seed, std::int64_t trial) {
    std::mt19937_64 random{seed ^ (static_cast<std::uint64_t>(trial) * 0x9e3779b97f4a7c15)};
    std::vector<buffer<std::byte>> blocks(2048 + random() % 512);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        const std::uint64_t largest = i % 64 == 0 ? 1U << 18 : 16U << (i % 9);
        blocks[i] = make_buffer<std::byte>(1 + random() % largest);
        std::swap(blocks[i], blocks[random() % (i + 1)]);  // std::shuffle differs between libraries
    }
    for (std::size_t i = 0; i < blocks.size(); i += 2) {
        blocks[i].reset();
    }
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_purge_allocator();  // or it would keep the freed blocks from being used again
#endif
    return blocks;
}

/// `check_determinism` returns nothing, so it says on the standard error what it could not vouch
/// for.
inline void warn_of_gaps(const trace& recorded, const std::vector<uncompared_step>& not_compared) {
    std::string gaps;
    if (std::all_of(recorded.steps.begin(), recorded.steps.end(),
                    [](const recorded_step& step) { return step.is_note(); })) {
        gaps += "\n  the run showed the monitor only notes, so no values were compared";
    }
    if (!not_compared.empty()) {
        gaps += joined("\n  ", counted(not_compared.size(), "step"), " not compared; the first is ",
                       not_compared.front().text);
    }
    if (!recorded.unmatched.empty()) {
        gaps += joined("\n  ", unmatched_text(recorded.unmatched));
    }
    if (!gaps.empty()) {
        static_cast<void>(std::fputs(
            joined("check_determinism found no difference, but:", gaps, "\n").c_str(), stderr));
    }
}

}  // namespace detail

/// Records `run(monitor)` once, then replays it in each trial with the heap shifted. Throws
/// `mismatch_error` at the first step that differs, and an `error` if it could compare no step.
/// Lesser gaps, such as a step that it could not read, are named on the standard error.
template <monitored_run Run>
void check_determinism(Run&& run, const determinism_options& options = {}) {
    const std::int64_t trials = options.trials.within("check_determinism", "trials", 1);
    const std::uint64_t seed = options.seed.within("check_determinism", "seed", 0);
    recorder first;
    run(first);
    trace recorded = std::move(first).trace();
    recorded.complete = true;  // `run` has returned, so it has dealt with any exception
    if (recorded.size() == 0) {
        detail::fail(
            "check_determinism: the run showed the monitor no step; pass it to assay::monitored or "
            "assay::probe",
            recorded.unmatched.empty()
                ? ""
                : detail::joined("\n", detail::unmatched_text(recorded.unmatched)));
    }
    for (std::int64_t trial = 1; trial <= trials; ++trial) {
        replayer replay{recorded};
        const auto held = detail::shift_heap(seed, trial);
        try {
            run(replay);
            replay.finish();
            if (trial == trials) {
                detail::warn_of_gaps(recorded, replay.not_compared());
            }
        } catch (const mismatch_error& found) {
            throw mismatch_error{detail::joined("check_determinism, trial ", trial, " of ", trials,
                                                ": ", found.what()),
                                 found.step(), found.kind(), found.entry()};
        }
    }
}

}  // namespace assay
