#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include <assay/adapt/owned.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/hooks.hpp>
#include <assay/graph/describe.hpp>
#include <assay/graph/execution.hpp>
#include <assay/graph/flat_tuple.hpp>
#include <assay/graph/parts.hpp>
#include <assay/graph/wiring.hpp>

namespace assay {
namespace detail {

/// Lets a monitored graph pass its hooks to the graph within.
struct graph_access {
    template <class Graph, class... Arguments>
    static auto run(Graph& graph, Arguments&... arguments) {
        return Graph::run_with(graph, arguments...);
    }
};

template <class Graph>
inline constexpr bool is_graph = false;

}  // namespace detail

/// A pipeline whose order is fixed at compile time: of the nodes that are ready, the one declared
/// first runs. A result is released after its last use.
template <graph_part... Parts>
class graph {
    using plan = detail::plan_of<Parts...>;
    static constexpr bool is_sound = plan::is_sound;

public:
    explicit graph(Parts... parts) : parts_{{std::move(parts)}...} {
        static_cast<void>(std::bool_constant<is_sound>{});
    }

    /// Takes the inputs and returns a std::tuple of the outputs, each in declared order. Updates
    /// apply together after the last node, and not at all if anything threw.
    template <backend Backend, class... Inputs>
    auto run(const Backend& exec, const Inputs&... inputs) {
        detail::monitor_set<> none;
        return run_with(*this, none, exec, inputs...);
    }

    template <backend Backend, class... Inputs>
    auto run(const Backend& exec, const Inputs&... inputs) const {  // NOLINT(*-use-nodiscard)
        detail::monitor_set<> none;
        return run_with(*this, none, exec, inputs...);
    }

    template <name_literal name>
    [[nodiscard]] auto& state() {
        return detail::item<state_id<name>()>(parts_).held;
    }

    template <name_literal name>
    [[nodiscard]] const auto& state() const {
        return detail::item<state_id<name>()>(parts_).held;
    }

    /// A line for each part, in running order. It holds no type or address, so builds agree on it.
    [[nodiscard]] static std::string describe() { return detail::description_of(plan::wires); }

    [[nodiscard]] static std::string dot() { return detail::dot_of(plan::wires); }

private:
    friend detail::graph_access;

    template <name_literal name>
    static consteval std::size_t state_id() {
        constexpr std::size_t id = plan::wires.find(name.view());
        static_assert(id < sizeof...(Parts) && plan::wires.declared[id].kind == detail::role::state,
                      "assay: unknown name of a state");
        return id;
    }

    template <class Self, class Hooks, class Backend, class... Inputs>
    static auto run_with(Self& self, Hooks& hooks, const Backend& exec, const Inputs&... inputs) {
        constexpr bool has_all = sizeof...(Inputs) == plan::wires.count(detail::role::input);
        static_assert(has_all, "assay: run takes the backend, then one argument for each input");
        if constexpr (is_sound && has_all) {
            using run = detail::execution<
                plan, std::remove_reference_t<decltype((self.parts_))>, Backend,
                std::remove_cvref_t<decltype(detail::evaluated_if_lazy(inputs))>...>;
            return run::run(self.parts_, hooks, exec, detail::evaluated_if_lazy(inputs)...);
        }
    }

    detail::flat_tuple_of<Parts...> parts_;
};

template <class... Parts>
inline constexpr bool detail::is_graph<graph<Parts...>> = true;

/// A graph, monitored or not.
template <class Graph>
concept any_graph = detail::is_graph<std::remove_cvref_t<Graph>>;

}  // namespace assay
