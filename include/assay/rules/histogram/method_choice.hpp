#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <tuple>
#include <utility>

namespace assay::detail {

/// One of several methods of finding slots. It stands in for a std::variant, which would take
/// longer to compile than the rest of a plan does.
template <class... Methods>
class method_choice : Methods... {
public:
    /// The fastest method, which is also the usual one.
    using first = std::tuple_element_t<0, std::tuple<Methods...>>;

    template <class Method>
        requires(std::same_as<Method, Methods> || ...)
    method_choice(Method method) : Methods{}..., is_chosen_{std::same_as<Method, Methods>...} {
        static_cast<Method&>(*this) = std::move(method);
    }

    /// Calls `use(method)` with the method that was chosen.
    template <class Use>
    void visit(const Use& use) const {
        std::size_t i = 0;
        ((is_chosen_[i++] ? use(static_cast<const Methods&>(*this)) : void()), ...);
    }

    /// Returns the method if it is the one that was chosen, and null otherwise.
    template <class Method>
    [[nodiscard]] const Method* get_if() const {
        std::size_t i = 0;
        return ((is_chosen_[i++] && std::same_as<Method, Methods>) || ...) ? this : nullptr;
    }

private:
    std::array<bool, sizeof...(Methods)> is_chosen_;
};

}  // namespace assay::detail
