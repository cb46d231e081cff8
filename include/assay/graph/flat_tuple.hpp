#pragma once

// A tuple without recursion: a std::tuple of hundreds of members takes minutes to compile.

#include <cstddef>
#include <utility>

namespace assay::detail {

template <std::size_t id, class T>
struct numbered {
    T value;
};

template <class... Numbered>
struct flat_tuple : Numbered... {};

template <std::size_t id, class T>
T& item(numbered<id, T>& place) {
    return place.value;
}

template <std::size_t id, class T>
const T& item(const numbered<id, T>& place) {
    return place.value;
}

template <class Ids, class... Ts>
struct flat_tuple_in_order;
template <std::size_t... ids, class... Ts>
struct flat_tuple_in_order<std::index_sequence<ids...>, Ts...> {
    using type = flat_tuple<numbered<ids, Ts>...>;
};

/// A `flat_tuple` whose members are numbered from 0.
template <class... Ts>
using flat_tuple_of = typename flat_tuple_in_order<std::index_sequence_for<Ts...>, Ts...>::type;

}  // namespace assay::detail
