#pragma once

// Describes a graph as plain text, and in Graphviz's DOT language.

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include <assay/core/text.hpp>
#include <assay/graph/wiring.hpp>

namespace assay::detail {

template <class Wiring>
std::string description_of(const Wiring& wires) {
    constexpr std::array<std::string_view, 5> words{"input ", "state ", "node ", "update ",
                                                    "output "};
    std::string text;
    for (std::size_t index = 0; const std::size_t id : wires.order) {
        const declaration& part = wires.declared[id];
        text += joined(words[static_cast<std::size_t>(part.kind)],
                       part.kind == role::node ? joined(index++, ": ") : "", printable(part.name));
        for (std::size_t i = 0; i < part.reads.size() && part.kind != role::output; ++i) {
            text += joined(i == 0 ? " <- " : ", ", printable(part.reads[i]));
        }
        text += '\n';
    }
    return text;
}

/// Escapes a name for a quoted DOT label, in which Graphviz interprets backslashes and HTML
/// entities.
inline std::string dot_label(std::string_view name) {
    std::string label;
    for (const char c : printable(name)) {
        label += c == '"' || c == '\\' ? "\\" : "";
        label += c;
        label += c == '&' ? "amp;" : "";
    }
    return label;
}

template <class Wiring>
std::string dot_of(const Wiring& wires) {
    constexpr std::array<std::string_view, 5> shapes{"invhouse", "cylinder", "box", "", "house"};
    std::string text = "digraph assay {\n";
    for (const std::size_t id : wires.order) {
        const declaration& part = wires.declared[id];
        if (part.kind == role::update) {
            text += joined("  n", wires.sources(id)[0], " -> n", wires.find(part.name),
                           " [style=dashed, constraint=false];\n");
            continue;
        }
        text += joined("  n", id, " [label=\"", dot_label(part.name),
                       "\", shape=", shapes[static_cast<std::size_t>(part.kind)], "];\n");
        for (const std::size_t source : wires.sources(id)) {
            text += joined("  n", source, " -> n", id, ";\n");
        }
    }
    return text += "}\n";
}

}  // namespace assay::detail
