#pragma once

// What a graph is declared from.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include <assay/adapt/owned.hpp>

namespace assay {

/// A string literal as a template argument.
template <std::size_t size>
struct name_literal {
    // NOLINTBEGIN(*-avoid-c-arrays): nvcc passes the member back to the first constructor
    char chars[size]{};

    constexpr name_literal(const char (&text)[size]) { std::copy_n(text, size, chars); }
    // NOLINTEND(*-avoid-c-arrays)
    constexpr explicit name_literal(std::string_view text) { text.copy(chars, size - 1); }

    [[nodiscard]] constexpr std::string_view view() const { return {chars, size - 1}; }
};

namespace detail {

enum class role : std::uint8_t { input, state, node, update, output };

struct declaration {
    role kind;
    /// For an update, the state that it sets.
    std::string_view name;
    std::span<const std::string_view> reads;

    [[nodiscard]] constexpr bool has_value() const { return kind <= role::node; }
};

/// `held` is a state's value or a node's function.
template <role kind, class Held, name_literal name, name_literal... reads>
struct part {
    static constexpr std::array<std::string_view, sizeof...(reads)> read_names{reads.view()...};
    static constexpr declaration declared{kind, name.view(), read_names};

    Held held;
};

}  // namespace detail

/// The value of a node that returns void.
struct nothing {};

template <class Part>
concept graph_part = std::same_as<decltype(Part::declared), const detail::declaration>;

/// An argument of `run`.
template <name_literal name>
[[nodiscard]] detail::part<detail::role::input, nothing, name> input() {
    return {};
}

/// A value that lasts from one run to the next.
template <name_literal name, std::move_constructible Value>
[[nodiscard]] detail::part<detail::role::state, detail::owned_t<Value>, name> state(Value initial) {
    return {detail::owned(std::move(initial))};
}

/// The value `function(exec, inputs...)`. Inputs come as const references.
template <name_literal name, name_literal... inputs, std::move_constructible Function>
[[nodiscard]] detail::part<detail::role::node, Function, name, inputs...> node(Function function) {
    return {std::move(function)};
}

/// Sets the state `target` to the value `source` at the end of each run.
template <name_literal target, name_literal source>
[[nodiscard]] detail::part<detail::role::update, nothing, target, source> update() {
    return {};
}

/// A result of `run`. A state is returned as it was during the run.
template <name_literal name>
[[nodiscard]] detail::part<detail::role::output, nothing, name, name> output() {
    return {};
}

}  // namespace assay
