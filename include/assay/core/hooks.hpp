#pragma once

// What a monitor is, and how graphs and probes call several of them.

#include <array>
#include <chrono>
#include <exception>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <assay/core/notices.hpp>
#include <assay/core/side.hpp>
#include <assay/core/step.hpp>
#include <assay/core/text.hpp>

namespace assay {
namespace detail {

template <class M, class Backend, class... Inputs>
concept has_before = requires(M& m, const Backend& exec, const step& at, const Inputs&... inputs) {
    m.before(exec, at, inputs...);
};

template <class M, class Backend, class... Values>
concept has_after = requires(M& m, const Backend& exec, const step& at, const Values&... values) {
    m.after(exec, at, values...);
};

template <class M, class Backend, class... Inputs>
concept has_failed =
    requires(M& m, const Backend& exec, const step& at, const std::exception_ptr& thrown,
             const Inputs&... inputs) { m.failed(exec, at, thrown, inputs...); };

template <class M>
concept asks_for_time = std::remove_reference_t<M>::needs_time;

/// True for the built-in guards and recorders. Their silence is taken for a verdict, so a probe
/// warns when it gives them a value that they cannot read.
template <class M>
inline constexpr bool judges_values = false;

}  // namespace detail

/// What can be given as a monitor. Its hooks are checked once the types of the steps are known.
template <class M>
concept monitor_object = std::is_class_v<std::remove_reference_t<M>>;

/// A monitor with a hook that accepts a step of these types.
template <class M, class Backend, class Output, class... Inputs>
concept monitor_of =
    detail::has_before<M, Backend, Inputs...> || detail::has_after<M, Backend, Output, Inputs...> ||
    detail::has_failed<M, Backend, Inputs...>;

namespace detail {

/// Monitors, each a value or a reference, as one monitor. Hooks fire in order, where they fit.
template <class... Monitors>
struct monitor_set {
    static constexpr bool needs_time = (asks_for_time<Monitors> || ...);

    template <class Backend, class Output, class... Inputs>
    static constexpr std::array<bool, sizeof...(Monitors)> fitting{
        monitor_of<Monitors, Backend, Output, Inputs...>...};

    /// A const graph or filter still calls the monitors that it holds.
    mutable std::tuple<Monitors...> monitors;

    template <class Backend, class... Inputs>
        requires(has_before<Monitors, Backend, Inputs...> || ...)
    void before(const Backend& exec, const step& at, const Inputs&... inputs) const {
        for_each([&]<class M>(M& monitor) {
            if constexpr (has_before<M, Backend, Inputs...>) {
                monitor.before(exec, at, inputs...);
            }
        });
    }

    template <class Backend, class... Values>
        requires(has_after<Monitors, Backend, Values...> || ...)
    void after(const Backend& exec, const step& at, const Values&... values) const {
        for_each([&]<class M>(M& monitor) {
            if constexpr (has_after<M, Backend, Values...>) {
                monitor.after(exec, at, values...);
            }
        });
    }

    template <class Backend, class... Inputs>
        requires(has_failed<Monitors, Backend, Inputs...> || ...)
    void failed(const Backend& exec, const step& at, const std::exception_ptr& thrown,
                const Inputs&... inputs) const {
        for_each([&]<class M>(M& monitor) {
            if constexpr (has_failed<M, Backend, Inputs...>) {
                monitor.failed(exec, at, thrown, inputs...);
            }
        });
    }

    /// The names that the monitors' filters list, and that no step has had.
    [[nodiscard]] std::vector<std::string> unmatched() const {
        std::vector<std::string> all;
        for_each([&](const auto& monitor) {
            if constexpr (requires { append_new(all, monitor.unmatched()); }) {
                append_new(all, monitor.unmatched());
            }
        });
        return all;
    }

    template <class Notice>
    friend void assay_notify(const monitor_set& set, const Notice& notice) {
        set.for_each([&](auto& monitor) { notify(monitor, notice); });
    }

private:
    template <class Call>
    void for_each(Call call) const {
        std::apply([&](auto&... monitor) { (call(monitor), ...); }, monitors);
    }
};

/// Reads the clock only if it is `running`.
template <bool running>
class stopwatch {
public:
    template <class Backend>
    explicit stopwatch(const Backend& exec) : start_{now(exec)} {}

    template <class Backend>
    [[nodiscard]] double seconds(const Backend& exec) const {
        return std::chrono::duration<double>{now(exec) - start_}.count();
    }

private:
    template <class Backend>
    static std::chrono::steady_clock::time_point now([[maybe_unused]] const Backend& exec) {
        if constexpr (running) {
            if constexpr (is_device_backend<Backend>) {
                exec.wait();
            }
            return std::chrono::steady_clock::now();
        }
        return {};
    }

    std::chrono::steady_clock::time_point start_;
};

}  // namespace detail
}  // namespace assay
