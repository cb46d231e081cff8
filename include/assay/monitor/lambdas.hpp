#pragma once

// Makes a monitor with one hook from a function that takes the hook's arguments. As with
// std::function, a const monitor may call a mutable function.

#include <concepts>
#include <functional>
#include <utility>

namespace assay {

/// A monitor whose only hook is `before`. `assay::before` makes one.
template <std::move_constructible Function>
struct before_hook {
    /// The function that the hook calls.
    mutable Function function;

    /// Calls `function(exec, step, inputs...)`.
    template <class... Arguments>
        requires std::invocable<Function&, const Arguments&...>
    void before(const Arguments&... arguments) const {
        std::invoke(function, arguments...);
    }
};

/// A monitor whose only hook is `after`. `assay::after` makes one.
template <std::move_constructible Function>
struct after_hook {
    /// The function that the hook calls.
    mutable Function function;

    /// Calls `function(exec, step, output, inputs...)`.
    template <class... Arguments>
        requires std::invocable<Function&, const Arguments&...>
    void after(const Arguments&... arguments) const {
        std::invoke(function, arguments...);
    }
};

/// A monitor whose only hook is `failed`. `assay::on_failure` makes one.
template <std::move_constructible Function>
struct failure_hook {
    /// The function that the hook calls.
    mutable Function function;

    /// Calls `function(exec, step, exception_ptr, inputs...)`.
    template <class... Arguments>
        requires std::invocable<Function&, const Arguments&...>
    void failed(const Arguments&... arguments) const {
        std::invoke(function, arguments...);
    }
};

/// Returns a monitor that calls `function(exec, step, inputs...)` before each node whose inputs the
/// function accepts. A probe never calls it.
template <std::move_constructible Function>
[[nodiscard]] before_hook<Function> before(Function function) {
    return {std::move(function)};
}

/// Returns a monitor that calls `function(exec, step, output, inputs...)` after each step whose
/// values the function accepts.
template <std::move_constructible Function>
[[nodiscard]] after_hook<Function> after(Function function) {
    return {std::move(function)};
}

/// Returns a monitor that calls `function(exec, step, exception_ptr, inputs...)` when a node
/// throws. The exception then continues to the caller of `run`.
template <std::move_constructible Function>
[[nodiscard]] failure_hook<Function> on_failure(Function function) {
    return {std::move(function)};
}

}  // namespace assay
