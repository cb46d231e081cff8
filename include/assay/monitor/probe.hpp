#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

#include <assay/core/backend.hpp>
#include <assay/core/hooks.hpp>
#include <assay/core/owned.hpp>

// Files that differ in ASSAY_NO_PROBES get types that differ, and so can be linked together.
#ifdef ASSAY_NO_PROBES
namespace assay::inline probes_off {
constexpr bool probes_are_on = false;
#else
namespace assay::inline probes_on {
constexpr bool probes_are_on = true;
#endif

/// Shows values to monitors from any program, without a graph. It keeps lvalue monitors by
/// reference and rvalues by value. With ASSAY_NO_PROBES defined, a call does nothing.
template <backend Backend, monitor_object... Monitors>
class probe {
public:
    explicit probe(const Backend& exec, Monitors&&... monitors)
        : exec_{exec}, hooks_{{std::forward<Monitors>(monitors)...}} {}

    /// Calls `after` on each monitor, with the next index.
    template <class Output, class... Inputs>
    void operator()([[maybe_unused]] std::string_view name, [[maybe_unused]] const Output& output,
                    [[maybe_unused]] const Inputs&... inputs) {
        if constexpr (probes_are_on) {
            show({name, index_++, {}, watch_.seconds(exec_)}, detail::settled(output),
                 detail::settled(inputs)...);
            watch_ = stopwatch{exec_};
        }
    }

    /// Makes the next index 0, as at the start of a graph's run.
    void next_run() {
        index_ = 0;
        watch_ = stopwatch{exec_};
    }

private:
    using hooks = detail::monitor_set<Monitors...>;
    using stopwatch = detail::stopwatch<probes_are_on && hooks::needs_time>;

    template <class Output, class... Inputs>
    void show([[maybe_unused]] const step& at, [[maybe_unused]] const Output& output,
              [[maybe_unused]] const Inputs&... inputs) {
        static_assert((monitor_of<Monitors, Backend, Output, Inputs...> && ...),
                      "assay: a monitor has no hook that fits this probe; write after(exec, step, "
                      "output, inputs...)");
        if constexpr (detail::has_after<hooks, Backend, Output, Inputs...>) {
            hooks_.after(exec_, at, output, inputs...);
        }
    }

    Backend exec_;
    hooks hooks_;
    std::size_t index_ = 0;
    stopwatch watch_{exec_};
};

template <backend Backend, monitor_object... Monitors>
probe(const Backend&, Monitors&&...) -> probe<Backend, Monitors...>;

}  // namespace assay::inline probes_on
