#pragma once

// What a monitor is, and how graphs and probes call several of them.

#include <array>
#include <chrono>
#include <cstdint>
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

/// True for the built-in guards and recorders. A user takes their silence to mean that the values
/// were fine, so a probe warns when it gives them a value that they cannot read.
template <class M>
inline constexpr bool judges_values = false;

/// A recorder summarises every output, and that summary also tells a guard whether the output is
/// clean. So where both watch a step, they share one record of its output, and memory is read once.
/// Such a monitor has the friend `assay_after(monitor, shared, exec, step, output, inputs...)`.
enum class record_use : std::uint8_t { none, guards, records };

template <class M>
inline constexpr record_use record_use_of = record_use::none;

/// Holds that record. monitor/value_record.hpp defines it for the outputs that can share one.
template <class Output>
class shared_record {};

}  // namespace detail

/// A type that can be passed as a monitor, which is any class. Its hooks are checked later, by
/// `monitor_of`, once the types of the steps are known.
template <class M>
concept monitor_object = std::is_class_v<std::remove_reference_t<M>>;

/// A monitor with at least one hook that accepts a step of these types. The hooks are the member
/// functions:
/// - `before(exec, step, inputs...)`, called before the step runs;
/// - `after(exec, step, output, inputs...)`, called with its result;
/// - `failed(exec, step, exception_ptr, inputs...)`, called if it throws.
template <class M, class Backend, class Output, class... Inputs>
concept monitor_of =
    detail::has_before<M, Backend, Inputs...> || detail::has_after<M, Backend, Output, Inputs...> ||
    detail::has_failed<M, Backend, Inputs...>;

namespace detail {

/// Combines several monitors, each held by value or by reference, into one. Each hook calls the
/// monitors in order, and skips those that have no such hook for the step's types.
template <class... Monitors>
struct monitor_set {
    static constexpr bool needs_time = (asks_for_time<Monitors> || ...);

    /// For each monitor, whether it has a hook that accepts a step of these types.
    template <class Backend, class Output, class... Inputs>
    static constexpr std::array<bool, sizeof...(Monitors)> fitting{
        monitor_of<Monitors, Backend, Output, Inputs...>...};

    /// This is mutable so that a const graph or filter can still call the monitors that it holds.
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

    template <class Backend, class Output, class... Inputs>
        requires(has_after<Monitors, Backend, Output, Inputs...> || ...)
    void after(const Backend& exec, const step& at, const Output& output,
               const Inputs&... inputs) const {
        using record = shared_record<std::conditional_t<guards_and_records, Output, void>>;
        [[maybe_unused]] record shared;
        for_each([&]<class M>(M& monitor) {
            if constexpr (!std::is_empty_v<record> && use_of<M> != record_use::none) {
                assay_after(monitor, shared, exec, at, output, inputs...);
            } else if constexpr (has_after<M, Backend, Output, Inputs...>) {
                monitor.after(exec, at, output, inputs...);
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

    /// Returns the names that the monitors' filters list, but that no step has had so far.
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
    template <class M>
    static constexpr record_use use_of = record_use_of<std::remove_cvref_t<M>>;

    static constexpr bool guards_and_records = ((use_of<Monitors> == record_use::guards) || ...) &&
                                               ((use_of<Monitors> == record_use::records) || ...);

    template <class Call>
    void for_each(Call call) const {
        std::apply([&](auto&... monitor) { (call(monitor), ...); }, monitors);
    }
};

/// Measures the time since its construction. On a device backend, it waits for the queued work
/// before each reading. If `running` is false, it does nothing and reports 0.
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
