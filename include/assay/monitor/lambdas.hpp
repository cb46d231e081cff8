#pragma once

// Monitors with one hook, from a function that takes the hook's arguments. As with std::function,
// a const one may call a mutable function.

#include <concepts>
#include <functional>
#include <utility>

namespace assay {

template <std::move_constructible Function>
struct before_hook {
    mutable Function function;

    template <class... Arguments>
        requires std::invocable<Function&, const Arguments&...>
    void before(const Arguments&... arguments) const {
        std::invoke(function, arguments...);
    }
};

template <std::move_constructible Function>
struct after_hook {
    mutable Function function;

    template <class... Arguments>
        requires std::invocable<Function&, const Arguments&...>
    void after(const Arguments&... arguments) const {
        std::invoke(function, arguments...);
    }
};

template <std::move_constructible Function>
struct failure_hook {
    mutable Function function;

    template <class... Arguments>
        requires std::invocable<Function&, const Arguments&...>
    void failed(const Arguments&... arguments) const {
        std::invoke(function, arguments...);
    }
};

/// `function(exec, step, inputs...)`.
template <std::move_constructible Function>
[[nodiscard]] before_hook<Function> before(Function function) {
    return {std::move(function)};
}

/// `function(exec, step, output, inputs...)`.
template <std::move_constructible Function>
[[nodiscard]] after_hook<Function> after(Function function) {
    return {std::move(function)};
}

/// `function(exec, step, exception_ptr, inputs...)`, when a node throws. The exception then goes
/// on.
template <std::move_constructible Function>
[[nodiscard]] failure_hook<Function> on_failure(Function function) {
    return {std::move(function)};
}

}  // namespace assay
