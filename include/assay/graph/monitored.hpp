#pragma once

#include <string>
#include <utility>
#include <vector>

#include <assay/core/backend.hpp>
#include <assay/core/hooks.hpp>
#include <assay/graph/graph.hpp>

namespace assay {

/// A graph with monitors around each node. Made by `assay::monitored`.
template <any_graph Graph, monitor_object... Monitors>
class monitored_graph {
public:
    explicit monitored_graph(Graph&& graph, Monitors&&... monitors)
        : graph_{std::forward<Graph>(graph)}, hooks_{{std::forward<Monitors>(monitors)...}} {}

    template <backend Backend, class... Inputs>
    auto run(const Backend& exec, const Inputs&... inputs) {
        return detail::graph_access::run(graph_, hooks_, exec, inputs...);
    }

    template <backend Backend, class... Inputs>
    auto run(const Backend& exec, const Inputs&... inputs) const {  // NOLINT(*-use-nodiscard)
        return detail::graph_access::run(graph_, hooks_, exec, inputs...);
    }

    template <name_literal name>
    [[nodiscard]] auto& state() {
        return graph_.template state<name>();
    }

    template <name_literal name>
    [[nodiscard]] const auto& state() const {
        return graph_.template state<name>();
    }

    [[nodiscard]] std::string describe() const { return graph_.describe(); }
    [[nodiscard]] std::string dot() const { return graph_.dot(); }

    /// The names that the monitors' filters list, and that no step has had so far.
    [[nodiscard]] std::vector<std::string> unmatched() const {
        std::vector<std::string> names = hooks_.unmatched();
        if constexpr (requires { graph_.unmatched(); }) {
            detail::append_new(names, graph_.unmatched());
        }
        return names;
    }

private:
    friend detail::graph_access;

    template <class Self, class Hooks, class... Arguments>
    static auto run_with(Self& self, Hooks& outer, const Arguments&... arguments) {
        auto both = std::apply(
            [&](auto&... own) {
                return std::apply(
                    [&](auto&... more) {
                        return detail::monitor_set<decltype(own)..., decltype(more)...>{
                            {own..., more...}};
                    },
                    outer.monitors);
            },
            self.hooks_.monitors);
        return detail::graph_access::run(self.graph_, both, arguments...);
    }

    Graph graph_;
    detail::monitor_set<Monitors...> hooks_;
};

template <class Graph, class... Monitors>
inline constexpr bool detail::is_graph<monitored_graph<Graph, Monitors...>> = true;

/// Keeps lvalues by reference and rvalues by value. Monitors are called in the order given.
template <any_graph Graph, monitor_object... Monitors>
[[nodiscard]] monitored_graph<Graph, Monitors...> monitored(Graph&& graph, Monitors&&... monitors) {
    return monitored_graph<Graph, Monitors...>{std::forward<Graph>(graph),
                                               std::forward<Monitors>(monitors)...};
}

}  // namespace assay
