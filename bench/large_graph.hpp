#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

#include <assay/assay.hpp>

namespace bench {

constexpr assay::name_literal<5> name_of(std::size_t number) {
    const auto digit = [=](std::size_t unit) {
        return static_cast<char>('0' + number / unit % 10);
    };
    const std::array text{'n', digit(100), digit(10), digit(1)};
    return assay::name_literal<5>{std::string_view{text.data(), text.size()}};
}

/// Adds the input to the node before it. Each node's function has a type of its own.
template <std::size_t number>
auto adding_node() {
    return assay::node<name_of(number), name_of(number - 1), name_of(0)>(
        [](auto, double a, double b) { return a + b; });
}

/// A chain, declared from its end.
template <std::size_t nodes>
auto large_graph() {
    return []<std::size_t... i>(std::index_sequence<i...>) {
        return assay::graph(assay::input<name_of(0)>(), adding_node<nodes - i>()...,
                            assay::output<name_of(nodes)>());
    }(std::make_index_sequence<nodes>{});
}

}  // namespace bench
