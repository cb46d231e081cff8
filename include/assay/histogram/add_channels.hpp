#pragma once

// Counts the channels of a tensor in the states of their histograms. per_channel.hpp has checked
// the arguments.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <assay/core/channels.hpp>
#include <assay/core/runs.hpp>
#include <assay/histogram/batch_facts.hpp>
#include <assay/histogram/fixed_state.hpp>
#include <assay/histogram/streaming_state.hpp>
#include <assay/rules/histogram/channel_counts.hpp>

namespace assay::detail {

/// Whether the backend can count in some histograms with this type of state without their plans.
template <class Backend, class State>
inline constexpr bool may_need_no_plan = false;

template <class Backend, class Number>
inline constexpr bool may_need_no_plan<Backend, fixed_state<Number, linear>> =
    takes_even_bins<Backend> && is_exact_in_float<Number>;

template <class State>
concept shares_plans = requires(const State& state) { state.has_bins_of(state); };

/// Returns the state whose plan counts the channel of `own`. Equal fixed bins share the plan of the
/// first channel, so that it is made once, and kernels can tell.
template <class State>
const State* planner_for(const State* own, [[maybe_unused]] const State* first) {
    if constexpr (shares_plans<State>) {
        return own->has_bins_of(*first) ? first : own;
    } else {
        return own;
    }
}

/// Counts each channel in the slots of the state with the same index. The caller adds to the
/// totals and the facts.
template <class Backend, class Stored, class State>
void count_channels(const Backend& exec, const channels<Stored>& x,
                    const std::vector<State*>& states) {
    const auto count_with = [&]<class Plan>(const Plan* (*plan_of)(const State&)) {
        std::vector<channel_counts<Plan>> targets(x.count);
        for (std::size_t channel = 0; channel < x.count; ++channel) {
            targets[channel] = {plan_of(*planner_for(states[channel], states[0])),
                                states[channel]->slots};
        }
        count_slots_per_channel(exec, x, targets);
    };
    if constexpr (may_need_no_plan<Backend, State>) {
        if (std::ranges::all_of(states, &State::float_edges)) {
            count_with(+[](const State& state) { return state.float_edges(); });
            return;
        }
    }
    count_with(+[](const State& state) { return &state.plan(); });
}

/// Adds each channel to the fixed histogram with the same index.
template <class Backend, class Stored, class Number, class Spacing>
void add_channels(const Backend& exec, const std::vector<fixed_state<Number, Spacing>*>& states,
                  const channels<Stored>& x) {
    const std::vector<value_facts> facts = facts_per_channel(exec, x, states);
    count_channels(exec, x, states);
    for (std::size_t channel = 0; channel < x.count; ++channel) {
        states[channel]->total += x.first.size();
        if (!facts.empty()) {
            states[channel]->facts += facts[channel];
        }
    }
}

/// Channels of up to this many values go to `add_short_channels`. For longer ones, its scalar pass
/// over the channels with strays would cost more than a vector pass over all.
inline constexpr std::uint64_t most_short_channel_values = 256;

/// Returns a copy of `state` that also has the strays of `x`, which `state` has just counted.
template <class T, class Spacing>
streaming_state<Spacing> with_strays(const streaming_state<Spacing>& state, const strided<T>& x) {
    const cell_rule<Spacing>& plan = state.plan();
    std::array<T, most_short_channel_values> strays;  // NOLINT(*-member-init): written first
    std::size_t count = 0;
    value_range<T> range;
    for_each_element(x, [&](const T& value) {
        if (plan.slot_of(value) == plan.stray_slot()) {
            strays[count++] = value;
            range.add(value, plan.filter());
        }
    });
    streaming_state<Spacing> wider = state.widened_to(state.span_with(range));
    for (std::size_t i = 0; i < count; ++i) {
        ++wider.slots[wider.plan().slot_of(strays[i])];
    }
    return wider;
}

/// Adds short channels in host memory to streaming histograms, without first finding their ranges.
/// It counts them in the present cells, and then widens the few histograms that got strays. If that
/// runs out of memory, it takes all the counts back.
template <class Backend, class T, class Spacing>
void add_short_channels(const Backend& exec, const std::vector<streaming_state<Spacing>*>& states,
                        const channels<T>& x) {
    struct watched_rule {
        cell_rule<Spacing> rule;
        value_bounds bounds;
    };
    std::vector<watched_rule> rules(x.count);
    std::vector<channel_counts<cell_rule<Spacing>>> targets(x.count);
    for (std::size_t channel = 0; channel < x.count; ++channel) {
        const cell_rule<Spacing>& plan = states[channel]->plan();
        // Starting from the known bounds spares most channels an atomic write.
        rules[channel].bounds = states[channel]->facts.bounds;
        rules[channel].rule = {plan.span, plan.abs, &rules[channel].bounds};
        targets[channel] = {&rules[channel].rule, states[channel]->slots};
    }
    count_slots_per_channel(exec, x, targets);
    std::vector<std::pair<std::size_t, streaming_state<Spacing>>> wider;
    try {
        for (std::size_t channel = 0; channel < x.count; ++channel) {
            if (states[channel]->slots.back() > 0) {
                wider.emplace_back(channel, with_strays(*states[channel], x[channel]));
            }
        }
    } catch (...) {
        for (std::size_t channel = 0; channel < x.count; ++channel) {
            streaming_state<Spacing>& state = *states[channel];
            for_each_element(x[channel],
                             [&](const T& v) { --state.slots[state.plan().slot_of(v)]; });
        }
        throw;
    }
    for (auto& [channel, state] : wider) {
        *states[channel] = std::move(state);
    }
    for (std::size_t channel = 0; channel < x.count; ++channel) {
        states[channel]->finish_count(x.first.size(), rules[channel].bounds);
    }
}

/// Adds each channel to the streaming histogram with the same index. A channel that needs other
/// cells is counted in a widened copy of its histogram, so that a failure changes nothing.
template <class Backend, class Stored, class Spacing>
void add_channels(const Backend& exec, const std::vector<streaming_state<Spacing>*>& states,
                  const channels<Stored>& x) {
    for (std::size_t channel = 0; channel < x.count; ++channel) {
        if (states[channel]->plan().abs != states[0]->plan().abs) {
            fail("add_per_channel: streaming histograms 0 and ", channel, " differ in abs");
        }
    }
    if constexpr (!is_device_backend<Backend>) {
        if (x.first.size() <= most_short_channel_values) {
            add_short_channels(exec, states, x);
            return;
        }
    }
    const auto ranges = find_value_range_per_channel(exec, x, states[0]->plan().filter());
    std::vector<std::unique_ptr<streaming_state<Spacing>>> wider(x.count);
    std::vector<streaming_state<Spacing>*> targets = states;
    for (std::size_t channel = 0; channel < x.count; ++channel) {
        const streaming_state<Spacing>& state = *states[channel];
        if (const cell_span span = state.span_with(ranges[channel]); span != state.plan().span) {
            wider[channel] = std::make_unique<streaming_state<Spacing>>(state.widened_to(span));
            targets[channel] = wider[channel].get();
        }
    }
    count_channels(exec, x, targets);
    for (std::size_t channel = 0; channel < x.count; ++channel) {
        if (wider[channel]) {
            *states[channel] = std::move(*wider[channel]);
        }
        states[channel]->finish_count(x.first.size(), ranges[channel].bounds);
    }
}

}  // namespace assay::detail
