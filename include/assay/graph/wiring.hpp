#pragma once

// The compile-time plan of a graph: which values each part reads, and the order in which the parts
// run. A part's id is its index among the arguments of the graph's constructor.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include <assay/graph/parts.hpp>

namespace assay::detail {

enum class wiring_fault : std::uint8_t {
    none,
    duplicate,
    unknown,
    not_a_state,
    updated_twice,
    cycle
};

/// Resolves the names in a graph and orders its parts. `reads` is the total number of names that
/// the parts read. If the graph is invalid, `fault` and `faulty_name` describe the first problem
/// found.
template <std::size_t parts, std::size_t reads>
class wiring {
public:
    std::array<declaration, parts> declared;
    wiring_fault fault = wiring_fault::none;
    std::string_view faulty_name;
    /// The ids of all parts: inputs and states, then nodes in running order, then updates and
    /// outputs.
    std::array<std::size_t, parts> order{};
    /// For each value, the id of the last part that reads it, or the value's own id if none does.
    std::array<std::size_t, parts> last_reader{};

    constexpr explicit wiring(const std::array<declaration, parts>& declarations)
        : declared{declarations} {
        index_names();
        resolve_reads();
        check_updates();
        if (fault == wiring_fault::none) {
            schedule();
        }
    }

    /// Returns the id of the input, state or node called `name`, or `parts` if there is none.
    [[nodiscard]] constexpr std::size_t find(std::string_view name) const {
        const auto end = by_name_.begin() + static_cast<std::ptrdiff_t>(value_count_);
        const auto found = std::lower_bound(
            by_name_.begin(), end, name,
            [&](std::size_t id, std::string_view wanted) { return declared[id].name < wanted; });
        return found != end && declared[*found].name == name ? *found : parts;
    }

    /// Returns the ids of the values that the part `id` reads.
    [[nodiscard]] constexpr std::span<const std::size_t> sources(std::size_t id) const {
        return std::span{sources_}.subspan(first_source_[id], declared[id].reads.size());
    }

    [[nodiscard]] constexpr std::size_t count(role kind) const {
        return static_cast<std::size_t>(std::ranges::count(declared, kind, &declaration::kind));
    }

    /// Returns the ids of the parts of one kind, as they come in `order`. `size` must be
    /// `count(kind)`.
    template <std::size_t size>
    [[nodiscard]] constexpr std::array<std::size_t, size> ids_of(role kind) const {
        std::array<std::size_t, size> ids{};
        std::ranges::copy_if(order, ids.begin(),
                             [&](std::size_t id) { return declared[id].kind == kind; });
        return ids;
    }

private:
    constexpr void refuse(wiring_fault cause, std::string_view name) {
        if (fault == wiring_fault::none) {
            fault = cause;
            faulty_name = name;
        }
    }

    constexpr void index_names() {
        for (std::size_t id = 0; id < parts; ++id) {
            if (declared[id].has_value()) {
                by_name_[value_count_++] = id;
            }
        }
        std::sort(
            by_name_.begin(), by_name_.begin() + static_cast<std::ptrdiff_t>(value_count_),
            [&](std::size_t a, std::size_t b) { return declared[a].name < declared[b].name; });
        for (std::size_t i = 1; i < value_count_; ++i) {
            if (declared[by_name_[i]].name == declared[by_name_[i - 1]].name) {
                refuse(wiring_fault::duplicate, declared[by_name_[i]].name);
            }
        }
    }

    constexpr void resolve_reads() {
        for (std::size_t id = 0, next = 0; id < parts; ++id) {
            first_source_[id] = next;
            for (const std::string_view name : declared[id].reads) {
                sources_[next] = find(name);
                if (sources_[next++] == parts) {
                    refuse(wiring_fault::unknown, name);
                }
            }
        }
    }

    constexpr void check_updates() {
        std::array<bool, parts> updated{};
        for (const declaration& part : declared) {
            if (part.kind != role::update) {
                continue;
            }
            if (const std::size_t target = find(part.name); target == parts) {
                refuse(wiring_fault::unknown, part.name);
            } else if (declared[target].kind != role::state) {
                refuse(wiring_fault::not_a_state, part.name);
            } else if (std::exchange(updated[target], true)) {
                refuse(wiring_fault::updated_twice, part.name);
            }
        }
    }

    /// Returns the first value that `id` reads and that is not yet in `order`, or `parts` if there
    /// is none.
    [[nodiscard]] constexpr std::size_t awaited(std::size_t id) const {
        for (std::size_t i = 0; i < declared[id].reads.size(); ++i) {
            if (const std::size_t source = sources_[first_source_[id] + i]; !is_placed_[source]) {
                return source;
            }
        }
        return parts;
    }

    constexpr void place(std::size_t id) {
        order[placed_++] = id;
        is_placed_[id] = true;
        last_reader[id] = id;
        for (const std::size_t source : sources(id)) {
            last_reader[source] = id;
        }
    }

    constexpr void schedule() {
        for (std::size_t id = 0; id < parts; ++id) {
            if (declared[id].kind < role::node) {
                place(id);
            }
        }
        for (std::size_t first = 0; first < parts; ++first) {
            while (declared[first].kind == role::node && !is_placed_[first]) {
                if (!place_next_node(first)) {
                    return;
                }
            }
        }
        for (std::size_t id = 0; id < parts; ++id) {
            if (!declared[id].has_value()) {
                place(id);
            }
        }
    }

    /// Appends to `order` the earliest declared node whose inputs are ready. If none is ready, it
    /// records a cycle and returns false. `first` is the lowest id of a node not yet in `order`.
    constexpr bool place_next_node(std::size_t first) {
        for (std::size_t id = first; id < parts; ++id) {
            if (declared[id].kind == role::node && !is_placed_[id] && awaited(id) == parts) {
                place(id);
                return true;
            }
        }
        // `first` may only depend on a cycle. Following `awaited` once for each part is sure to end
        // at a node on the cycle itself, whose name is more useful in the message.
        for (std::size_t hops = 0; hops < parts; ++hops) {
            first = awaited(first);
        }
        refuse(wiring_fault::cycle, declared[first].name);
        return false;
    }

    std::array<std::size_t, parts> by_name_{};
    std::size_t value_count_ = 0;
    std::array<std::size_t, reads> sources_{};
    std::array<std::size_t, parts> first_source_{};
    std::array<bool, parts> is_placed_{};
    std::size_t placed_ = 0;
};

/// Turns a fault into a compile error. `name` is a template argument so that the compiler prints it
/// with the message.
template <wiring_fault fault, name_literal name>
struct check_wiring {
    static_assert(fault != wiring_fault::duplicate,
                  "assay: duplicate name in a graph; each input, state and node needs its own");
    static_assert(fault != wiring_fault::unknown,
                  "assay: unknown name in a graph; declare it as an input, a state or a node");
    static_assert(fault != wiring_fault::not_a_state, "assay: only a state can be updated");
    static_assert(fault != wiring_fault::updated_twice, "assay: duplicate update of one state");
    static_assert(fault != wiring_fault::cycle,
                  "assay: the graph has a cycle; carry the value to the next run in a state");
    static constexpr bool passed = fault == wiring_fault::none;
};

template <class... Parts>
struct plan_of {
    static constexpr wiring<sizeof...(Parts), (Parts::read_names.size() + ... + 0)> wires{
        {Parts::declared...}};
    static constexpr bool is_sound =
        check_wiring<wires.fault,
                     name_literal<wires.faulty_name.size() + 1>{wires.faulty_name}>::passed;

    template <role kind>
    static constexpr auto ids = wires.template ids_of<wires.count(kind)>(kind);
};

}  // namespace assay::detail
